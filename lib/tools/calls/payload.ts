// Decides whether a call's arguments and result are recorded, and what of them is kept.
import { cutJson } from "../../core/json/cut";
import { startOf, type HasJson } from "../../core/json/outline";
import type { RawJson } from "../../core/json/raw";
import type { Decision } from "../../core/policy/decision";
import { EVERY_ARGUMENT } from "../../core/policy/grants";
import type { OpenCall } from "../../store/audit/open-call";
import type { PayloadPart, Recording } from "../../store/audit/payloads";
import type { Services } from "../../store/services";
import { keysAmong, redactJson } from "../../upstream/redaction/redact";
import { openCredentialOf } from "../discovery/scope";
import type { ScopeState } from "../discovery/scope-state";

/** How far past the cap secrets are looked for, so that the cut leaves no half of one. A private key fits in it. */
const MARGIN = 16_384;
const PREVIEW_BYTES = 2048;

/** The same array each time, so that it is compiled once. */
const keysOfCredentials = new WeakMap<readonly string[], string[]>();

function charactersIn(text: string, bytes: number): number {
  if (3 * text.length <= bytes) return text.length;
  return new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read;
}

/** The keys that Toolscope holds for this caller need no shape to be known, whichever provider they are for. */
function withoutCredentials(json: RawJson, state: ScopeState): RawJson {
  let redacted = json;
  for (const provider of state.setup.providers.values()) {
    const credential = openCredentialOf(state.scopedProviderOf(provider));
    if (!credential) continue;
    const { secrets, sensitive = secrets } = credential;
    const keys = keysOfCredentials.get(sensitive) ?? keysAmong(sensitive);
    keysOfCredentials.set(sensitive, keys);
    if (keys.length > 0) redacted = redactJson(redacted, keys);
  }
  return redacted;
}

/** It reads only the beginning of a large text. */
export async function maskAndCap(json: RawJson, state: ScopeState, maxBytes: number): Promise<PayloadPart> {
  const { secrets } = state.setup;
  const start = cutJson(json, maxBytes + MARGIN);
  // First, since a pattern may mask only a part of a key.
  const redacted = withoutCredentials(start, state);
  const masked = await secrets.maskYielding(redacted);
  const holdsSecret = redacted === start ? masked !== start : await secrets.holdsSecretYielding(start);
  // Masks can be shorter than their secrets, which would move the unsearched end forward.
  const searched = start === json ? masked.length : Math.max(masked.length - MARGIN, 0);
  const kept = cutJson(masked, Math.min(searched, charactersIn(masked, maxBytes)));
  return { json: kept, isMasked: masked !== start, holdsSecret, isCut: start !== json || kept !== masked };
}

/** What a list of approvals shows of a call that is held for a secret. Undefined for any other call. */
export async function maskedPreviewOf(
  { cause }: Decision,
  json: RawJson,
  state: ScopeState,
): Promise<RawJson | undefined> {
  if (!cause.paths.includes(EVERY_ARGUMENT)) return undefined;
  return (await maskAndCap(json, state, PREVIEW_BYTES)).json;
}

class MaskedRecording implements Recording {
  readonly parts: Recording["parts"] = {};

  constructor(
    private readonly state: ScopeState,
    private readonly sent: RawJson | undefined,
  ) {}

  async prepare({ settings, log }: Services, result?: HasJson): Promise<void> {
    const { parts, state, sent } = this;
    const { payloadBytes } = settings.store;
    try {
      if (sent !== undefined) parts.arguments ??= await maskAndCap(sent, state, payloadBytes);
      // A large result is not decoded whole. `cutJson` looks a little past its limit.
      if (result)
        parts.result = await maskAndCap(startOf(result, payloadBytes + 2 * MARGIN), state, payloadBytes);
    } catch {
      // The error is left out, since it may quote the payload.
      log.error({ tenant: state.scope.tenant.slug }, "could not record a payload");
    }
  }
}

/** Call it once the record has its provider, if it has one. */
export function notePayload(record: OpenCall, state: ScopeState, sent: () => RawJson | undefined): void {
  const { setup } = state;
  const provider = record.provider === undefined ? undefined : setup.providers.get(record.provider);
  if (setup.recordPayloads || provider?.definition.recordPayloads)
    record.recording = new MaskedRecording(state, sent());
}
