/// <reference lib="es2024.arraybuffer" />

/**
 * Gathers megabytes in one place, whose memory goes back to the system as soon as it is released. Buffers and strings
 * wait for a full garbage collection, so each step of a large request would add to the last.
 */
export class ScratchBytes {
  readonly #memory: ArrayBuffer;

  /** Only what is added takes memory. */
  constructor(maxBytes: number) {
    this.#memory = new ArrayBuffer(0, { maxByteLength: maxBytes });
  }

  /** Empty after `release`. */
  get bytes(): Buffer {
    return Buffer.from(this.#memory, 0, this.#memory.byteLength);
  }

  add(chunk: Uint8Array): void {
    const start = this.#memory.byteLength;
    this.#memory.resize(start + chunk.length);
    new Uint8Array(this.#memory).set(chunk, start);
  }

  /** For bytes that are known to be UTF-8. It releases them. */
  takeText(): string {
    const text = this.bytes.toString();
    this.release();
    return text;
  }

  release(): void {
    this.#memory.resize(0);
  }
}
