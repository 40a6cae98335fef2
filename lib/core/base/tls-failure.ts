export type TlsFailure =
  | "authority"
  | "dates"
  | "name"
  | "not-tls"
  | "client-certificate"
  | "version"
  | "other";

/** By OpenSSL's error codes, as Node spells them. An alert is the server's word about our certificate. */
const FAILURES: readonly [RegExp, TlsFailure][] = [
  [/ALERT_(\w*CERTIFICATE\w*|UNKNOWN_CA|ACCESS_DENIED|DECRYPT_ERROR)$/, "client-certificate"],
  [/SELF_SIGNED|^UNABLE_TO_(VERIFY|GET_ISSUER)|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)$/, "authority"],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, "dates"],
  [/ALTNAME|^HOSTNAME_MISMATCH$|UNRECOGNIZED_NAME$/, "name"],
  [/WRONG_VERSION_NUMBER$|PACKET_LENGTH_TOO_LONG$/, "not-tls"],
  [/PROTOCOL_VERSION$|UNSUPPORTED_PROTOCOL$|RENEGOTIATION|KEY_TOO_SMALL$|INSUFFICIENT_SECURITY$/, "version"],
  [/CERT|SSL|TLS|^(EPROTO|INVALID_CA|INVALID_PURPOSE|PATH_LENGTH_EXCEEDED|UNSPECIFIED)$/, "other"],
];

/** Returns undefined for a code that is not about TLS. */
export function tlsFailureOf(code: string): TlsFailure | undefined {
  return FAILURES.find(([pattern]) => pattern.test(code))?.[1];
}
