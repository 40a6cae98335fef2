import type { ReactNode } from "react";
import { secretFieldsOf } from "@/lib/core/schemas/provider";
import type { ProviderItem } from "@/lib/entry/api/contract/providers";
import { useRead } from "../../api/hooks";
import { useViewer } from "../../shell/viewer";
import { Badge } from "../../ui/badge";
import { CopyableId } from "../../ui/copy";
import { Fact, Facts } from "../../ui/facts";
import { Inline } from "../../ui/page";
import { Mono, Muted } from "../../ui/text";
import { count } from "../../ui/words";
import { AUTH_WORDS, Dialect } from "./labels";

/** The headers that it is sent, or the variables that its process gets. */
function givenLinesOf({ auth, headers, env, command }: ProviderItem): string[] {
  const secrets = secretFieldsOf(auth).map(
    (field) =>
      [field.header ?? field.env ?? `?${field.query ?? ""}`, `${field.prefix ?? ""}‹${field.name}›`] as const,
  );
  const pairs = [...secrets, ...Object.entries({ ...headers, ...env })];
  return pairs.map((pair) => pair.join(command === null && !pair[0].startsWith("?") ? ": " : "="));
}

function quoted(word: string): string {
  return /^[^\s"'\\]+$/.test(word) ? word : JSON.stringify(word);
}

function toldOfCaller({ authType, forwardScope }: ProviderItem): string {
  if (authType === "signed-identity") return "Yes: member, groups and thread";
  if (forwardScope) return "Yes: member and thread";
  return authType === "token-exchange" ? "Yes: by the member's token" : "No";
}

/** The tenant's setting holds whatever the provider's says. */
function RecordedFact({ provider }: { provider: ProviderItem }): ReactNode {
  const { data } = useRead("getRecording", { tenant: useViewer().tenant });
  if (!data) return null;
  const own = provider.recordPayloads ? "Yes: arguments and results" : "No";
  return <Fact name="Records payloads">{data.all ? "Yes, as the whole tenant does" : own}</Fact>;
}

export function ProviderFacts({ provider }: { provider: ProviderItem }): ReactNode {
  const { authType, timeout, url, command, openapi } = provider;
  const givenLines = givenLinesOf(provider);
  return (
    <Facts>
      {url !== null && (
        <Fact name="Address">
          <CopyableId id={url} what="address" />
        </Fact>
      )}
      {command !== null && (
        <>
          <Fact name="Command">
            <Mono>{[command, ...provider.args].map(quoted).join(" ")}</Mono>
          </Fact>
          <Fact name="Working folder">
            {provider.cwd === null ? <Muted>the server's own</Muted> : <Mono>{provider.cwd}</Mono>}
          </Fact>
          <Fact name="Runs">{provider.shared ? "Once for all members" : "Once for each member"}</Fact>
          <Fact name="Sandbox">
            {provider.sandbox ? (
              "On: it cannot reach Toolscope's data, other processes, or registry logins that it was not given"
            ) : (
              <Inline>
                <Badge tone="bad">off</Badge>
                It has all the rights of the server's user
              </Inline>
            )}
          </Fact>
        </>
      )}
      {openapi === null ? (
        <Fact name="Protocol">
          <Dialect provider={provider.slug} />
          {provider.revision && <Muted> (set to {provider.revision})</Muted>}
        </Fact>
      ) : (
        <Fact name="OpenAPI document">
          {typeof openapi === "string" ? <CopyableId id={openapi} what="document address" /> : "Uploaded"}
        </Fact>
      )}
      <Fact name="Toolscope endpoint">
        <CopyableId id={provider.endpoint} what="endpoint" />
      </Fact>
      <Fact name="Authentication">
        <Inline>
          {AUTH_WORDS[authType].label}
          {authType === "shared" && !provider.hasSharedSecret && <Badge tone="bad">no key stored</Badge>}
          {authType === "client-credentials" && !provider.hasSharedSecret && (
            <Badge tone="bad">no secret stored</Badge>
          )}
        </Inline>
      </Fact>
      <Fact name={command === null ? "Sent with requests" : "Environment"}>
        {givenLines.length === 0 && <Muted>none</Muted>}
        {givenLines.map((line) => (
          <p key={line}>
            <Mono>{line}</Mono>
          </p>
        ))}
      </Fact>
      {provider.tls?.ca && <Fact name="Private authority">Trusted for this provider</Fact>}
      {provider.tls?.certificate && <Fact name="Client certificate">Stored, with its key</Fact>}
      {command === null && <Fact name="Told who is asking">{toldOfCaller(provider)}</Fact>}
      {openapi === null && <Fact name="Trusted">{provider.trusted ? "Yes" : "No"}</Fact>}
      <Fact name="Pinned">{provider.pinned ? "Yes: an admin accepts each definition" : "No"}</Fact>
      <Fact name="Masks secrets">{provider.mask.includes("secret") ? "Yes, in its answers" : "No"}</Fact>
      <RecordedFact provider={provider} />
      <Fact name="Limits">
        {count(provider.maxTools, "tool")},{" "}
        {timeout === null ? "the default timeout" : `a timeout of ${count(timeout, "second")}`}
      </Fact>
      <Fact name="Capabilities">{provider.capabilities.join(", ") || <Muted>none</Muted>}</Fact>
    </Facts>
  );
}
