import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { ArrowRight, Equal } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import type { MarkDefinition } from "@/lib/core/schemas/marks";
import type { Rule, Strategy } from "@/lib/core/schemas/policy";
import type { PolicyDocument, PolicyPreview } from "@/lib/entry/api/contract/policy";
import { api } from "../../api/client";
import { useViewer } from "../../shell/viewer";
import { qualifiedName } from "../../tools/view/qualified-name";
import { Badge } from "../../ui/badge";
import { DataTable, type Column } from "../../ui/data-table";
import { EmptyState } from "../../ui/empty-state";
import { Card, Inline, Section } from "../../ui/page";
import { useLocalRows } from "../../ui/paging";
import { Mono } from "../../ui/text";
import { count } from "../../ui/words";
import { PermissionBadge, wordsFor } from "./permission";
import { ReplayedCalls } from "./replay";

const MEMBERS_NAMED = 3;

type Change = PolicyPreview["changes"][number];
export type Flag = NonNullable<PolicyPreview["rules"][number]["flag"]>;

export const FLAG_WORDS: Record<Flag, string> = {
  matches_nothing: "matches nothing",
  always_overridden: "always overridden",
};

function Members({ members, memberCount }: Change): ReactNode {
  const others = memberCount - MEMBERS_NAMED;
  if (others <= 0) return <p className="text-xs wrap-anywhere text-muted">{members.join(", ")}</p>;
  const unnamed = memberCount - members.length;
  return (
    <details className="text-xs wrap-anywhere text-muted">
      <summary className="list-none rounded">
        {members.slice(0, MEMBERS_NAMED).join(", ")} <span className="underline">and {others} more</span>
      </summary>
      {members.slice(MEMBERS_NAMED).join(", ")}
      {unnamed > 0 && ` and ${count(unnamed, "other")}`}
    </details>
  );
}

/** What the badges cannot tell. */
function Terms({ from, to, fromTerms = from.permission, toTerms = to.permission }: Change): ReactNode {
  if (fromTerms === wordsFor(from) && toTerms === wordsFor(to)) return null;
  return (
    <p className="text-xs wrap-anywhere">
      Now: {fromTerms}.<br />
      After saving: {toTerms}.
    </p>
  );
}

const COLUMNS: Column<Change>[] = [
  {
    header: "Tool, and for whom",
    kind: "prose",
    cell: (change) => (
      <>
        <Mono>{qualifiedName(change)}</Mono>
        <Members {...change} />
        <Terms {...change} />
      </>
    ),
  },
  {
    header: "Change",
    kind: "actions",
    cell: ({ from, to }) => (
      <span className="flex items-center gap-1.5 sm:justify-end">
        <PermissionBadge {...from} />
        <ArrowRight role="img" aria-label="becomes" className="size-3.5 text-muted" />
        <PermissionBadge {...to} />
      </span>
    ),
  },
];

function Changes({ title, changes }: { title: string; changes: Change[] }): ReactNode {
  const rows = useLocalRows(changes);
  if (changes.length === 0) return null;
  const rowKey = (change: Change): string =>
    JSON.stringify([qualifiedName(change), change.from, change.to, change.fromTerms, change.toTerms]);
  return (
    <Section title={title}>
      <DataTable stacks label={title} columns={COLUMNS} rows={rows} rowKey={rowKey} empty={null} />
    </Section>
  );
}

function going({ changes }: PolicyPreview, wanted: Change["direction"]): Change[] {
  return changes.filter(({ direction }) => direction === wanted);
}

export function PreviewSummary({ preview }: { preview: PolicyPreview }): ReactNode {
  if (preview.totalChanges === 0) return <Badge>nobody&apos;s tools change</Badge>;
  if (preview.totalChanges > preview.changes.length) {
    return <Badge tone="warn">{count(preview.totalChanges, "change")}</Badge>;
  }
  const [gains, loses, differs] = (["gains", "loses", "differs"] as const).map(
    (direction) => new Set(going(preview, direction).map(qualifiedName)).size,
  ) as [number, number, number];
  return (
    <Inline>
      {gains > 0 && <Badge tone="good">{count(gains, "tool")} loosened</Badge>}
      {loses > 0 && <Badge tone="bad">{count(loses, "tool")} tightened</Badge>}
      {differs > 0 && <Badge tone="warn">{count(differs, "tool")} judged differently</Badge>}
    </Inline>
  );
}

function ToolChanges({ preview }: { preview: PolicyPreview }): ReactNode {
  const { changes, totalChanges } = preview;
  if (totalChanges === 0) {
    return (
      <Card>
        <EmptyState icon={Equal} title="Nobody gains or loses a tool">
          This counts the tools discovered so far.
        </EmptyState>
      </Card>
    );
  }
  return (
    <>
      {totalChanges > changes.length && (
        <p className="text-muted">
          These are the first {changes.length.toLocaleString("en")} of {count(totalChanges, "change")}.
        </p>
      )}
      <Changes title="Who gains" changes={going(preview, "gains")} />
      <Changes title="Who loses" changes={going(preview, "loses")} />
      <Changes title="Other conditions, approver or quota" changes={going(preview, "differs")} />
    </>
  );
}

/** Who gains and loses which tools, and what would have become of past calls. */
export function PreviewChanges({ preview }: { preview: PolicyPreview }): ReactNode {
  return (
    <>
      <ToolChanges preview={preview} />
      {preview.replay && <ReplayedCalls replay={preview.replay} />}
    </>
  );
}

/**
 * It judges every member's tools, so it is asked once for each edit and not polled. Calls are replayed only on
 * request, since that reads a week of records.
 */
export function usePreview(
  saved: PolicyDocument,
  rules: Rule[],
  {
    strategies,
    marks,
    replays = false,
  }: { strategies?: Strategy[]; marks?: MarkDefinition[]; replays?: boolean } = {},
): UseQueryResult<PolicyPreview> {
  const { tenant } = useViewer();
  const rulesText = useMemo(() => JSON.stringify(rules), [rules]);
  return useQuery({
    queryKey: [
      "previewPolicy",
      tenant,
      saved.version,
      saved.strategies,
      rulesText,
      marks,
      strategies,
      replays,
    ],
    queryFn: () =>
      api("previewPolicy", { tenant, body: { rules, marks, strategies, replay: replays ? {} : null } }),
    refetchInterval: false,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
}
