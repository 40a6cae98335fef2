import type { ReactNode } from "react";
import type { FailedCallItem } from "@/lib/entry/api/contract/overlays";
import { useRead } from "../../api/hooks";
import { usuallyIf } from "../../api/polling";
import { useViewer } from "../../shell/viewer";
import { Notice } from "../../ui/notice";
import { STATES } from "../../ui/states";
import { RelativeTime } from "../../ui/time";

export function useFailedCalls(): readonly FailedCallItem[] {
  const { tenant } = useViewer();
  const query = useRead(
    "listFailures",
    { tenant, query: { limit: 1 } },
    // "The last call failed" is untrue as soon as one works.
    { refetchInterval: ({ state }) => usuallyIf(Boolean(state.data?.failedCalls.length)) },
  );
  return query.data?.failedCalls ?? [];
}

/** A call stores no failure, so without these a page would show nothing of an outage that only calls have met. */
export function FailedCalls({ calls }: { calls: readonly FailedCallItem[] }): ReactNode {
  return calls.map(({ provider, name, health, cause, since }) => (
    <Notice key={provider} tone={STATES[health].tone}>
      <p>
        <span className="font-medium">
          The last call to {name} failed: {cause}
        </span>{" "}
        It stopped answering <RelativeTime at={since} />.
      </p>
    </Notice>
  ));
}
