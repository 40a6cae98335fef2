import { setFlagsFromString } from "node:v8";

/** Roughly the bytes of code that a function runs before it is optimized. It is Node 26's default, and 7 times Node 20's. */
const TIERING_BUDGET = 13_000_000;

/**
 * With Node 20's, a start of the embedded store spends over a second on optimizing WebAssembly that seldom runs
 * again, and a single request has undici's parser optimized.
 */
export function optimizeOnlyHotWasm(): void {
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET}`);
}
