import { keepPreviousData, useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import { useEffect } from "react";
import type { ApiInput, ApiOutput } from "@/lib/entry/api/client";
import type { OperationId } from "@/lib/entry/api/contract";
import { routes } from "@/lib/entry/api/contract/routes";
import { PAGE_SIZE, usePageStack, type Rows } from "../ui/paging";
import { useSorting } from "../ui/sorting";
import { api } from "./client";

const LARGEST_PAGE = 1000;

interface Page<Item> {
  readonly items: Item[];
  readonly nextCursor: string | null;
  readonly total?: number;
  readonly isTotalCapped?: boolean;
}

type ListId = { [Id in OperationId]: ApiOutput<Id> extends Page<unknown> ? Id : never }[OperationId];
type ItemOf<Id extends ListId> = ApiOutput<Id> extends Page<infer Item> ? Item : never;

async function readPage<Id extends ListId>(
  id: Id,
  input: ApiInput<Id>,
  paging: { limit: number; cursor: string | undefined },
): Promise<Page<ItemOf<Id>>> {
  const { query } = input as { query?: object };
  return (await api(id, { ...input, query: { ...query, ...paging } })) as Page<ItemOf<Id>>;
}

/**
 * A list for a DataTable, one page at a time. A new input starts again at the first page.
 * Where the operation takes `sort`, the order lives in the URL; a second list on a page names its own parameter.
 */
export function usePagedList<Id extends ListId>(
  id: Id,
  given: ApiInput<Id>,
  sortParameter = "sort",
): Rows<ItemOf<Id>> & { readonly answer: ApiOutput<Id> | undefined } {
  const { sorts } = routes[id];
  const { query } = given as { query?: { sort?: string } };
  const usual = query?.sort ?? sorts?.usual ?? "";
  const sorting = useSorting(usual, (sort) => sorts?.all.includes(sort) === true, sortParameter);
  const input = sorts ? { ...given, query: { ...query, sort: sorting.current } } : given;

  const pages = usePageStack<string>(JSON.stringify(input));
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: [id, input, { cursor: pages.position }],
    queryFn: () => readPage(id, input, { limit: PAGE_SIZE, cursor: pages.position }),
    placeholderData: keepPreviousData,
  });
  const nextCursor = isPlaceholderData ? undefined : data?.nextCursor;
  // A search that bounds its work can return no rows and still have more to look through.
  const resumeAt = data?.items.length === 0 ? nextCursor : undefined;
  useEffect(() => {
    if (resumeAt) pages.skip(resumeAt);
  });
  return {
    answer: data as ApiOutput<Id> | undefined,
    items: data?.items,
    total: data?.total,
    isTotalCapped: data?.isTotalCapped,
    error,
    page: pages.page,
    offset: pages.offset,
    sorting: sorts && sorting,
    isOutdated: isPlaceholderData || Boolean(resumeAt),
    previous: pages.back,
    next: nextCursor ? () => pages.advance(nextCursor, data?.items.length) : undefined,
  };
}

export async function readWholeList<Id extends ListId>(id: Id, input: ApiInput<Id>): Promise<ItemOf<Id>[]> {
  const items: ItemOf<Id>[] = [];
  let cursor: string | undefined;
  do {
    const page = await readPage(id, input, { limit: LARGEST_PAGE, cursor });
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items;
}

/** Every item of a list that is short by nature, such as a tenant's providers. */
export function useWholeList<Id extends ListId>(
  id: Id,
  input: ApiInput<Id>,
  options: Pick<UseQueryOptions<ItemOf<Id>[]>, "refetchInterval"> = {},
): UseQueryResult<ItemOf<Id>[]> {
  return useQuery({ queryKey: [id, input, "whole"], queryFn: () => readWholeList(id, input), ...options });
}
