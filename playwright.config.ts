import { defineConfig } from "@playwright/test";
import { systemBrowser } from "./scripts/testing/browser.mjs";

// The tests start the built product themselves, so run `npm run build` first. `npm test` does.
export default defineConfig({
  testDir: "tests/e2e",
  // Each starts a browser and a server of its own. In `npm test`, the other tests use the remaining cores.
  workers: "50%",
  reporter: "list",
  // Generous: these limits end a hang, and measure nothing.
  timeout: 240_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    // Contrast cannot be judged in the middle of a fade.
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: {
      // With none, Playwright takes the browser that its user has had it download.
      executablePath: systemBrowser(),
      args: [
        "--disable-quic",
        // Emulating a GPU costs CPU, and these pages need none.
        "--disable-gpu",
        "--disable-software-rasterizer",
        // So does optimizing scripts that live for seconds.
        "--js-flags=--no-opt --no-maglev --single-threaded-gc --min-semi-space-size=16",
      ],
    },
  },
});
