import { onTestFinished } from "vitest";
import { LEGACY_VERSION, META, MODERN_VERSION, type Era } from "../../fixtures/mcp";
import { stringify } from "../../fixtures/raw-json";
import { exchange, givenHeaders, type Exchanged, type HeaderOverrides } from "./exchange";

export interface McpOptions {
  /** Default: modern. */
  era?: Era;
  /** What follows /mcp/TENANT. */
  path?: string;
  thread?: string;
  capabilities?: Record<string, unknown>;
}

export interface McpAnswer extends Exchanged {
  /** What came before the response. */
  readonly notifications: any[];
  readonly result?: any;
  readonly error?: { code: number; message: string; data?: any };
}

export interface NoticeStream {
  readonly messages: any[];
  ended: boolean;
  hangUp(): void;
}

type Params = Record<string, any>;

const CLIENT_INFO = { name: "test-client", version: "1.0.0" };

function eventsIn(text: string): any[] {
  return [...text.matchAll(/^data: ?(.+)\n/gm)].map((match) => JSON.parse(match[1]!));
}

/** An MCP client that hides nothing of the wire, and can be made to get it wrong. */
export class McpClient {
  sessionId?: string;
  private nextId = 1;

  constructor(
    private readonly server: { readonly url: string },
    private readonly tenant: string,
    private readonly token: string | undefined,
    private readonly options: McpOptions,
  ) {}

  get url(): string {
    const { path = "", thread } = this.options;
    return `${this.server.url}/mcp/${this.tenant}${path}${thread ? `?thread=${encodeURIComponent(thread)}` : ""}`;
  }

  /** `initialize`, or `server/discover`. */
  async handshake(protocolVersion = LEGACY_VERSION): Promise<McpAnswer> {
    if (this.modern) return this.request("server/discover");
    const params = {
      protocolVersion,
      capabilities: this.options.capabilities ?? {},
      clientInfo: CLIENT_INFO,
    };
    const answer = await this.request("initialize", params, { "mcp-protocol-version": undefined });
    this.sessionId = answer.headers.get("mcp-session-id") ?? undefined;
    if (this.sessionId) await this.post(stringify({ jsonrpc: "2.0", method: "notifications/initialized" }));
    return answer;
  }

  request(method: string, params: Params = {}, headers: HeaderOverrides = {}): Promise<McpAnswer> {
    return this.post(this.message(method, params), { ...this.mirrored(method, params), ...headers });
  }

  async post(body: string, headers: HeaderOverrides = {}): Promise<McpAnswer> {
    const response = await exchange("POST", this.url, this.headersFor(body, headers), body);
    const { text } = response;
    const streamed = response.headers.get("content-type")?.includes("event-stream");
    const messages = streamed ? eventsIn(text) : [text ? JSON.parse(text) : {}];
    const { result, error } = messages.pop() ?? {};
    return { ...response, notifications: messages, result, error };
  }

  /** The providers' tools, without the built-in ones. */
  async tools(): Promise<any[]> {
    const answer = await this.request("tools/list");
    if (!answer.result) throw new Error(`tools/list answered ${answer.status}: ${answer.text}`);
    return answer.result.tools.filter((tool: { name: string }) => !tool.name.startsWith("toolscope__"));
  }

  async names(): Promise<string[]> {
    return (await this.tools()).map((tool) => tool.name);
  }

  call(name: string, args: unknown = {}, headers: HeaderOverrides = {}): Promise<McpAnswer> {
    return this.request("tools/call", { name, arguments: args }, headers);
  }

  /** Opens the stream of notices, until the test ends. */
  listen(notifications: Params = { toolsListChanged: true }): Promise<NoticeStream> {
    if (this.modern) return this.open("subscriptions/listen", { notifications });
    return this.follow((signal) => this.fetch("GET", undefined, { accept: "text/event-stream" }, signal));
  }

  /** Sends a request whose answer is a stream, and settles when that begins. */
  open(method: string, params: Params): Promise<NoticeStream> {
    return this.follow((signal) => this.send(method, params, signal));
  }

  /** Leaves the body unread. */
  send(method: string, params: Params, signal?: AbortSignal): Promise<Response> {
    return this.fetch("POST", this.message(method, params), this.mirrored(method, params), signal);
  }

  /** The id of the latest request. */
  get lastId(): number {
    return this.nextId - 1;
  }

  fetch(
    method: string,
    body?: string,
    overrides: HeaderOverrides = {},
    signal?: AbortSignal,
  ): Promise<Response> {
    const headers = givenHeaders(this.headersFor(body, overrides));
    return fetch(this.url, { method, headers, body, signal, redirect: "manual" });
  }

  message(method: string, params: Params = {}): string {
    const envelope = {
      [`${META}protocolVersion`]: MODERN_VERSION,
      [`${META}clientCapabilities`]: this.options.capabilities ?? {},
      [`${META}clientInfo`]: CLIENT_INFO,
    };
    const sent = this.modern ? { ...params, _meta: { ...envelope, ...params._meta } } : params;
    return stringify({ jsonrpc: "2.0", id: this.nextId++, method, params: sent });
  }

  private async follow(begin: (signal: AbortSignal) => Promise<Response>): Promise<NoticeStream> {
    const hangUp = new AbortController();
    onTestFinished(() => hangUp.abort());
    const response = await begin(hangUp.signal);
    if (!response.ok) throw new Error(`The stream answered ${response.status}: ${await response.text()}`);

    let text = "";
    const stream: NoticeStream = {
      get messages() {
        return eventsIn(text);
      },
      ended: false,
      hangUp: () => hangUp.abort(),
    };
    const sink = new WritableStream<string>({ write: (chunk) => void (text += chunk) });
    const end = () => (stream.ended = true);
    response.body!.pipeThrough(new TextDecoderStream()).pipeTo(sink).then(end, end);
    return stream;
  }

  private get modern(): boolean {
    return this.options.era !== "legacy";
  }

  private headersFor(body: string | undefined, overrides: HeaderOverrides): HeaderOverrides {
    return {
      authorization: this.token && `Bearer ${this.token}`,
      accept: "application/json, text/event-stream",
      "content-type": body && "application/json",
      "mcp-protocol-version": this.modern ? MODERN_VERSION : LEGACY_VERSION,
      "mcp-session-id": this.sessionId,
      ...overrides,
    };
  }

  private mirrored(method: string, { uri, name = uri }: Params): HeaderOverrides {
    if (!this.modern) return {};
    const plain = name === undefined || /^[\x21-\x7e]+$/.test(name);
    return {
      "mcp-method": method,
      "mcp-name": plain ? name : `=?base64?${Buffer.from(name).toString("base64")}?=`,
    };
  }
}
