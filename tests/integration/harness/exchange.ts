import { Agent } from "undici";

export interface Exchanged {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

/** A header set to undefined is left out. */
export type HeaderOverrides = Record<string, string | undefined>;

const agent = new Agent();

export function givenHeaders(headers: HeaderOverrides): [string, string][] {
  return Object.entries(headers).filter((entry): entry is [string, string] => entry[1] !== undefined);
}

/** One request and its whole answer, for a fraction of what `fetch` costs. It follows no redirect. */
export async function exchange(
  method: string,
  url: string,
  sent: HeaderOverrides,
  body?: string,
): Promise<Exchanged> {
  const { origin, pathname, search } = new URL(url);
  const path = pathname + search;
  const response = await agent.request({ origin, path, method, headers: givenHeaders(sent).flat(), body });
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(response.headers)) {
    for (const value of [values].flat()) headers.append(name, value);
  }
  return { status: response.statusCode, headers, text: await response.body.text() };
}
