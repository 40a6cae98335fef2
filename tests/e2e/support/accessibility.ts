import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, type Page } from "@playwright/test";
import type { ContextObject, ImpactValue, RunOptions } from "axe-core";
import { contrastFaults } from "./contrast";
import { DESKTOP, PHONE, resize } from "./screen";
import type { Visitor } from "./visitor";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Beside contrast, which is judged apart. The two themes differ only in their colours. */
const RULES: Record<"light" | "dark", RunOptions> = {
  // Region is among the slowest rules, and its findings are never serious.
  light: { rules: { region: { enabled: false }, "color-contrast": { enabled: false } } },
  dark: { runOnly: ["link-in-text-block"] },
};

/** Behind a dialog: out of a screen reader's reach, and under a scrim. */
const BEHIND_DIALOG = "[data-aria-hidden]";

interface Violation {
  readonly impact: ImpactValue | undefined;
  readonly found: string;
}

/** Loading axe costs about as much as running it, so each document loads it once. */
export async function violationsIn(
  page: Page,
  part: ContextObject = { exclude: BEHIND_DIALOG },
  rules: RunOptions = {},
): Promise<Violation[]> {
  // After a link is followed, Next sets the title a moment later than the page.
  await expect(page).toHaveTitle(/./);
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  return page.evaluate(
    async ([context, options]) => {
      const { axe } = window as unknown as { axe: typeof import("axe-core") };
      const { violations } = await axe.run(context, {
        ...options,
        resultTypes: ["violations"],
        selectors: false,
      });
      return violations.flatMap(({ id, impact, nodes }) =>
        nodes.map(({ html }) => ({ impact, found: `${id}: ${html}` })),
      );
    },
    [part, rules] as const,
  );
}

async function seriousViolations(page: Page, rules: RunOptions): Promise<string[]> {
  const violations = await violationsIn(page, undefined, rules);
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return [...serious.map(({ found }) => found), ...(await contrastFaults(page, BEHIND_DIALOG))];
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
  await resize(page, PHONE);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  expect.soft(width, `the width of ${page.url()}`).toBeLessThanOrEqual(PHONE.width);
  await resize(page, DESKTOP);
}
