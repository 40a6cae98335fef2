import { ScrollText, Users, Wrench } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import type { CallerItem } from "@/lib/entry/api/contract/review";
import { useRead } from "../../api/hooks";
import { usePagedList } from "../../api/lists";
import { tenantPath } from "../../shell/paths";
import { useViewer } from "../../shell/viewer";
import { qualifiedName, toolRefOf, type ToolRef } from "../../tools/view/qualified-name";
import { LinkButton } from "../../ui/button";
import { DataTable, type Column } from "../../ui/data-table";
import { EmptyState, NoMatches } from "../../ui/empty-state";
import { TextFilter, useTypedFilter } from "../../ui/filters";
import { Card, Toolbar } from "../../ui/page";
import { Picker, type Choice } from "../../ui/picker";
import { count } from "../../ui/words";
import { AccessButton } from "./access-mark";
import { MemberName } from "./member-name";

const TOOLS_OFFERED = 50;

function useToolChoices(search: string): Choice[] | undefined {
  const { tenant } = useViewer();
  const { data } = useRead("searchTools", { tenant, query: { search, limit: TOOLS_OFFERED } });
  return data?.items.map((tool) => ({ value: qualifiedName(tool) }));
}

/** A view stands for all of a member's threads that have the same. */
function describeThreads({ thread, otherThreads }: CallerItem["views"][number]): string {
  if (thread === null)
    return `Without a thread${otherThreads > 0 ? `, and in ${count(otherThreads, "thread")}` : ""}`;
  return `In the thread ${thread}${otherThreads > 0 ? ` and ${count(otherThreads, "other")}` : ""}`;
}

function Views({ caller: { member, views }, tool }: { caller: CallerItem; tool: ToolRef }): ReactNode {
  const isEverywhere = views.length === 1 && views[0]?.thread === null;
  return (
    <ul className="space-y-1">
      {views.map((view) => (
        <li key={view.thread} className="flex items-center gap-x-3 max-sm:flex-wrap">
          <span className="w-32 shrink-0">
            <AccessButton member={member} thread={view.thread} tool={tool} access={view.access} />
          </span>
          <span className="min-w-0 wrap-anywhere text-muted">
            {!isEverywhere && <span className="text-ink">{describeThreads(view)}. </span>}
            {view.reason}
          </span>
        </li>
      ))}
    </ul>
  );
}

function CallersOf({ tool }: { tool: ToolRef }): ReactNode {
  const { tenant } = useViewer();
  const { provider, upstreamName } = tool;
  const search = useTypedFilter("search");
  const rows = usePagedList("listCallers", { tenant, provider, query: { upstreamName, search } });
  const columns: Column<CallerItem>[] = [
    {
      header: "Member",
      kind: "narrow",
      cell: (caller) => (
        <div className="w-64">
          <MemberName {...caller} />
        </div>
      ),
    },
    { header: "Access, and why", kind: "prose", cell: (caller) => <Views caller={caller} tool={tool} /> },
  ];
  const nobody = (
    <EmptyState icon={Users} title="Nobody can call this tool">
      It is denied, hidden or unlisted for everybody who has a working key.
    </EmptyState>
  );
  return (
    <DataTable
      stacks
      label="Callers"
      columns={columns}
      rows={rows}
      rowKey={({ member }) => member}
      empty={search ? <NoMatches noun="member" /> : nobody}
    />
  );
}

function PastCalls({ tool }: { tool: ToolRef }): ReactNode {
  const { tenant } = useViewer();
  return (
    <LinkButton
      variant="ghost"
      icon={ScrollText}
      className="sm:ml-auto"
      href={tenantPath(tenant, "audit", { tool: qualifiedName(tool) })}
    >
      Past calls
    </LinkButton>
  );
}

/** Everybody who can call one tool, at once or after an approval. */
export function Callers(): ReactNode {
  const [name, setName] = useQueryState("tool");
  return (
    <div className="space-y-3">
      <Toolbar>
        <Picker
          label="Tool"
          icon={Wrench}
          placeholder="Choose a tool"
          value={name}
          useChoices={useToolChoices}
          onChoose={(chosen) => void setName(chosen)}
        />
        {name && <TextFilter wide parameter="search" label="Member or group" />}
        {name && <PastCalls key={name} tool={toolRefOf(name)} />}
      </Toolbar>
      {name ? (
        <CallersOf key={name} tool={toolRefOf(name)} />
      ) : (
        <Card>
          <EmptyState icon={Wrench} title="Choose a tool">
            You will see everybody who can call it, in any thread, and the rule that lets them.
          </EmptyState>
        </Card>
      )}
    </div>
  );
}
