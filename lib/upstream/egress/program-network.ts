// Gives stdio programs the server's proxies and authorities, in the variables that their runtimes read.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { variablesNotIn } from "../../core/schemas/program";
import type { Target } from "../target";
import { allTrusted, type Network } from "./network";
import type { Proxy } from "./proxies";

const LOOPBACK = ["localhost", "127.0.0.1", "::1"];
/** For Node; OpenSSL, Go, uv and httpx; Python's requests; curl; and git. */
const BUNDLE_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
];
/** A shorter password may be a word that results need. There it is removed only beside its user's name. */
const DISTINCTIVE_LENGTH = 8;

function addressOf({ origin, login }: Proxy): string {
  if (!login) return origin;
  const userInfo = [login.user, login.password].map(encodeURIComponent).join(":");
  return origin.replace("://", () => `://${userInfo}@`);
}

function secretsOf({ login }: Proxy): string[] {
  if (!login) return [];
  // Some proxies take a token as the user's name.
  return login.password ? [`${login.user}:${login.password}`, login.password] : [login.user];
}

function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return undefined;
  }
}

export class ProgramNetwork {
  #bundle: string | undefined;

  constructor(private readonly network: Network) {}

  /** Returns any other target as it is. A variable that the provider sets, in either case, stays its own. */
  equip(target: Target): Target {
    const { program, secrets, withheld = secrets } = target;
    if (!program) return target;
    const added = variablesNotIn(program.env, { ...this.#proxyVariables(), ...this.#authorityVariables() });
    if (Object.keys(added).length === 0) return target;

    const { https, http } = this.network.proxies;
    const logins = [...new Set([https, http].flatMap((proxy) => (proxy ? secretsOf(proxy) : [])))];
    const distinctive = logins.filter((text) => text.length >= DISTINCTIVE_LENGTH || text.includes(":"));
    const sandbox = program.sandbox && { ...program.sandbox, readable: this.#bundle ? [this.#bundle] : [] };
    return {
      ...target,
      program: { ...program, sandbox, env: { ...added, ...program.env } },
      secrets: [...secrets, ...logins],
      withheld: [...withheld, ...distinctive],
    };
  }

  close(): void {
    if (this.#bundle) rmSync(path.dirname(this.#bundle), { recursive: true, force: true });
    this.#bundle = undefined;
  }

  #proxyVariables(): Record<string, string> {
    const { https, http, noProxy } = this.network.proxies;
    if (!https && !http) return {};
    // Most programs take * for every host only where it stands alone.
    const exceptions = noProxy.includes("*") ? ["*"] : [...new Set([...noProxy, ...LOOPBACK])];
    const upperCase = {
      ...(https && { HTTPS_PROXY: addressOf(https) }),
      ...(http && { HTTP_PROXY: addressOf(http) }),
      NO_PROXY: exceptions.join(),
    };
    const lowerCase = Object.entries(upperCase).map(([name, value]) => [name.toLowerCase(), value] as const);
    return { ...upperCase, ...Object.fromEntries(lowerCase), NODE_USE_ENV_PROXY: "1" };
  }

  /** Most of these replace the public authorities, so they name a file that has those too. */
  #authorityVariables(): Record<string, string> {
    const { authorities } = this.network;
    if (authorities.own.length === 0) return {};
    const text = allTrusted(authorities).join("\n");
    // The temp folder may have been cleaned, or written to, since the last program started.
    if (this.#bundle === undefined || textOf(this.#bundle) !== text) {
      this.close();
      this.#bundle = path.join(mkdtempSync(path.join(tmpdir(), "toolscope-ca-")), "authorities.pem");
      writeFileSync(this.#bundle, text, { mode: 0o444 });
    }
    const bundle = this.#bundle;
    return Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, bundle]));
  }
}
