import clsx from "clsx";
import { Check, Copy } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { ActionButton } from "./action-button";
import { LongText } from "./long-text";
import { Mono } from "./text";

const CONFIRMATION_MILLISECONDS = 1500;

interface Copying {
  readonly onCopied?: () => void;
}

function CopyButton({ text, what, onCopied }: Copying & { text: string; what: string }): ReactNode {
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy(): Promise<void> {
    if (!isSecureContext) throw new Error("Browsers allow copying only over HTTPS. Select the text instead.");
    await navigator.clipboard.writeText(text);
    setCopied(true);
    onCopied?.();
  }

  const label = copied ? "Copied" : `Copy ${what}`;
  return (
    <ActionButton
      variant="ghost"
      size="icon"
      icon={copied ? Check : Copy}
      aria-label={label}
      onAction={copy}
    />
  );
}

/** `shown` is a shorter form of it, where room is scarce. */
export function CopyableId({ id, what, shown }: { id: string; what: string; shown?: string }): ReactNode {
  return (
    <span className="-my-1 inline-flex items-center gap-1">
      <Mono>{shown ?? id}</Mono>
      <CopyButton text={id} what={what} />
    </span>
  );
}

/** Longer code scrolls by itself, so that what follows it, such as the buttons of an approval, stays within reach. */
const LONG_CODE = 5000;

export function CodeBlock({ label, code, onCopied }: Copying & { label: string; code: string }): ReactNode {
  const isLong = code.length > LONG_CODE;
  return (
    <figure aria-label={label} className="rounded-lg border bg-subtle">
      <figcaption className="flex items-center justify-between border-b py-0.5 pr-1 pl-3 text-xs text-muted">
        {isLong ? `${label} (${code.length.toLocaleString("en")} characters)` : label}
        <CopyButton text={code} what={label.toLowerCase()} onCopied={onCopied} />
      </figcaption>
      <pre
        tabIndex={isLong ? 0 : undefined}
        className={clsx(
          "p-3 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap",
          isLong && "max-h-[70dvh] overflow-y-auto",
        )}
      >
        <code>
          <LongText text={code} />
        </code>
      </pre>
    </figure>
  );
}

export function JsonBlock({ label, value }: { label: string; value: unknown }): ReactNode {
  return <CodeBlock label={label} code={JSON.stringify(value, null, 2)} />;
}
