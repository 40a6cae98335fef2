import { test, type CDPSession, type Page, type ViewportSize } from "@playwright/test";

export const DESKTOP = { width: 1280, height: 720 };
export const PHONE = { width: 390, height: 844 };

const sessions = new WeakMap<Page, CDPSession>();

/** Lays the page out at that size. Where nobody looks at it, only one pixel of it is drawn. */
export async function resize(page: Page, size: ViewportSize): Promise<void> {
  await page.setViewportSize(size);
  const { headless, screenshot = "off", trace = "off" } = test.info().project.use;
  if (headless === false || screenshot !== "off" || trace !== "off") return;
  const session = sessions.get(page) ?? (await page.context().newCDPSession(page));
  sessions.set(page, session);
  await session.send("Emulation.setVisibleSize", { width: 1, height: 1 });
}
