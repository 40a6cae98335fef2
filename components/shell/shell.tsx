"use client";

import clsx from "clsx";
import { Menu, X } from "lucide-react";
import { useParams, usePathname } from "next/navigation";
import { useEffect, useState, type ReactNode } from "react";
import type { SignedInAccount } from "@/lib/core/base/dashboard-bridge";
import { useRead } from "../api/hooks";
import { SELDOM } from "../api/polling";
import { OwnSignInDue } from "../identity/account/sign-in-due";
import { KeptImportResults } from "../providers/import/kept-result";
import { WaitingCount } from "../tools/approvals/waiting";
import { Button } from "../ui/button";
import { CommandMenu } from "./command-menu";
import { MainNavigation } from "./main-navigation";
import { AccountMenu, TenantMenu } from "./menus";
import { destinationsOf } from "./navigation";
import { AccountContext, useAccount, viewerIn } from "./viewer";

function focusSearch(event: KeyboardEvent): void {
  if (event.key !== "/" || event.metaKey || event.ctrlKey) return;
  if (event.target instanceof Element && event.target.closest("input, textarea, select, [role=dialog]"))
    return;
  const field = document.querySelector<HTMLElement>("main input[type=search]");
  if (!field) return;
  event.preventDefault();
  field.focus();
}

/** The slash key leads to the page's first search field. */
function useSearchKey(): void {
  useEffect(() => {
    addEventListener("keydown", focusSearch);
    return () => removeEventListener("keydown", focusSearch);
  }, []);
}

/** Pages outside any tenant keep the navigation of the one that was open last. */
function useLastTenant(account: SignedInAccount): string | undefined {
  const { tenant } = useParams<{ tenant?: string }>();
  const [last, setLast] = useState(tenant);
  if (tenant !== undefined && tenant !== last) setLast(tenant);
  return tenant ?? last ?? account.tenants[0]?.slug;
}

function Sidebar(): ReactNode {
  const account = useAccount();
  const viewer = viewerIn(account, useLastTenant(account));
  const destinations = destinationsOf(account, viewer);

  // On a narrow screen the menu folds away, and does so again when a link is followed.
  const path = usePathname();
  const [unfoldedAt, setUnfoldedAt] = useState<string>();
  if (unfoldedAt !== undefined && unfoldedAt !== path) setUnfoldedAt(undefined);
  const unfolded = unfoldedAt === path;

  return (
    <aside className="flex shrink-0 flex-col gap-2 p-2 max-md:border-b md:sticky md:top-0 md:h-dvh md:w-56 md:px-2.5">
      <div className="flex items-center gap-2">
        <TenantMenu viewer={viewer} />
        <Button
          variant="ghost"
          icon={unfolded ? X : Menu}
          aria-expanded={unfolded}
          className="md:hidden"
          onClick={() => setUnfoldedAt(unfolded ? undefined : path)}
        >
          Menu
          {viewer && !unfolded && (
            <span aria-hidden className="empty:hidden">
              <WaitingCount tenant={viewer.tenant} />
            </span>
          )}
        </Button>
      </div>
      <div className={clsx("flex min-h-0 flex-1 flex-col gap-2.5", !unfolded && "max-md:hidden")}>
        <CommandMenu destinations={destinations} viewer={viewer} />
        <MainNavigation destinations={destinations} />
        <AccountMenu />
      </div>
    </aside>
  );
}

export function Shell({
  initialAccount,
  hasSso,
  children,
}: {
  initialAccount: SignedInAccount;
  hasSso: boolean;
  children: ReactNode;
}): ReactNode {
  // Polled, so that a new role, a removal or an ended session shows without a reload.
  const account = useRead("getAccount", {}, SELDOM).data ?? initialAccount;
  useSearchKey();
  return (
    <AccountContext value={account}>
      <a
        href="#content"
        className="fixed top-2 left-2 z-50 rounded-md border bg-surface px-3 py-2 font-medium shadow-lg not-focus:sr-only"
      >
        Skip to content
      </a>
      <div className="flex min-h-dvh max-md:flex-col">
        <Sidebar />
        <main
          id="content"
          tabIndex={-1}
          className="min-w-0 flex-1 bg-surface outline-none md:my-2 md:mr-2 md:rounded-xl md:border md:shadow-xs"
        >
          {hasSso && <OwnSignInDue />}
          <KeptImportResults key={account.email}>{children}</KeptImportResults>
        </main>
      </div>
    </AccountContext>
  );
}
