import { createHash } from "node:crypto";
import { oneLine } from "../base/text";
import { isRecord, type RawJson } from "../json/raw";
import { BUILT_IN_SLUG } from "../schemas/provider";

const SEPARATOR = "__";
const HASH_LENGTH = 8;
const HASHED = new RegExp(`_[0-9a-z]{${HASH_LENGTH}}$`);

export function qualifiedName(providerSlug: string, upstreamName: string): string {
  return providerSlug + SEPARATOR + upstreamName;
}

export const CONNECTIONS_TOOL = qualifiedName(BUILT_IN_SLUG, "connections");
export const RESUME_TOOL = qualifiedName(BUILT_IN_SLUG, "resume");

/** A tool's name on a joined endpoint. It depends on nothing else, so it is the same for everyone and for ever. */
export function joinedName(providerSlug: string, upstreamName: string, maxLength: number): string {
  const whole = qualifiedName(providerSlug, upstreamName);
  if (whole.length <= maxLength && /^[\w-]+$/.test(whole)) return whole;

  const prefix = providerSlug + SEPARATOR;
  const number = createHash("sha256").update(whole, "utf16le").digest().readUIntBE(0, 6);
  const hash = number.toString(36).padStart(HASH_LENGTH, "0").slice(-HASH_LENGTH);
  const room = Math.max(0, maxLength - prefix.length - HASH_LENGTH - 1);
  const cleaned = upstreamName.replace(/[^\w-]/gu, "_").slice(0, room);
  return cleaned ? `${prefix}${cleaned}_${hash}` : prefix + hash;
}

export const MAX_RECORDED_NAME = 200;

/** Returns undefined where the joined name already says it. */
export function recordedName(providerSlug: string, upstreamName: string, joined: string): string | undefined {
  const whole = qualifiedName(providerSlug, upstreamName);
  return whole === joined ? undefined : oneLine(whole, MAX_RECORDED_NAME);
}

/** What comes before the hash, if the name ends in something that could be one. */
export function withoutHash(name: string): string | undefined {
  return HASHED.test(name) ? name.slice(0, -HASH_LENGTH - 1) : undefined;
}

/** A slug has no underscore, so the first separator ends it. The rest is never parsed. */
export function providerSlugIn(name: string): string | undefined {
  const end = name.indexOf(SEPARATOR);
  return end > 0 ? name.slice(0, end) : undefined;
}

const MAX_LENGTH = 1024;

/** The name of a catalog's entry, usable or not. Nothing where it has none that could be asked about. */
export function nameOfEntry(json: RawJson): string | undefined {
  const entry: unknown = JSON.parse(json);
  const name = isRecord(entry) ? entry.name : undefined;
  return typeof name === "string" && name !== "" && name.length <= MAX_LENGTH ? name : undefined;
}
