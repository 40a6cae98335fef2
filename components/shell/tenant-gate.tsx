"use client";

import { CirclePause } from "lucide-react";
import { useSelectedLayoutSegment } from "next/navigation";
import type { ReactNode } from "react";
import { ApiError, hasStatus } from "../api/client";
import { useRead } from "../api/hooks";
import { usuallyIf } from "../api/polling";
import { LinkButton } from "../ui/button";
import { EmptyState } from "../ui/empty-state";
import { Card, Page } from "../ui/page";
import { NoAccess } from "./no-access";
import { TENANT_PAGES } from "./tenant-pages";
import { useAccount, ViewerContext, viewerIn } from "./viewer";

function Suspended({ name, message }: { name: string; message: string | undefined }): ReactNode {
  const { operator } = useAccount();
  return (
    <Page title="Suspended">
      <Card>
        <EmptyState
          icon={CirclePause}
          title={`${name} is suspended`}
          action={operator && <LinkButton href="/operator?status=suspended">Manage tenants</LinkButton>}
        >
          <span className="block wrap-anywhere">{message}</span>
          <span className="mt-2 block">Nothing has been deleted, and this page comes back by itself.</span>
        </EmptyState>
      </Card>
    </Page>
  );
}

/** Shows a tenant's pages only to those of its members whose role may read them. */
export function TenantGate({ tenant, children }: { tenant: string; children: ReactNode }): ReactNode {
  const account = useAccount();
  const viewer = viewerIn(account, tenant);
  const isSuspended = account.tenants.some(({ slug, suspended }) => slug === tenant && suspended);
  // The account tells of a suspension or a removal first, and this adds the reason.
  const { error } = useRead(
    "getTenant",
    { tenant },
    {
      enabled: viewer !== undefined,
      refetchInterval: ({ state }) => usuallyIf(isSuspended || state.error !== null),
    },
  );
  const segment = useSelectedLayoutSegment();

  if (!viewer || hasStatus(error, 404)) {
    return (
      <NoAccess reason="You are no longer a member of this tenant">
        One of its admins can invite you, or enable you again if you were disabled. If you never were a
        member, check the address.
      </NoAccess>
    );
  }
  const refusal = error instanceof ApiError && error.problem.code === "suspended" ? error.message : undefined;
  if (refusal ?? isSuspended) {
    return <Suspended name={viewer.tenantName} message={refusal} />;
  }
  const page = TENANT_PAGES.find((candidate) => candidate.segment === segment);
  if (page && !page.roles.includes(viewer.role)) {
    return (
      <NoAccess reason={`Your role cannot open ${page.label}`}>
        Your role in {viewer.tenantName} is {viewer.role}. An admin can change it.
      </NoAccess>
    );
  }
  return <ViewerContext value={viewer}>{children}</ViewerContext>;
}
