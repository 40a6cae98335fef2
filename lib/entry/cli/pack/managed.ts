import path from "node:path";
import { PACKAGE_ROOT } from "../../../core/base/package";
import { Problem } from "../../../core/base/problem";
import type { AcpServer } from "../../../formats/packs/acp-servers";
import { MANAGED_SERVER } from "../../../formats/packs/pack";
import { warn } from "../output";

const SETTINGS = ["TOOLSCOPE_URL", "TOOLSCOPE_TENANT", "TOOLSCOPE_TOKEN"];
/** It bounds a token that a killed command could not revoke. A hosted member's has its own, shorter limit. */
const MINTED_SECONDS = 30 * 86_400;

/** Toolscope itself, as one of an agent's servers. */
export interface ManagedServer {
  as(transport: "http" | "stdio"): AcpServer;
  /** Revokes the token, where it was minted for this agent. */
  release(): Promise<void>;
}

interface TokenRequest {
  /** Names the minted token in the dashboard. */
  readonly purpose: string;
  readonly member?: string | undefined;
  readonly profile?: string | undefined;
}

export function wantsManagedServer({ member }: { readonly member?: string }): boolean {
  const missing = SETTINGS.filter((name) => !process.env[name]?.trim());
  if (missing.length === 0 || member !== undefined) return true;
  if (missing.length < SETTINGS.length)
    warn(`The managed server is not added: set ${missing.join(" and ")} too.`);
  return false;
}

function serverAt(url: string, token: string, transport: "http" | "stdio"): AcpServer {
  if (transport === "http") {
    return {
      type: "http",
      name: MANAGED_SERVER,
      url,
      headers: [{ name: "Authorization", value: `Bearer ${token}` }],
    };
  }
  const args = [path.join(PACKAGE_ROOT, "bin/toolscope.js"), "connect", url];
  return {
    name: MANAGED_SERVER,
    command: process.execPath,
    args,
    env: [{ name: "TOOLSCOPE_TOKEN", value: token }],
  };
}

/** An agent only ever gets a `use` token: the given one if the server says that it is one, or else a new one. */
export async function openManagedServer({
  purpose,
  member = "me",
  profile: wanted,
}: TokenRequest): Promise<ManagedServer> {
  // A pack that is run without a server is spared the loading of the API's client.
  const { remoteSettings, withApi } = await import("../remote");
  const { url, token: given } = remoteSettings();
  return withApi(async (api, tenant) => {
    const { token } = await api("getToken", { tenant, member });
    if (!token) throw new Problem("invalid", "The server did not recognise TOOLSCOPE_TOKEN.");
    const profile = wanted ?? token.profile;
    const endpoint = `${url}/mcp/${tenant}${profile ? `/profiles/${profile}` : ""}`;
    if (token.access === "use") {
      if (profile && !token.profile)
        warn(
          `The token is not bound to the profile ${profile}, so the agent could use it at other endpoints.`,
        );
      return { as: (transport) => serverAt(endpoint, given, transport), release: () => Promise.resolve() };
    }

    const expiresIn = token.access === "host" ? undefined : MINTED_SECONDS;
    const body = { name: purpose.slice(0, 200), access: "use", profile, expiresIn } as const;
    const { id, secret } = await api("mintToken", { tenant, member, body });
    return {
      as: (transport) => serverAt(endpoint, secret, transport),
      release: () =>
        withApi((later) => later("revokeToken", { tenant, member, id })).catch(() => {
          warn(`The agent's token "${body.name}" could not be revoked, and works until it expires.`);
        }),
    };
  });
}
