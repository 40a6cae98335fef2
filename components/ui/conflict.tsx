import type { ReactNode } from "react";
import type { Difference } from "@/lib/core/base/problem";
import { TextDifference } from "./difference";
import { Notice } from "./notice";

function linesOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "string") return value;
  const isNames = Array.isArray(value) && value.every((item) => typeof item === "string");
  return isNames ? value.join("\n") : JSON.stringify(value, null, 2);
}

interface Props {
  readonly differences: readonly (Difference & { label: string })[];
}

/** What somebody else saved while this form was open. */
export function Conflict({ differences }: Props): ReactNode {
  if (differences.length === 0) return null;
  return (
    <div className="space-y-2">
      <Notice tone="bad">
        Nothing was saved, because somebody else made this change meanwhile. Your edit is still here: save
        again to apply it anyway.
      </Notice>
      <div role="group" aria-label="Their change" tabIndex={0} className="max-h-56 space-y-2 overflow-y-auto">
        {differences.map(({ field, label, expected, current }) =>
          field === "fingerprint" ? (
            <p key={field}>
              {current === null
                ? "They removed the secret."
                : "They stored a new secret, which cannot be shown."}
            </p>
          ) : (
            <TextDifference key={field} label={label} before={linesOf(expected)} after={linesOf(current)} />
          ),
        )}
      </div>
    </div>
  );
}
