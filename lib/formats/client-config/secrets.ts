import { isOneVariable, variablesIn, withDefaults } from "./variables";

export const MASK = "***";
const SECRET_WORD =
  /(token|secret|password|passwd|passphrase|apikey|accesskey|privatekey|secretkey|authorization|credentials?)$|^(auth|authentication|key|pass|pwd|pin|otp|passcode|pat|jwt|bearer|cookie|dsn|signature|sig)$/;
const ABOUT_A_SECRET = /^(file|path|dir|type|mode|method|url|uri|header|name|env|var)$/;
const KNOWN_TOKEN = /\b(sk[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w.-]{12,}/g;
const URL_PASSWORD = /(:\/\/[^\s/:@]*:)([^\s/]+)(?=@)/g;
const URL_TOKEN = /(https?:\/\/)([^\s/:@]+)(?=@)/g;
/** Some hosts hand out an address that is itself the key. */
const PATH_KEY = /(?<=\/)[\w=%-]{32,}(?=[/?]|$)/g;
const ASSIGNMENT = /(?<![\w.-])([\w.-]+)=([^\s;&=][^\s;&]*)/g;
const JSON_MEMBER = /"([\w.-]+)"\s*:\s*"([^"]*)"/g;
const HEADER_LINE = /^((?:--header=)?([\w-]+):\s*)(?!\/\/)(\S.*)$/;
const PLACEHOLDER =
  /^(<.*>|\[.*\]|change_?me|todo)$|(^|[-_])(x{3,}|\*{3,}|\.{3})$|(^|[-_ ])your[-_ ]|[-_ ]here$/i;
const SCHEME = /^(bearer|basic|token|apikey|api-key|key|bot|sentry-bearer)(\s+|$)/i;

export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z0-9]+/);
}

export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return words.some((word) => SECRET_WORD.test(word)) && !ABOUT_A_SECRET.test(words.at(-1) ?? "");
}

/** Wider than `isSecretName`: `API_KEYS` and `TOKEN2` count, though `KEYCLOAK_REALM` does not. */
export function mayNameKey(name: string): boolean {
  const isKeyWord = (word: string): boolean => /(key|token|secret|passw\w*|credential)s?\d*$/.test(word);
  return isSecretName(name) || wordsOf(name).some(isKeyWord);
}

export function isSwitch(value: string): boolean {
  return /^(true|false|yes|no|on|off|none|0|1)$/i.test(value);
}

/** Text that stands where a secret is still to be put. */
export function isPlaceholder(value: string): boolean {
  return value === "" || PLACEHOLDER.test(value);
}

/** Parts `Bearer abc` into the prefix and the secret. A doubled scheme counts once. */
export function splitScheme(value: string): { prefix?: string; secret: string } {
  const scheme = SCHEME.exec(value)?.[1];
  if (scheme === undefined) return { secret: value };
  const prefix = scheme.toLowerCase() === "bearer" ? "Bearer " : `${scheme} `;
  return { prefix, secret: value.replace(new RegExp(`^(${scheme}(\\s+|$))+`, "i"), "") };
}

export function holdsNoSecret(value: string): boolean {
  const { secret } = splitScheme(value);
  return isSwitch(value) || (isOneVariable(secret) && withDefaults(secret) === secret);
}

function masked(value: string): string {
  return holdsNoSecret(value) ? value : MASK;
}

function isRandomWord(word: string): boolean {
  return /\d/.test(word) && (word.match(/[a-z][A-Z]/g) ?? []).length >= 4;
}

/** Hides the secrets that can be told within a longer text: an address, an argument, a connection string. */
export function maskText(text: string): string {
  return text
    .replace(URL_PASSWORD, (_, start: string, password: string) => start + masked(password))
    .replace(URL_TOKEN, (_, start: string, token: string) => start + masked(token))
    .replace(ASSIGNMENT, (_, name: string, value: string) => {
      const inner = value.replace(ASSIGNMENT, (pair, key: string) =>
        isSecretName(key) ? `${key}=${MASK}` : pair,
      );
      return `${name}=${isSecretName(name) ? masked(value) : inner}`;
    })
    .replace(JSON_MEMBER, (member, name: string, value: string) =>
      isSecretName(name) && masked(value) !== value ? `"${name}":"${MASK}"` : member,
    )
    .replace(HEADER_LINE, (line, start: string, name: string, value: string) =>
      isSecretName(name) ? start + masked(value) : line,
    )
    .replace(KNOWN_TOKEN, MASK)
    .replace(PATH_KEY, (segment) => (/^https?:/i.test(text) && isRandomWord(segment) ? MASK : segment));
}

export function maskArgs(args: readonly string[]): string[] {
  return args.map((arg, index) => {
    const flag = args[index - 1] ?? "";
    const followsSecretFlag = /^--?(?!no-)[\w-]+$/.test(flag) && isSecretName(flag) && !arg.startsWith("-");
    return followsSecretFlag && arg !== "" ? masked(arg) : maskText(arg);
  });
}

/** Wider than `looksSecret`: a long random run anywhere in it counts, as in a webhook's address. */
export function mayHoldKey(value: string): boolean {
  const runs = value.match(/[a-z\d]{16,}/gi) ?? [];
  return looksSecret(value) || runs.some((run) => /\d/.test(run));
}

/** For a value whose name gives nothing away. */
export function looksSecret(value: string): boolean {
  const isRandom = /^[\w+=-]{24,}$/.test(value) && /\d[a-z]+\d[a-z]+\d/i.test(value);
  const hasScheme = /^(bearer|basic)\s+\S/i.test(value);
  return isRandom || hasScheme || (variablesIn(value).length === 0 && maskText(value) !== value);
}
