import { Eraser, RefreshCw } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import type { ApiInput, ApiOutput } from "@/lib/entry/api/client";
import { useWrite } from "../../api/hooks";
import { useViewer } from "../../shell/viewer";
import { ActionButton } from "../../ui/action-button";
import type { ButtonProps } from "../../ui/button";
import { ConfirmButton } from "../../ui/confirm-button";
import { TERMS } from "../../ui/terms";
import { useToast } from "../../ui/toast";
import type { Tone } from "../../ui/tone";
import { count } from "../../ui/words";

export type Selection = ApiInput<"refresh">["body"];

/** The query parameter that names a long refresh while it is watched. */
export const JOB_PARAMETER = "job";

export function describeRefresh({ count: total, failed }: ApiOutput<"refresh">): [string, Tone] {
  if (total === 0) return ["There was nothing to refresh.", "neutral"];
  if (failed === 0) return [`Refreshed ${count(total, "overlay")}.`, "good"];
  return [
    total === 1 ? "The provider gave no list." : `${failed} of ${total} could not be refreshed.`,
    "warn",
  ];
}

interface Props extends Omit<ButtonProps, "onClick"> {
  readonly selection: Selection;
}

export function RefreshButton({ selection, ...button }: Props): ReactNode {
  const { tenant } = useViewer();
  const write = useWrite();
  const toast = useToast();
  const [, watchJob] = useQueryState(JOB_PARAMETER);

  async function refresh(): Promise<void> {
    const result = await write("refresh", { tenant, body: selection });
    if (result.job) await watchJob(result.job.id);
    else toast(...describeRefresh(result));
  }

  return <ActionButton icon={RefreshCw} title={TERMS.refresh} {...button} onAction={refresh} />;
}

interface EvictProps extends Props {
  /** Completes "Evict …?". */
  readonly what: string;
  /** Completes "This affects …". */
  readonly who: string;
  readonly isFailuresOnly?: boolean;
}

const WITH_LISTS =
  "What was stored is forgotten, so the next turn waits for the provider and has no last good list to fall back on. Keys are kept.";
const FAILURES_ONLY =
  "The provider is asked again when next needed. Stored lists of tools and keys are kept.";

export function EvictButton({ selection, what, who, isFailuresOnly, ...button }: EvictProps): ReactNode {
  const { tenant } = useViewer();
  const write = useWrite();
  const toast = useToast();

  async function evict(): Promise<void> {
    const { overlays, failures } = await write("evict", { tenant, body: selection });
    toast(`Evicted ${count(overlays, "overlay")} and ${count(failures, "failure")}.`);
  }

  return (
    <ConfirmButton
      icon={Eraser}
      {...button}
      question={`Evict ${what}?`}
      consequence={`This affects ${who}. ${isFailuresOnly ? FAILURES_ONLY : WITH_LISTS}`}
      confirm="Evict"
      onConfirm={evict}
    />
  );
}
