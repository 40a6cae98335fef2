// What members and their directory do: searching, approving and provisioning.
import { expectIn, initialize, nextId, post } from "../support/mcp";
import { listOf } from "./inputs";
import { TENANT as tenant, USE_TOKEN, type Case, type Scene } from "./scene";

const me = { tenant, member: "me" };
const SCIM = "urn:ietf:params:scim";

type Directory = (
  method: string,
  path: string,
  body?: object,
) => Promise<{ id: string; Resources: { id: string }[] }>;

async function directoryOf({ api, origin }: Scene): Promise<Directory> {
  const { secret } = await api("mintToken", { ...me, body: { name: "Directory", access: "scim" } });
  const headers = { authorization: `Bearer ${secret}`, "content-type": "application/scim+json" };
  return async (method, path, body) => {
    const response = await fetch(`${origin}/scim/v2/${tenant}/${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as Awaited<ReturnType<Directory>>;
  };
}

export const PEOPLE: Record<string, Case> = {
  "The first tool search among 500": async ({ api, origin, scale }) => {
    const provider = `many${scale}`;
    await api("runTurn", { ...me, body: { provider } });
    const { pathname } = new URL((await api("getProvider", { tenant, provider })).endpoint);
    const headers = { authorization: `Bearer ${USE_TOKEN}` };
    const caller = await initialize({ origin, path: `${pathname}?tools=search`, headers });
    const params = { name: "toolscope__search", arguments: { query: "records of kind 77" } };
    return async () =>
      expectIn((await post(caller, { id: nextId(), method: "tools/call", params })).body, "tool_77");
  },
  "Hold and approve a call with 90 KB of arguments": async ({ api, scale }) => {
    await api("runTurn", { ...me, body: { provider: "writing" } });
    const rows = listOf(2000 * scale, (index) => ({ row: index, text: "A changed cell's new text" }));
    const body = { name: "writing__tool_0", arguments: { query: "q", rows } };
    return async () => {
      const { approval } = await api("callTool", { ...me, body });
      await api("decideApproval", { tenant, id: approval?.id ?? "", body: { decision: "once" } });
    };
  },
  "A directory looks up and adds 30 people": async (scene) => {
    const directory = await directoryOf(scene);
    return async () => {
      for (const userName of listOf(30 * scene.scale, (index) => `scim${scene.scale}x${index}@bench.test`)) {
        await directory("GET", `Users?filter=${encodeURIComponent(`userName eq "${userName}"`)}`);
        await directory("POST", "Users", { schemas: [`${SCIM}:schemas:core:2.0:User`], userName });
      }
    };
  },
  "That directory lists them, and makes them a group": async (scene) => {
    const directory = await directoryOf(scene);
    return async () => {
      const { Resources } = await directory("GET", `Users?count=${30 * scene.scale}`);
      const members = Resources.map(({ id }) => ({ value: id }));
      const schemas = [`${SCIM}:schemas:core:2.0:Group`];
      await directory("POST", "Groups", { schemas, displayName: `all${scene.scale}`, members });
    };
  },
};
