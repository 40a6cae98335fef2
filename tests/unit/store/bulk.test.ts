import { expect, it } from "vitest";
import { insertRows } from "../../../lib/store/bulk";

it("rows are sent with bytes in hex, and with only half characters replaced", async () => {
  let sent = "";
  const db: any = { $executeRawUnsafe: (_sql: string, json: string) => (sent = json) };
  const row: any = {
    bytes: new Uint8Array([1, 255]),
    detail: { texts: ["\\ud83d", "\\\ud83d", "😀\ude00"] },
  };

  await insertRows(db, "AuditRecord", [row]);

  const texts = ["\\ud83d", "\\\uFFFD", "😀\uFFFD"];
  expect(JSON.parse(sent)).toEqual([{ bytes: "\\x01ff", detail: { texts } }]);
});
