import { expect, it } from "vitest";
import { memberConfig, Person, tenantConfig } from "../../harness";
import { newGateway } from "../../store/operations/support";

// Their rows have more values than one statement can carry.
const MEMBERS = 1700;

it("a file of many members is applied, and applied again, in few statements", async () => {
  const members = Array.from({ length: MEMBERS }, (_, index) => memberConfig("acme", `m${index}`, "member"));
  const gateway = newGateway();

  for (let start = 1; start <= 2; start++) {
    await gateway.start({ config: { tenants: [tenantConfig("acme", { members })] } });
    expect(gateway.runtime.store.queryCount).toBeLessThan(50);
  }

  const last = new Person(gateway, "acme", `m${MEMBERS - 1}`);
  expect(await last.items("members/me/tokens")).toHaveLength(2);
  expect(await gateway.runtime.store.db.auditRecord.count({ where: { action: "token.mint" } })).toBe(
    2 * MEMBERS,
  );
}, 180_000);
