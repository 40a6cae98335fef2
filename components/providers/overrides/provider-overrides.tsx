import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import type { ShapedToolItem } from "@/lib/entry/api/contract/overrides";
import { useRead } from "../../api/hooks";
import { useViewer } from "../../shell/viewer";
import { Badge } from "../../ui/badge";
import { DataTable, RowButton, type Column } from "../../ui/data-table";
import { Dialog } from "../../ui/dialog";
import { Inline, Section } from "../../ui/page";
import { useLocalRows } from "../../ui/paging";
import { Mono } from "../../ui/text";
import { inWords } from "../../ui/words";
import { OverrideEditor } from "./override-editor";

function summaryOf({ override }: ShapedToolItem): string {
  const fixed = Object.keys(override?.arguments ?? {});
  const parts = [
    override?.name !== undefined && `named ${override.name}`,
    override?.description !== undefined && "new description",
    fixed.length > 0 && `fixes ${fixed.join(", ")}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function Flags({ flags }: ShapedToolItem): ReactNode {
  return (
    <Inline>
      {[...new Set(flags.map(({ kind }) => kind))].map((kind) => (
        <Badge key={kind} dot tone="warn">
          {inWords(kind)}
        </Badge>
      ))}
    </Inline>
  );
}

/** A provider's overrides, with those that need another look first. */
export function ProviderOverrides({ provider }: { provider: string }): ReactNode {
  const { tenant } = useViewer();
  const { data, error } = useRead("getOverrides", { tenant, provider });
  const [open, setOpen] = useQueryState("override");
  const rows = useLocalRows(data?.tools.toSorted((one, other) => other.flags.length - one.flags.length));
  const columns: Column<ShapedToolItem>[] = [
    {
      header: "Tool",
      cell: ({ upstreamName }) => (
        <RowButton onClick={() => void setOpen(upstreamName)}>
          <Mono>{upstreamName}</Mono>
        </RowButton>
      ),
    },
    { header: "Override", kind: "prose", cell: summaryOf },
    { header: "Flags", cell: (tool) => <Flags {...tool} /> },
  ];
  return (
    <Section
      title="Overrides"
      description="New names, descriptions and fixed arguments. They change no permission."
    >
      <DataTable
        stacks
        label="Overrides"
        columns={columns}
        rows={{ ...rows, error }}
        rowKey={({ upstreamName }) => upstreamName}
        empty={
          <p className="p-4 text-muted">
            None. An admin adds one by opening a tool in My tools and choosing Shape.
          </p>
        }
      />
      {open && (
        <Dialog place="side" title={open} onClose={() => void setOpen(null)}>
          <OverrideEditor provider={provider} upstreamName={open} />
        </Dialog>
      )}
    </Section>
  );
}
