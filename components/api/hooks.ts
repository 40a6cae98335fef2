import {
  useQuery,
  useQueryClient,
  type QueryClient,
  type UseQueryOptions,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useCallback } from "react";
import type { ApiClient, ApiInput, ApiOutput } from "@/lib/entry/api/client";
import type { OperationId } from "@/lib/entry/api/contract";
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

/** A client for changes: after each one, everything on the page is read again. */
export function useWrite(): ApiClient {
  const queryClient = useQueryClient();
  return useCallback<ApiClient>(
    async (id, input) => {
      const output = await api(id, input).catch((error: unknown) => {
        recheckRoleAfter(error, queryClient);
        throw error;
      });
      // A first read that is still under way would otherwise be kept, with what it saw before the change.
      await queryClient.cancelQueries();
      void queryClient.invalidateQueries();
      return output;
    },
    [queryClient],
  );
}
