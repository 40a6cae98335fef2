import { createCipheriv, createDecipheriv, createHash, hash, hkdfSync, randomBytes } from "node:crypto";

// A sealed value is FORMAT, a digest of its row, a nonce, a tag, and the ciphertext.
const FORMAT = 1;
const LABEL_BYTES = 1 + 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const HEADER_BYTES = LABEL_BYTES + NONCE_BYTES + TAG_BYTES;

/** It is authenticated with the value and stored beside it, so a new key can be applied without knowing the row. */
function labelOf(row: string): Buffer {
  return Buffer.concat([Buffer.of(FORMAT), createHash("sha256").update(row).digest()]);
}

/** One key for each purpose, all derived from the root key. */
export class Keys {
  readonly cookieSecret: string;
  readonly sessionSigning: Buffer;
  readonly refreshTokens: Buffer;
  /** Safe to store: it recognises the root key and gives nothing of it away. */
  readonly check: string;
  readonly #encryption: Buffer;

  constructor(rootKey: string) {
    const derive = (purpose: string): Buffer =>
      Buffer.from(hkdfSync("sha256", rootKey, "toolscope", purpose, 32));
    this.cookieSecret = derive("cookies").toString("base64url");
    this.sessionSigning = derive("mcp-sessions");
    this.refreshTokens = derive("refresh-tokens");
    this.check = derive("key-check").toString("base64url");
    this.#encryption = derive("credentials");
  }

  /** AES-256-GCM. The result opens only for the same `row`, so it is useless when copied to another. */
  seal(plain: string, row: string): Uint8Array<ArrayBuffer> {
    return this.#encrypt(plain, labelOf(row));
  }

  open(sealed: Uint8Array, row: string): string | undefined {
    return this.openBytes(sealed, row)?.toString();
  }

  openBytes(sealed: Uint8Array, row: string): Buffer | undefined {
    return labelOf(row).equals(sealed.subarray(0, LABEL_BYTES)) ? this.#decrypt(sealed) : undefined;
  }

  /** The same value for the same row, under other keys. Nothing for bytes that these keys did not seal. */
  resealFor(next: Keys, sealed: Uint8Array): Uint8Array<ArrayBuffer> | undefined {
    const plain = this.#decrypt(sealed);
    return plain && next.#encrypt(plain, sealed.subarray(0, LABEL_BYTES));
  }

  #encrypt(plain: string | Buffer, label: Uint8Array): Uint8Array<ArrayBuffer> {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#encryption, nonce).setAAD(label);
    // GCM holds nothing back, so `final` adds no bytes, here or in #decrypt.
    const body = cipher.update(plain);
    cipher.final();
    const sealed = new Uint8Array(HEADER_BYTES + body.length);
    sealed.set(Buffer.concat([label, nonce, cipher.getAuthTag()]));
    sealed.set(body, HEADER_BYTES);
    return sealed;
  }

  #decrypt(sealed: Uint8Array): Buffer | undefined {
    if (sealed.length < HEADER_BYTES) return undefined;
    const tagStart = LABEL_BYTES + NONCE_BYTES;
    const decipher = createDecipheriv(
      "aes-256-gcm",
      this.#encryption,
      sealed.subarray(LABEL_BYTES, tagStart),
    );
    decipher.setAAD(sealed.subarray(0, LABEL_BYTES)).setAuthTag(sealed.subarray(tagStart, HEADER_BYTES));
    try {
      const plain = decipher.update(sealed.subarray(HEADER_BYTES));
      decipher.final();
      return plain;
    } catch {
      return undefined;
    }
  }
}

/** Tells one sealing from another. Each has a random nonce, so no guess at the value can be checked against this. */
export function fingerprintOf(sealed: Uint8Array): string {
  return hash("sha256", sealed).slice(0, 12);
}

export function randomSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** Tokens and links are long and random, so a fast hash is enough to keep them. */
export function hashSecret(secret: string): string {
  return hash("sha256", secret, "base64url");
}
