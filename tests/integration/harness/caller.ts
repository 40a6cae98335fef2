import type { ViewDocument } from "../../../lib/entry/api/contract/views";
import { exchange, type Exchanged, type HeaderOverrides } from "./exchange";
import { McpClient, type McpOptions } from "./mcp-client";

export interface Answer extends Exchanged {
  readonly body: any;
}

interface Credential {
  readonly token?: string;
  readonly tokenId?: string;
  readonly cookie?: string;
  readonly sessionId?: string;
}

/** Someone at the HTTP API. A path is below the tenant, or below /api/v1 if it starts with a slash. */
export class Caller {
  constructor(
    readonly server: { readonly url: string },
    readonly tenant: string,
    readonly credential: Credential,
  ) {}

  in(tenant: string): Caller {
    return new Caller(this.server, tenant, this.credential);
  }

  /** A text body is sent as it is. */
  async send(method: string, path: string, body?: unknown, overrides: HeaderOverrides = {}): Promise<Answer> {
    const { token, cookie } = this.credential;
    const headers = {
      authorization: token && `Bearer ${token}`,
      cookie,
      origin: cookie && this.server.url,
      "content-type": body === undefined ? undefined : "application/json",
      ...overrides,
    };
    const below = path.startsWith("/") ? path : `/tenants/${this.tenant}/${path}`.replace(/\/$/, "");
    const sent = typeof body === "string" ? body : JSON.stringify(body);
    const answer = await exchange(method, `${this.server.url}/api/v1${below}`, headers, sent);
    const isJson = answer.headers.get("content-type")?.includes("json");
    return { ...answer, body: answer.text && isJson ? JSON.parse(answer.text) : undefined };
  }

  async status(method: string, path: string, body?: unknown): Promise<number> {
    return (await this.send(method, path, body)).status;
  }

  get(path: string): Promise<any> {
    return this.succeed("GET", path);
  }

  async items(path: string): Promise<any[]> {
    return (await this.get(path)).items;
  }

  post(path: string, body: unknown = {}): Promise<any> {
    return this.succeed("POST", path, body);
  }

  put(path: string, body: unknown = {}): Promise<any> {
    return this.succeed("PUT", path, body);
  }

  patch(path: string, body: unknown): Promise<any> {
    return this.succeed("PATCH", path, body);
  }

  delete(path: string, body?: unknown): Promise<any> {
    return this.succeed("DELETE", path, body);
  }

  connect(
    secret: string,
    { provider = "tracker", thread, member = "me" }: Record<string, string | undefined> = {},
  ) {
    return this.put(`members/${member}/connections/${provider}`, { secret, thread });
  }

  turn(thread?: string, member = "me"): Promise<ViewDocument> {
    return this.post(`members/${member}/turns`, { thread });
  }

  view(thread?: string, member = "me"): Promise<ViewDocument> {
    return this.get(`members/${member}/view${thread ? `?thread=${encodeURIComponent(thread)}` : ""}`);
  }

  /** The holder of a new token. */
  async mint(token: Record<string, unknown> = {}, member = "me"): Promise<Caller> {
    const { id, secret } = await this.post(`members/${member}/tokens`, { name: "test", ...token });
    return new Caller(this.server, this.tenant, { token: secret, tokenId: id });
  }

  mcp(options: McpOptions = {}): McpClient {
    return new McpClient(this.server, this.tenant, this.credential.token, options);
  }

  private async succeed(method: string, path: string, body?: unknown): Promise<any> {
    const answer = await this.send(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path} answered ${answer.status}: ${answer.text}`);
    return answer.body;
  }
}
