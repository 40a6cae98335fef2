import crypto from "node:crypto";
import { elementsOf, membersOf, type RawJson } from "../json/raw";
import { readContent, writeContent, type Content } from "./content";

/** What a provider listed, each tool as the text that it sent. */
export interface Catalog {
  readonly tools: readonly RawJson[];
  readonly instructions: string | null;
  /** Absent where the provider offers only tools. */
  readonly content?: Content | undefined;
}

export interface StoredCatalog {
  readonly hash: string;
  readonly body: string;
  readonly toolCount: number;
  /** Known where it has just been written. They save finding the tools in `body` again. */
  readonly toolLengths?: readonly number[];
}

export const EMPTY_CATALOG: Catalog = { tools: [], instructions: null };

/** It is in no text before it, where a quote would be escaped. */
const BEFORE_TOOLS = ',"tools":[';

export function digestOf(text: string): string {
  return crypto.hash("sha256", text, "base64url");
}

/** The hash has a part for the tools and one for any content, so that a new resource is no change of tools. */
export function writeCatalog({ tools, instructions, content }: Catalog): StoredCatalog {
  const body = `{"instructions":${JSON.stringify(instructions)}${BEFORE_TOOLS}${tools.join(",")}]}`;
  const toolLengths = tools.map(({ length }) => length);
  const stored = { hash: digestOf(body), body, toolCount: tools.length, toolLengths };
  if (!content) return stored;
  const json = writeContent(content);
  return {
    ...stored,
    hash: `${stored.hash}.${digestOf(json)}`,
    body: `${body.slice(0, -1)},"content":${json}}`,
  };
}

export function toolsPartOf(hash: string): string {
  const dot = hash.indexOf(".");
  return dot === -1 ? hash : hash.slice(0, dot);
}

export function contentPartOf(hash: string): string | undefined {
  return hash.split(".")[1];
}

export function readCatalog(body: string): Catalog {
  const members = membersOf(body);
  const content = members.get("content");
  return {
    tools: elementsOf(members.get("tools") ?? "[]"),
    instructions: JSON.parse(members.get("instructions") ?? "null") as string | null,
    content: content === undefined ? undefined : readContent(content),
  };
}

export function catalogIn({ body, toolLengths }: StoredCatalog): Catalog {
  if (!toolLengths?.length) return readCatalog(body);
  const first = body.indexOf(BEFORE_TOOLS) + BEFORE_TOOLS.length;
  let next = first;
  const tools = toolLengths.map((length) => {
    const start = next;
    next += length + 1;
    return body.slice(start, start + length);
  });
  return { ...readCatalog(body.slice(0, first) + body.slice(next - 1)), tools };
}
