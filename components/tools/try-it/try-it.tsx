import { useMemo, useState, type ReactNode } from "react";
import { indented } from "@/lib/core/json/canonical";
import type { RawJson } from "@/lib/core/json/raw";
import type { ViewTool } from "@/lib/entry/api/contract/views";
import { useWrite } from "../../api/hooks";
import { useViewer } from "../../shell/viewer";
import { reveal } from "../../ui/browser";
import { TextAreaField } from "../../ui/fields";
import { Form, FormFooter } from "../../ui/form";
import { FieldError } from "../../ui/form-values";
import { Notice } from "../../ui/notice";
import { Segmented } from "../../ui/segmented";
import { ArgumentFields } from "./argument-fields";
import { argumentsFrom, checkedArguments, checkRequired, textsFrom, type Texts } from "./arguments";
import { CallResult, type CallAnswer } from "./call-result";
import { schemaFields, type SchemaField } from "./schema-fields";

const EDITORS = [
  { value: "form", label: "Form" },
  { value: "json", label: "JSON" },
] as const;

type Entry =
  | { readonly editor: "form"; readonly texts: Texts }
  | { readonly editor: "json"; readonly json: string };

/** The same arguments in the other editor, or why they would not be the same. */
function switched(entry: Entry, fields: readonly SchemaField[]): Entry | string {
  try {
    if (entry.editor === "form")
      return { editor: "json", json: indented(argumentsFrom(fields, entry.texts)) };
    const texts = textsFrom(fields, checkedArguments("arguments", entry.json));
    return texts
      ? { editor: "form", texts }
      : "The form cannot hold all of these arguments, so they stay as JSON.";
  } catch (error) {
    if (!(error instanceof FieldError)) throw error;
    const field = fields.flatMap((outer) => [outer, ...outer.fields]).find(({ id }) => id === error.field);
    return `${field?.name ?? "The text"} ${error.message}. Mend that first, so that nothing is lost.`;
  }
}

interface Props {
  readonly tool: ViewTool;
  readonly inputSchema: RawJson;
  readonly thread: string | undefined;
}

export function TryIt({ tool, inputSchema: current, thread }: Props): ReactNode {
  const { tenant } = useViewer();
  const write = useWrite();
  // Kept, so that a changed definition cannot move what was typed to another argument.
  const [inputSchema] = useState(current);
  const fields = useMemo(() => schemaFields(inputSchema), [inputSchema]);
  const [entry, setEntry] = useState<Entry>(
    fields.length > 0 ? { editor: "form", texts: {} } : { editor: "json", json: "{}" },
  );
  const [obstacle, setObstacle] = useState<string>();
  const [answer, setAnswer] = useState<CallAnswer>();

  function change(changed: Entry | string): void {
    setObstacle(typeof changed === "string" ? changed : undefined);
    if (typeof changed !== "string") setEntry(changed);
  }

  async function run(): Promise<void> {
    setAnswer(undefined);
    if (entry.editor === "form") checkRequired(fields, entry.texts);
    const json =
      entry.editor === "form"
        ? argumentsFrom(fields, entry.texts)
        : checkedArguments("arguments", entry.json);
    setAnswer(
      await write("callTool", { tenant, member: "me", body: { name: tool.name, arguments: json, thread } }),
    );
  }

  return (
    <>
      <Form isReusable onSubmit={run}>
        <div className="flex items-center justify-between gap-4">
          <p className="text-muted">This is a real call, made as you and under the same policy.</p>
          {fields.length > 0 && (
            <Segmented
              label="Editor"
              options={EDITORS}
              value={entry.editor}
              onChange={() => change(switched(entry, fields))}
            />
          )}
        </div>
        {obstacle && <Notice tone="warn">{obstacle}</Notice>}
        {entry.editor === "form" ? (
          <ArgumentFields
            fields={fields}
            texts={entry.texts}
            onChange={(id, text) => change({ editor: "form", texts: { ...entry.texts, [id]: text } })}
          />
        ) : (
          <TextAreaField
            name="arguments"
            label="Arguments"
            hint="A JSON object. Numbers are sent exactly as written."
            className="field-sizing-content max-h-96 min-h-20 font-mono text-xs leading-5"
            spellCheck={false}
            value={entry.json}
            onChange={(event) => change({ editor: "json", json: event.target.value })}
          />
        )}
        <FormFooter submit="Run" />
      </Form>
      {answer && (
        <section ref={reveal} aria-label="Answer" className="scroll-mb-5 space-y-3 border-t pt-4">
          <CallResult {...answer} />
        </section>
      )}
    </>
  );
}
