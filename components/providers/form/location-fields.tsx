import { useState, type ReactNode } from "react";
import type { ProviderItem } from "@/lib/entry/api/contract/providers";
import { useAccount } from "../../shell/viewer";
import { CheckboxField, FieldRow, SelectField, TextAreaField, TextField } from "../../ui/fields";
import { Notice } from "../../ui/notice";
import { RowList } from "../../ui/row-list";
import { AddressFinding } from "./address-finding";
import { OpenApiFields } from "./openapi-fields";
import { usePrefill } from "./prefill";
import type { AddressTest } from "./use-address-test";

interface Props {
  readonly provider: ProviderItem | undefined;
}

interface Sharing {
  readonly onShare: (isShared: boolean) => void;
}

const KINDS = [
  { value: "address", label: "An MCP server at an address" },
  { value: "openapi", label: "An OpenAPI service" },
  { value: "program", label: "An MCP server that runs here as a program (stdio)" },
] as const;

type Kind = (typeof KINDS)[number]["value"];

const ENDPOINT = {
  label: "Address",
  placeholder: "https://tracker.example/mcp",
  hint: "The server's MCP endpoint, over Streamable HTTP or HTTP+SSE.",
};

const BASE_ADDRESS = {
  label: "Base address",
  placeholder: "https://billing.example/v1",
  hint: "Calls and keys go here, whatever the document says. Check a suggested one.",
};

export function kindOf(provider: ProviderItem | undefined): Kind {
  if (provider?.command) return "program";
  return provider?.openapi ? "openapi" : "address";
}

/** The question before a save counts what is lost. This is the one loss that the form itself can avoid. */
function SharedKeyAgain({ provider, lead }: Props & { lead: string }): ReactNode {
  if (provider?.authType !== "shared") return null;
  return <Notice>{lead} give the shared key again below.</Notice>;
}

function AddressField({
  provider,
  isOpenApi,
  test,
}: Props & { isOpenApi: boolean; test: AddressTest }): ReactNode {
  const prefill = usePrefill();
  const [url, setUrl] = useState(provider?.url ?? prefill.url ?? "");

  function type(typed: string): void {
    setUrl(typed);
    test.forget();
  }

  function takeAndTest(chosen: string): void {
    type(chosen);
    void test.ensure(chosen);
  }

  // Not while typing, which would send requests to every host that the name passes through.
  function testIfNew(): void {
    if (!isOpenApi && url.trim() !== "" && url !== provider?.url) void test.ensure(url.trim());
  }

  return (
    <>
      {isOpenApi && (
        <OpenApiFields
          saved={provider?.openapi ?? null}
          url={url}
          onSuggest={(suggested, ifEmpty) => setUrl((typed) => (ifEmpty && typed !== "" ? typed : suggested))}
        />
      )}
      <TextField
        name="url"
        type="url"
        {...(isOpenApi ? BASE_ADDRESS : ENDPOINT)}
        value={url}
        onChange={(event) => type(event.target.value)}
        onBlur={testIfNew}
      />
      {!isOpenApi && <AddressFinding test={test} onUse={takeAndTest} />}
      {URL.canParse(url) && new URL(url).origin !== provider?.origin && (
        <SharedKeyAgain provider={provider} lead="A stored key is never sent to a new origin, so" />
      )}
    </>
  );
}

function ProgramFields({ provider, onShare }: Props & Sharing): ReactNode {
  const asCode = { className: "font-mono text-xs", spellCheck: false, autoCapitalize: "off" };
  const prefill = usePrefill();
  const initial = provider ?? prefill;
  return (
    <>
      <TextField
        name="command"
        label="Command"
        placeholder="npx"
        hint="It runs without a shell, as the server's own user."
        defaultValue={initial.command ?? ""}
        {...asCode}
      />
      <TextAreaField
        name="args"
        label="Arguments"
        rows={Math.max(3, initial.args?.length ?? 0)}
        hint="One on each line, without quotes. Here and in the next two fields, a path such as /srv/notes/{member} gives each member a folder of their own."
        defaultValue={initial.args?.join("\n")}
        {...asCode}
      />
      <TextField
        name="cwd"
        label="Working folder"
        placeholder="The server's own"
        defaultValue={provider?.cwd ?? ""}
        {...asCode}
      />
      <RowList
        name="env"
        label="Environment"
        noun="variable"
        hint="Not kept secret. Beside these and its credential, it gets only PATH, HOME, the places of its temp folder and caches, and the server's proxy and private authorities."
        initial={Object.entries(initial.env ?? {})}
      >
        {(path, variable) => (
          <FieldRow>
            <TextField name={`${path}.name`} label="Variable" defaultValue={variable?.[0]} {...asCode} />
            <TextAreaField
              name={`${path}.value`}
              label="Value"
              rows={1}
              defaultValue={variable?.[1]}
              {...asCode}
            />
          </FieldRow>
        )}
      </RowList>
      <SharedKeyAgain
        provider={provider}
        lead="A stored key is never given to another program. If you change any of these four,"
      />
      <CheckboxField
        name="sandbox"
        label="Run it in a sandbox"
        hint="It then cannot reach Toolscope's data, and writes only to its own temp and cache folders and those named above. Without one, its tools can read every member's keys."
        defaultChecked={provider?.sandbox ?? true}
      />
      <CheckboxField
        name="shared"
        label="Run one process for all members"
        hint="It saves memory, but whatever the program remembers is then common to all. It cannot take members' own keys, and only operators see its logs."
        defaultChecked={provider?.shared}
        onChange={(event) => onShare(event.target.checked)}
      />
    </>
  );
}

/** Only operators are offered a program. */
export function LocationFields({
  provider,
  kind,
  test,
  onChoose,
  onShare,
}: Props & Sharing & { kind: Kind; test: AddressTest; onChoose: (kind: Kind) => void }): ReactNode {
  const { operator } = useAccount();
  return (
    <>
      <SelectField
        name="kind"
        label="Kind"
        options={KINDS.filter(({ value }) => operator || value !== "program")}
        value={kind}
        onChange={(event) => {
          test.forget();
          onShare(provider?.shared ?? false);
          onChoose(event.target.value as Kind);
        }}
      />
      {kind === "program" ? (
        <ProgramFields provider={provider} onShare={onShare} />
      ) : (
        <AddressField provider={provider} isOpenApi={kind === "openapi"} test={test} />
      )}
    </>
  );
}
