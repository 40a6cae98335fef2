"use client";

import { QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { useSelectedLayoutSegment } from "next/navigation";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { useState, type ReactNode } from "react";
import { ApiError } from "../api/client";
import { recheckRoleAfter } from "../api/hooks";
import { POLL_MILLISECONDS } from "../api/polling";
import { ToastProvider } from "../ui/toast";

function isWorthRetrying(failures: number, error: Error): boolean {
  const isRefusal = error instanceof ApiError && error.problem.status < 500;
  return !isRefusal && failures < 1;
}

function createQueryClient(): QueryClient {
  const queryClient: QueryClient = new QueryClient({
    queryCache: new QueryCache({
      onError: (error, { state }) => recheckRoleAfter(error, queryClient, state.data !== undefined),
    }),
    defaultOptions: {
      // The browser's idea of being offline says nothing about a server on the same machine.
      queries: { refetchInterval: POLL_MILLISECONDS, retry: isWorthRetrying, networkMode: "always" },
      mutations: { networkMode: "always" },
    },
  });
  return queryClient;
}

function Providers({ children }: { children: ReactNode }): ReactNode {
  const [queryClient] = useState(createQueryClient);
  return (
    <QueryClientProvider client={queryClient}>
      <NuqsAdapter>
        <ToastProvider>{children}</ToastProvider>
      </NuqsAdapter>
    </QueryClientProvider>
  );
}

/** What was read or announced for an account does not outlive the signed-in pages. */
export function AppContext({ children }: { children: ReactNode }): ReactNode {
  return <Providers key={useSelectedLayoutSegment()}>{children}</Providers>;
}
