// What is known to be no secret. Every other value is taken for one, since a secret can have any name and shape.
import { STEERING_VARIABLE } from "../../core/schemas/program";
import { isSecretName, isSwitch, looksSecret, wordsOf } from "./secrets";

const TEXT_SETTING = new Set(
  [
    "accept agent browser charset color debug encoding env environment format lang language level locale mode",
    "model region theme timezone tool tools toolset toolsets transport tz v version",
  ].flatMap((line) => line.split(" ")),
);
/** As a member's own field, one of these would let each member lift the limit. */
const RESTRICTION =
  /^(allow(ed|list)?|block(ed|list)|deny(list)?|(black|white)list|(en|dis)abled|excluded?)$/;
const AMOUNT = /^(max|min|limit|timeout|port|size|retries|interval|ttl|ms|seconds|concurrency)$/;
const IDENTIFIER = /^(code|id)$/;
const PLACE = /^(path|home|dirs?|directory|directories|folders?|roots?|files?|config|cwd|workspace)$/;
const ADDRESS = /^(host|hostname|url|uri|endpoint|domain|base|server|proxy)$/;

const NUMBER = /^\d{1,9}(\.\d+)?[a-z]{0,3}$/i;
const LOCAL_PATH = /^(\/|~\/|\.{1,2}(\/|$)|[A-Za-z]:[\\/])/;
const RELATIVE_PATH = /^[\w-]+[./][\w./-]*$/;
/** No user, no query, and only short words in its path, since an address can be a key. */
const PLAIN_ADDRESS = /^(https?:\/\/)?[a-z\d.-]+(:\d+)?(\/([a-z_-]{1,16}|v?\d{1,2}))*\/?$/;

/** Takes the name of a header, a variable, a query parameter or an option. */
export function isHarmless(name: string, value: string): boolean {
  if (value === "" || isSwitch(value)) return true;
  if (isSecretName(name) || looksSecret(value)) return false;
  const words = wordsOf(name);
  const last = words.at(-1) ?? "";
  if (STEERING_VARIABLE.test(name) || TEXT_SETTING.has(last)) return true;
  if (words.some((word) => RESTRICTION.test(word))) return true;
  if (NUMBER.test(value)) return !IDENTIFIER.test(last) && words.some((word) => AMOUNT.test(word));
  if (words.some((word) => word.endsWith("hook"))) return false;
  if (LOCAL_PATH.test(value) && words.some((word) => PLACE.test(word))) return true;
  if (PLACE.test(last) && RELATIVE_PATH.test(value)) return true;
  return ADDRESS.test(last) && PLAIN_ADDRESS.test(value);
}
