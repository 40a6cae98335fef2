import {
  useQuery,
  useQueryClient,
  type QueryClient,
  type QueryFilters,
  type UseQueryOptions,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useCallback } from "react";
import type { ApiClient, ApiInput, ApiOutput } from "@/lib/entry/api/client";
import type { OperationId } from "@/lib/entry/api/contract";
import { routes } from "@/lib/entry/api/contract/routes";
import { api, hasStatus } from "./client";

type ReadOptions<Output> = Pick<UseQueryOptions<Output>, "enabled" | "refetchInterval" | "placeholderData">;

/** Reads an operation, and keeps it current by polling. */
export function useRead<Id extends OperationId>(
  id: Id,
  input: ApiInput<Id>,
  options: ReadOptions<ApiOutput<Id>> = {},
): UseQueryResult<ApiOutput<Id>> {
  return useQuery({ queryKey: [id, input], queryFn: () => api(id, input), ...options });
}

/**
 * The page offered what was refused, so the role that it shows may be an old one. To a member who has just been
 * removed or disabled, what the page showed is not found.
 */
export function recheckRoleAfter(error: unknown, queryClient: QueryClient, wasShown = true): void {
  if (!hasStatus(error, 403) && !(wasShown && hasStatus(error, 404))) return;
  void queryClient.invalidateQueries({ queryKey: ["getAccount"] }, { cancelRefetch: false });
}

const FRAME_READS: readonly unknown[] = ["getAccount", "getTenant"] satisfies OperationId[];

/** A change below one of these leaves the account and the tenant's settings, which frame every page, as they are. */
const WITHIN_FRAME = [
  "approvals",
  "grants",
  "invitations",
  "members/{member}/",
  "overlays",
  "packs",
  "profiles",
  "projections",
  "providers",
  "server-requests",
  "webhook",
];

/** These only discover tools or forget them. One runs whenever My tools is opened. */
const DISCOVERY: readonly OperationId[] = ["runTurn", "refresh", "evict"];

/** What people have set or asked for, which no discovery changes. */
const APART_FROM_DISCOVERY: readonly unknown[] = [
  "getRecording",
  "listProfiles",
  "listServerRequests",
] satisfies OperationId[];

export function outdatedBy(id: OperationId): QueryFilters {
  const keepsFrame = WITHIN_FRAME.some((part) => routes[id].path.includes(`/tenants/{tenant}/${part}`));
  const kept = [...(keepsFrame ? FRAME_READS : []), ...(DISCOVERY.includes(id) ? APART_FROM_DISCOVERY : [])];
  return { predicate: ({ queryKey }) => !kept.includes(queryKey[0]) };
}

/** A client for changes: after each one, everything on the page that it can have changed is read again. */
export function useWrite(): ApiClient {
  const queryClient = useQueryClient();
  return useCallback<ApiClient>(
    async (id, input) => {
      const output = await api(id, input).catch((error: unknown) => {
        recheckRoleAfter(error, queryClient);
        throw error;
      });
      const outdated = outdatedBy(id);
      // A first read that is still under way would otherwise be kept, with what it saw before the change.
      await queryClient.cancelQueries(outdated);
      void queryClient.invalidateQueries(outdated);
      return output;
    },
    [queryClient],
  );
}
