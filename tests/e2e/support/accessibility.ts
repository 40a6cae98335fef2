import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, type Page } from "@playwright/test";
import type { RunOptions } from "axe-core";
import type { Visitor } from "./visitor";

export const PHONE = { width: 390, height: 844 };
const DESKTOP = { width: 1280, height: 800 };

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** The two themes differ only in their colours. */
const RULES: Record<"light" | "dark", RunOptions> = {
  // Among the slowest rules, and its findings are never serious.
  light: { rules: { region: { enabled: false } } },
  dark: { runOnly: ["color-contrast", "link-in-text-block"] },
};

/** Loading axe costs about as much as running it, so each page loads it once. */
async function seriousViolations(page: Page, rules: RunOptions): Promise<string[]> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  return page.evaluate(async (options) => {
    const { axe } = window as unknown as { axe: typeof import("axe-core") };
    const { violations } = await axe.run({ ...options, resultTypes: ["violations"], selectors: false });
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    return serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  }, rules);
}

/** The tables in which a row's last button is cut off, or off the screen. */
export function tablesWithHiddenActions(page: Page): Promise<(string | null)[]> {
  return page.evaluate(() => {
    const hidesActions = (table: HTMLTableElement): boolean => {
      const edge = Math.min(innerWidth, table.parentElement!.getBoundingClientRect().right);
      const buttons = [...table.querySelectorAll("td:last-child button")];
      return buttons.some((button) => button.getBoundingClientRect().right > edge);
    };
    return [...document.querySelectorAll("table")].filter(hidesActions).map((table) => table.ariaLabel);
  });
}

/** Checks what is on the screen: light on a desktop, then dark there, then its width on a phone. */
export async function check({ page }: Visitor, content: string): Promise<void> {
  await expect(page.locator("body")).toContainText(content, { useInnerText: true });
  await expect(page.locator("[aria-busy]")).toHaveCount(0);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    expect
      .soft(await seriousViolations(page, RULES[colorScheme]), `${page.url()} in ${colorScheme}`)
      .toEqual([]);
  }
  expect.soft(await tablesWithHiddenActions(page), `row actions on ${page.url()}`).toEqual([]);
  await page.setViewportSize(PHONE);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  expect.soft(width, `the width of ${page.url()}`).toBeLessThanOrEqual(PHONE.width);
  await page.setViewportSize(DESKTOP);
}
