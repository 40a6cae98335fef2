import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Loss, LossKind } from "@/lib/core/schemas/losses";
import type { ApiInput, ApiOutput } from "@/lib/entry/api/client";
import type { LossOperationId } from "@/lib/entry/api/contract/losses";
import { api } from "../../api/client";
import { ErrorNotice, Notice } from "../../ui/notice";
import { count } from "../../ui/words";

/** A noun, and what leads from it to the names. */
const WORDS: Record<LossKind, readonly [noun: string, link: string]> = {
  tools: ["tool", "no longer served to"],
  unaskedTools: ["tool", "held for approval from now on, for"],
  limitedTools: ["tool", "under other conditions, which may hold or deny more calls, for"],
  withheldDefinitions: ["definition", "withheld from everyone until an admin reviews"],
  unlistedProviders: [
    "provider",
    "with no tool list stored, whose tools will be withheld until an admin reviews them:",
  ],
  personas: ["persona", "losing a provider:"],
  tokens: ["token", "of"],
  clients: ["connected client", "of"],
  shortenedTokens: ["token", "that will expire sooner, of"],
  invitations: ["open invitation", "to"],
  connections: ["connection", "of"],
  sharedSecrets: ["stored secret", "of"],
  clientKeys: ["client certificate", "of"],
  grants: ["standing grant", "of"],
  approvals: ["waiting call", "of"],
  switches: ["tool setting", "of"],
  projections: ["saved projection", "of"],
  publishedCatalogs: ["published catalog", "of"],
  acceptedDefinitions: ["accepted definition", "of"],
};

function describe({ kind, count: amount, names, moreNames }: Loss): string {
  const [noun, link] = WORDS[kind];
  const more = moreNames > 0 ? ` and ${count(moreNames, "other")}` : "";
  return `${count(amount, noun)} ${link} ${names.join(", ")}${more}`;
}

export function LossList({ losses }: { losses: readonly Loss[] }): ReactNode {
  return (
    <Notice tone="warn">
      <p className="font-medium">What will be lost</p>
      <ul aria-label="What will be lost" className="list-disc space-y-0.5 pl-4">
        {losses.map((loss) => (
          <li key={loss.kind}>{describe(loss)}</li>
        ))}
      </ul>
    </Notice>
  );
}

export interface Change<Id extends LossOperationId> {
  readonly losses: Id;
  /** That of the change itself. */
  readonly input: ApiInput<Id>;
}

export async function countLosses<Id extends LossOperationId>(id: Id, input: ApiInput<Id>): Promise<Loss[]> {
  const counted: ApiOutput<LossOperationId> = await api(id, input);
  return counted.losses;
}

/** Counted once each time the question is asked, since the server rehearses the whole change for it. */
export function useLosses<Id extends LossOperationId>({ losses, input }: Change<Id>): UseQueryResult<Loss[]> {
  return useQuery({
    queryKey: [losses, input],
    queryFn: () => countLosses(losses, input),
    staleTime: "static",
    gcTime: 0,
    refetchInterval: false,
    retry: false,
  });
}

export function CountedLosses({ query: { data, error } }: { query: UseQueryResult<Loss[]> }): ReactNode {
  if (error) return <ErrorNotice error={error} />;
  if (!data) return <p className="text-muted">Counting what would be lost…</p>;
  return data.length > 0 && <LossList losses={data} />;
}

/** What a change would take away, for a page that shows more than that before it is confirmed. */
export function Losses<Id extends LossOperationId>(change: Change<Id>): ReactNode {
  return <CountedLosses query={useLosses(change)} />;
}
