// Contrast is most of axe's work, and most text on a screen looks just like text on an earlier one. A look is all
// that the verdict depends on. One that axe has passed is not judged again, and any other is, wherever it appears.
import type { Page } from "@playwright/test";

const passedLooks = new Set<string>();

/** Runs in a page that has axe. */
async function judgeNewLooks([known, excluded]: readonly [string[], string]) {
  function hasText(element: Element): boolean {
    if (element.matches("input, select, textarea"))
      return !element.matches("[type=checkbox], [type=radio]") && (element as HTMLInputElement).value !== "";
    return [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== "");
  }

  /** None for text that floats over something other than its ancestors. */
  function lookOf(element: Element): string | undefined {
    const { color, webkitTextFillColor, fontSize, fontWeight, textShadow } = getComputedStyle(element);
    // Only large text is held to a lower ratio.
    const look = [
      color,
      webkitTextFillColor,
      textShadow,
      parseFloat(fontSize) < 18 ? "" : fontSize + fontWeight,
    ];
    let hasBackground = false;
    for (let layer: Element | null = element; layer; layer = layer.parentElement) {
      const { backgroundColor, backgroundImage, opacity, position } = getComputedStyle(layer);
      const paint = `${backgroundColor} ${backgroundImage} ${opacity}`;
      if (paint !== "rgba(0, 0, 0, 0) none 1") look.push(paint);
      hasBackground ||= backgroundColor.startsWith("rgb(");
      if (!hasBackground && (position === "absolute" || position === "fixed")) return undefined;
    }
    return look.join();
  }

  const texts = [...document.body.querySelectorAll("*")].filter(
    (element) => hasText(element) && element.checkVisibility() && !element.closest(excluded),
  );
  const looks = new Map(texts.map((element) => [element, lookOf(element)]));
  const include = texts.filter((element) => !known.includes(looks.get(element) ?? ""));
  if (include.length === 0) return { passed: [], faults: [] };

  const { axe } = window as unknown as { axe: typeof import("axe-core") };
  const { passes, violations } = await axe.run(
    { include, exclude: [excluded] },
    { runOnly: ["color-contrast"], elementRef: true, selectors: false },
  );
  return {
    passed: passes.flatMap(({ nodes }) => nodes.flatMap(({ element }) => looks.get(element!) ?? [])),
    faults: violations.flatMap(({ nodes }) => nodes.map(({ html }) => `color-contrast: ${html}`)),
  };
}

/** The text that is too faint in the present theme, apart from what lies within `excluded`. */
export async function contrastFaults(page: Page, excluded: string): Promise<string[]> {
  // Axe judges none of these, so their looks would stay new.
  const skipped = `${excluded}, .sr-only, :disabled, #recharts_measurement_span`;
  const { passed, faults } = await page.evaluate(judgeNewLooks, [[...passedLooks], skipped] as const);
  for (const look of passed) passedLooks.add(look);
  return faults;
}
