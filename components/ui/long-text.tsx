import { useMemo, type ReactNode } from "react";

/** The rest if it is short, else whole lines, else as much of one line as fits. */
const PART = /.{1,8000}$|.{0,8000}\n|.{1,8000}/gsu;

/**
 * All of a text, of which the browser lays out only what is in view. Megabytes in one piece freeze a tab for minutes,
 * if they mix scripts.
 */
export function LongText({ text }: { text: string }): ReactNode {
  const parts = useMemo(() => text.match(PART) ?? [], [text]);
  if (parts.length <= 1) return text;
  return parts.map((part, index) => (
    <span key={index} className="block [contain-intrinsic-block-size:auto_100rem] [content-visibility:auto]">
      {part}
    </span>
  ));
}
