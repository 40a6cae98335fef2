"use client";

import { useState, type ReactNode } from "react";
import { useViewer } from "../../shell/viewer";
import { Card, Page, Section } from "../../ui/page";
import { NewToken } from "../tokens/new-token";
import { TokenForm, type MintedToken } from "../tokens/token-form";
import { TokensTable } from "../tokens/tokens-table";
import { AddressSetup } from "./address-setup";
import { ClientsTable } from "./clients-table";

export function ClientPage(): ReactNode {
  const { mayChange } = useViewer();
  const [minted, setMinted] = useState<MintedToken>();
  return (
    <Page
      title="Set up a client"
      description={
        mayChange
          ? "Bring your tools to Claude Code, Claude Desktop, Cursor, VS Code, Codex, Gemini CLI, opencode or any other MCP client."
          : "Make a token for scripts that read the API."
      }
    >
      {mayChange && <AddressSetup />}
      <Section
        title={minted ? `Use the token ${minted.name}` : "Create a token"}
        description="For scripts, and for clients that cannot open a browser."
      >
        <Card className="p-4">
          {minted ? (
            <NewToken token={minted} onDone={() => setMinted(undefined)} />
          ) : (
            <TokenForm onMinted={setMinted} />
          )}
        </Card>
      </Section>
      {mayChange && (
        <Section title="My connected clients">
          <ClientsTable member="me" />
        </Section>
      )}
      <Section title="My tokens">
        <TokensTable member="me" />
      </Section>
    </Page>
  );
}
