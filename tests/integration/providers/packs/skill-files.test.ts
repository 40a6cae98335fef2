import { createCipheriv } from "node:crypto";
import { expect, it, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { Problem } from "../../../../lib/core/base/problem";
import { storeSkillFiles } from "../../../../lib/providers/packs/skill-files";
import { newId } from "../../../../lib/store/ids";
import { skill } from "../../../fixtures/packs";
import { DAY, useGateway } from "../../harness";
import { connectTo } from "./agents";
import { endpointOf, packWith, upload } from "./team";

const gateway = useGateway();

const LARGE = createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)).update(
  Buffer.alloc(1_100_000),
);
const FILES: Record<string, Buffer> = {
  "SKILL.md": Buffer.from(skill("charts")),
  "a-large.bin": LARGE,
  "b-empty.txt": Buffer.alloc(0),
  ...Object.fromEntries(
    Array.from({ length: 100 }, (_, index) => [`c${index}.txt`, Buffer.from(`${index}`)]),
  ),
};

function pack(more: Record<string, string> = {}) {
  const files = Object.entries({ ...FILES, ...more }).map(([path, bytes]) => [
    `skills/charts/${path}`,
    bytes,
  ]);
  return upload(packWith([], Object.fromEntries(files)));
}

async function setsOf(slug: string): Promise<string[]> {
  const rows = await gateway.runtime.store.db.skillFile.groupBy({
    by: ["filesId"],
    where: { tenant: { slug } },
  });
  return rows.map(({ filesId }) => filesId);
}

it("an upgrade reads none of the installed files, since other tenants would wait for that", async () => {
  const { ada } = gateway.tenant();
  const { store } = gateway.runtime;
  const statementsOf = async (text: string) => {
    const before = store.queryCount;
    await ada.post("packs", upload(packWith([], { "skills/charts/SKILL.md": text })));
    return store.queryCount - before;
  };
  await statementsOf(skill("charts"));

  const withSameText = await statementsOf(skill("charts"));
  expect(await statementsOf(`${skill("charts")}More.`)).toBe(withSameText);
});

it("files that span several statements come back whole, and go with their version", async () => {
  const { ada, bob } = gateway.tenant();
  await ada.post("packs", pack());
  const first = await setsOf(ada.tenant);

  const [{ files }] = (await bob.get("members/me/packs/solo?persona=solo")).skills;
  const taken = files.map(({ path, base64 }: { path: string; base64: string }) => [path, base64]);
  const given = Object.entries(FILES).map(([path, bytes]) => [path, bytes.toString("base64")]);
  expect(taken.sort()).toEqual(given.sort());
  const agent = await connectTo(endpointOf(bob.agent, "solo"));
  const { contents } = await agent.readResource({ uri: "skill://charts/a-large.bin" });
  expect(contents).toMatchObject([{ blob: LARGE.toString("base64") }]);

  await ada.post("packs", pack({ "new.txt": "New." }));
  expect([first.length, (await setsOf(ada.tenant)).length]).toEqual([1, 1]);
  expect(await setsOf(ada.tenant)).not.toEqual(first);
  await ada.delete("packs/solo");
  expect(await setsOf(ada.tenant)).toEqual([]);
});

it("an install that fails after storing its files leaves the earlier version's alone", async () => {
  const { ada } = gateway.tenant();
  await ada.post("packs", pack());
  const before = await setsOf(ada.tenant);
  const write = vi
    .spyOn(gateway.runtime.store, "write")
    .mockRejectedValueOnce(new Problem("conflict", "Outdated."));
  onTestFinished(() => write.mockRestore());

  await expect(ada.post("packs", pack({ "new.txt": "New." }))).rejects.toThrow("Outdated.");

  expect(await setsOf(ada.tenant)).toEqual(before);
});

it("the files of an interrupted install are deleted after a day, and an installed pack's never", async () => {
  const { ada } = gateway.tenant();
  const { services, upkeep, store } = gateway.runtime;
  await ada.post("packs", pack());
  const installed = await setsOf(ada.tenant);
  const { id: tenantId } = await store.db.tenant.findUniqueOrThrow({ where: { slug: ada.tenant } });
  const files = new Map([["SKILL.md", { bytes: LARGE, executable: false }]]);
  await storeSkillFiles(services, { tenantId, filesId: newId() }, [{ name: "left", description: "", files }]);

  await upkeep.run();
  expect(await setsOf(ada.tenant)).toHaveLength(2);
  gateway.advance(DAY + 1);
  await upkeep.run();
  expect(await setsOf(ada.tenant)).toEqual(installed);
});

it("a long config or settings file is read, or refused, as a short one is", async () => {
  const { ada } = gateway.tenant();
  const padding = `# ${"a remark ".repeat(2000)}\n`;
  const text = stringify({ mcpServers: { notes: { url: "http://127.0.0.1:9/mcp" }, empty: { url: "" } } });
  const preview = (given: string) => ada.post("imports/preview", { file: { text: given } });

  expect(await preview(text + padding)).toEqual(await preview(text));
  await expect(preview(`a: 1\na: 2\n${padding}`)).rejects.toThrow(/file: Pasted text, line 2: the key/);

  const long = (value: object) => ({ text: stringify(value) + padding });
  const settings = long({ permissions: { deny: ["mcp__Notes__purge"] } });
  const inventory = long({ mcpServers: { "id-1": { tools: ["purge"] } } });
  expect((await ada.post("projections", { name: "Long", settings, inventory })).outcomes.aligned).toBe(1);
});
