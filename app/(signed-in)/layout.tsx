import type { ReactNode } from "react";
import { currentAccount } from "@/components/identity/auth/current-account";
import { SignInRedirect } from "@/components/identity/auth/sign-in-redirect";
import { signInWays } from "@/components/identity/auth/sign-in-ways";
import { Shell } from "@/components/shell/shell";

export default async function SignedInLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const account = await currentAccount();
  if (!account) return <SignInRedirect />;
  return (
    <Shell initialAccount={account} hasSso={signInWays().sso !== undefined}>
      {children}
    </Shell>
  );
}
