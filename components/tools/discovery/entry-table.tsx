import type { ReactNode } from "react";
import type { ApiOutput } from "@/lib/entry/api/client";
import type { OverlayItem } from "@/lib/entry/api/contract/overlays";
import { memberPath, providerPath } from "../../shell/paths";
import { useViewer, type Viewer } from "../../shell/viewer";
import { DataTable, type Column } from "../../ui/data-table";
import { NoMatches } from "../../ui/empty-state";
import { Toolbar } from "../../ui/page";
import { describeTotal, type Rows } from "../../ui/paging";
import { useSelection } from "../../ui/selection";
import { Muted, OptionalId, TextLink } from "../../ui/text";
import { count } from "../../ui/words";
import { EntryFilterControls } from "./entry-filter";
import { EvictButton, RefreshButton, type Selection } from "./repair";

const NAMES_SHOWN = 3;

/** What an overlay and a failure have in common. */
type Entry = Pick<OverlayItem, "id" | "member" | "provider" | "thread">;

function nameOf({ member, provider, thread }: Entry): string {
  return `${provider} for ${member ?? "everyone"}${thread === null ? "" : ` in ${thread}`}`;
}

function mayEvict({ isAdmin }: Viewer, { member }: Entry): boolean {
  return isAdmin || member !== null;
}

function membersOf(entries: readonly Entry[]): string {
  const members = [...new Set(entries.map(({ member }) => member))];
  if (members.includes(null)) return "every member";
  const others = members.length - NAMES_SHOWN;
  const named = members.slice(0, NAMES_SHOWN).join(", ");
  return others > 0 ? `${named} and ${count(others, "other member")}` : named;
}

interface Props<Row> {
  readonly label: string;
  readonly noun: "overlay" | "failure";
  readonly rows: Rows<Row> & {
    readonly answer: Pick<ApiOutput<"listOverlays">, "evictable" | "newestId"> | undefined;
  };
  /** The filter that gave these rows. */
  readonly filter: Selection;
  readonly moreFilters?: ReactNode;
  readonly columns: readonly Column<Row>[];
  readonly empty: ReactNode;
}

function isSet(filter: Selection): boolean {
  return Object.values(filter).some(Boolean);
}

function scopeColumns({ tenant, readsAll }: Viewer, noun: Props<Entry>["noun"]): (Column<Entry> | false)[] {
  return [
    readsAll && {
      header: "Member",
      sort: "member",
      cell: ({ member, thread }) =>
        member === null ? (
          <Muted>everyone</Muted>
        ) : (
          <TextLink href={memberPath(tenant, member, { thread })}>{member}</TextLink>
        ),
    },
    {
      header: "Provider",
      sort: noun === "failure" ? "provider" : undefined,
      cell: ({ provider }) =>
        readsAll ? <TextLink href={providerPath(tenant, provider)}>{provider}</TextLink> : provider,
    },
    { header: "Thread", sort: "thread", cell: ({ thread }) => <OptionalId id={thread} absent="no thread" /> },
  ];
}

function RowActions({ entry, noun }: { entry: Entry; noun: string }): ReactNode {
  const viewer = useViewer();
  const selection = { ids: [entry.id] };
  const button = { variant: "ghost", size: "icon", selection } as const;
  return (
    <>
      <RefreshButton {...button} aria-label={`Refresh ${nameOf(entry)}`} />
      {mayEvict(viewer, entry) && (
        <EvictButton
          {...button}
          aria-label={`Evict ${nameOf(entry)}`}
          what={`this ${noun}`}
          who={membersOf([entry])}
          isFailuresOnly={noun === "failure"}
        />
      )}
    </>
  );
}

interface BulkProps extends Pick<Props<Entry>, "noun" | "rows" | "filter"> {
  readonly selected: readonly Entry[];
}

/** Acts on the selection or, with none, on everything that the filter matches, on whichever page. */
function BulkActions(props: BulkProps): ReactNode {
  const { noun, rows, filter, selected } = props;
  if (!rows.total) return null;
  const selection = selected.length > 0 ? { ids: idsOf(selected) } : { ...filter, only: `${noun}s` as const };
  // Until the new filter has been answered, the count is still that of the last one.
  return (
    <div className="flex gap-2 sm:ml-auto">
      <RefreshButton selection={selection} disabled={rows.isOutdated}>
        Refresh {labelOf(props, selected.length || rows.total)}
      </RefreshButton>
      <BulkEvict {...props} />
    </div>
  );
}

function idsOf(entries: readonly Entry[]): string[] {
  return entries.map(({ id }) => id);
}

function labelOf({ noun, rows, filter, selected }: BulkProps, amount: number): string {
  if (amount < (selected.length || (rows.total ?? 0))) return `${amount.toLocaleString("en")} of your own`;
  if (selected.length > 0) return `${amount} selected`;
  if (isSet(filter)) return `${describeTotal(rows)} matching`;
  return amount === 1 ? count(1, noun) : `all ${describeTotal(rows)}`;
}

/** Reaches only what it counted, and so nothing that is stored while its dialog is open. */
function BulkEvict(props: BulkProps): ReactNode {
  const viewer = useViewer();
  const { noun, rows, filter, selected } = props;
  const { items = [], total, isTotalCapped, isOutdated, answer } = rows;
  const isOnPage = selected.length > 0 || items.length === total;
  const entries = (selected.length > 0 ? selected : items).filter((entry) => mayEvict(viewer, entry));
  const amount = isOnPage ? entries.length : (answer?.evictable ?? 0);
  if (amount === 0) return null;

  const others = isSet(filter) ? "every member who has a matching one, on any page" : "every member";
  const members = isOnPage ? membersOf(entries) : (filter.member ?? others);
  const ofFilter = { ...filter, only: `${noun}s` as const, upTo: answer?.newestId ?? undefined };
  return (
    <EvictButton
      selection={isOnPage ? { ids: idsOf(entries) } : ofFilter}
      disabled={isOutdated}
      what={`${isTotalCapped && !isOnPage ? "more than " : ""}${count(amount, noun)}`}
      who={viewer.isAdmin ? members : "only you"}
      isFailuresOnly={noun === "failure"}
    >
      Evict {labelOf(props, amount)}
    </EvictButton>
  );
}

/** Overlays or failures, with their filters and with refresh and evict for a row, a selection or the filter. */
export function EntryTable<Row extends Entry>({
  label,
  noun,
  rows,
  filter,
  moreFilters,
  columns,
  empty,
}: Props<Row>): ReactNode {
  const viewer = useViewer();
  const { selected, column: checkboxes } = useSelection(rows.items ?? [], nameOf);
  const actions: Column<Row> = {
    header: "Actions",
    kind: "actions",
    cell: (entry) => <RowActions entry={entry} noun={noun} />,
  };
  return (
    <div className="space-y-3">
      <Toolbar>
        <EntryFilterControls noun={noun}>{moreFilters}</EntryFilterControls>
        {viewer.mayChange && <BulkActions noun={noun} rows={rows} filter={filter} selected={selected} />}
      </Toolbar>
      <DataTable
        stacks
        label={label}
        rows={rows}
        rowKey={({ id }) => id}
        columns={[
          viewer.mayChange && checkboxes,
          ...scopeColumns(viewer, noun),
          ...columns,
          viewer.mayChange && actions,
        ]}
        empty={isSet(filter) ? <NoMatches noun={noun} /> : empty}
      />
    </div>
  );
}
