import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { HiddenTool, ViewDocument, ViewTool } from "@/lib/entry/api/contract/views";
import { ProviderFilter } from "../../providers/manage/provider-filter";
import { PermissionBadge } from "../../providers/policy/permission";
import { useViewer } from "../../shell/viewer";
import { Badge } from "../../ui/badge";
import { Button } from "../../ui/button";
import { DataTable, RowButton, type Column } from "../../ui/data-table";
import { DialogButton } from "../../ui/dialog";
import { EmptyState, NoMatches } from "../../ui/empty-state";
import { TextFilter } from "../../ui/filters";
import { Inline, Section } from "../../ui/page";
import { useLocalRows, useSortedRows } from "../../ui/paging";
import { Mono, Muted } from "../../ui/text";
import { count, inWords } from "../../ui/words";
import { HintBadges } from "./hints";
import { useMatching } from "./matching";
import { MissingToolDialog } from "./missing-tool";
import { useOpenTool } from "./open-tool";
import { qualifiedName, type ToolRef } from "./qualified-name";
import { TokenCost } from "./token-cost";

const PANEL_WORDS = { why: "Why?", try: "Try" };

function PanelButton({ tool, panel }: { tool: ToolRef; panel: keyof typeof PANEL_WORDS }): ReactNode {
  const { open } = useOpenTool();
  const words = PANEL_WORDS[panel];
  return (
    <Button
      variant="ghost"
      size="small"
      aria-haspopup="dialog"
      aria-label={`${words} ${qualifiedName(tool)}`}
      onClick={() => open(tool, panel)}
    >
      {words}
    </Button>
  );
}

const HIDDEN_COLUMNS: Column<HiddenTool>[] = [
  {
    header: "Tool",
    kind: "prose",
    cell: ({ upstreamName, provider, detail }) => (
      <>
        <Mono>{upstreamName}</Mono> <Muted>of {provider}</Muted>
        <p className="text-xs wrap-anywhere text-muted">{detail}</p>
      </>
    ),
  },
  {
    header: "Reason",
    kind: "narrow",
    cell: ({ reason }) => <Badge tone={reason === "denied" ? "bad" : "neutral"}>{inWords(reason)}</Badge>,
  },
  { header: "Actions", kind: "actions", cell: (tool) => <PanelButton tool={tool} panel="why" /> },
];

const TOOL_ORDERS: Record<string, (tool: ViewTool) => string | number> = {
  name: ({ name }) => name,
  permission: ({ permission, approver, conditions }) =>
    conditions.length > 0 ? "depends" : `${permission} ${approver}`,
  tokens: ({ estimatedTokens }) => estimatedTokens,
};

export function ListedTools({ view }: { view: ViewDocument }): ReactNode {
  const [matching, filter] = useMatching(view.tools, (tool) =>
    [tool.name, tool.upstreamName, tool.title, tool.description].join(" "),
  );
  const rows = useSortedRows(matching, TOOL_ORDERS, filter);
  const { open } = useOpenTool();
  const { email, mayChange } = useViewer();
  const isOwn = view.scope.member === email && mayChange;

  const columns: Column<ViewTool>[] = [
    {
      header: "Tool",
      kind: "prose",
      sort: "name",
      cell: (tool) => (
        <>
          <Inline>
            <RowButton onClick={() => open(tool)}>
              <Mono>{tool.name}</Mono>
            </RowButton>
            <HintBadges hints={{ readOnly: tool.hints.readOnly, destructive: tool.hints.destructive }} />
            {tool.source === "published" && <Badge>published</Badge>}
            {tool.shaped && <Badge>shaped</Badge>}
            {tool.appOnly && <Badge>widgets only</Badge>}
            {tool.repairs.length > 0 && <Badge>repaired</Badge>}
          </Inline>
          <p className="line-clamp-1 text-xs wrap-anywhere text-muted">{tool.description}</p>
        </>
      ),
    },
    {
      header: "Permission",
      sort: "permission",
      kind: "narrow",
      cell: (tool) => <PermissionBadge {...tool} />,
    },
    {
      header: "Cost",
      sort: "-tokens",
      kind: "narrow",
      cell: ({ estimatedTokens }) => (
        <p className="text-xs text-muted">
          <TokenCost tokens={estimatedTokens} />
        </p>
      ),
    },
    {
      header: "Actions",
      kind: "actions",
      cell: (tool) => (
        <>
          {isOwn && <PanelButton tool={tool} panel="try" />}
          <PanelButton tool={tool} panel="why" />
        </>
      ),
    },
  ];
  const actions = (
    <>
      {view.providers.length > 0 && (
        <DialogButton
          variant="ghost"
          dialog={(close) => <MissingToolDialog view={view} onAsk={open} onClose={close} />}
        >
          Missing a tool?
        </DialogButton>
      )}
      {view.tools.length > 0 && <TextFilter parameter="search" label="Search tools" narrow />}
      {view.tools.length > 0 && <ProviderFilter />}
    </>
  );
  const none =
    view.hidden.length > 0 ? (
      <EmptyState icon={Wrench} title="Every tool is hidden">
        Hidden tools, below, gives the reason for each.
      </EmptyState>
    ) : (
      <EmptyState icon={Wrench} title="No tools yet">
        They appear here as soon as a provider lists some.
      </EmptyState>
    );

  return (
    <Section title={count(view.tools.length, "tool")} actions={actions}>
      <DataTable
        stacks
        label="Tools"
        columns={columns}
        rows={rows}
        rowKey={({ name }) => name}
        empty={view.tools.length > 0 ? <NoMatches noun="tool" /> : none}
      />
    </Section>
  );
}

export function HiddenTools({ hidden }: { hidden: readonly HiddenTool[] }): ReactNode {
  // Invalid tools can share a name, so their place in the list tells them apart.
  const numbered = hidden.map((tool, place) => ({ ...tool, place }));
  const rows = useLocalRows(...useMatching(numbered, qualifiedName));
  if (rows.total === 0) return null;
  return (
    <Section title="Hidden tools" description="Clients cannot list or call these.">
      <DataTable
        stacks
        label="Hidden tools"
        columns={HIDDEN_COLUMNS}
        rows={rows}
        rowKey={({ place }) => String(place)}
        empty={null}
      />
    </Section>
  );
}
