import type { Tool } from "@modelcontextprotocol/client";

const READS = { readOnlyHint: true, openWorldHint: false };
const WRITES = { readOnlyHint: false, destructiveHint: false };
const DESTROYS = { readOnlyHint: false, destructiveHint: true };

function tool(
  name: string,
  description: string,
  annotations: Tool["annotations"],
  inputs: Record<string, string>,
): Tool {
  const entries = Object.entries(inputs).map(
    ([input, meaning]) => [input, { type: "string", description: meaning }] as const,
  );
  const inputSchema = {
    type: "object" as const,
    properties: Object.fromEntries(entries),
    required: Object.keys(inputs),
  };
  return { name, description, annotations, inputSchema };
}

const ISSUE = { issue: "The issue's key, such as APP-12." };
const trackerReader = [
  tool("list_issues", "List the open issues of a project.", READS, { project: "The project's key." }),
  tool("get_issue", "Read an issue with its comments.", READS, ISSUE),
  tool("search_issues", "Find issues by their text.", READS, { query: "Words to look for." }),
];
const trackerWriter = [
  ...trackerReader,
  tool("create_issue", "Open a new issue.", WRITES, { project: "The project's key.", title: "One line." }),
  tool("add_comment", "Comment on an issue.", WRITES, { ...ISSUE, text: "The comment." }),
  tool("assign_issue", "Give an issue to somebody.", WRITES, { ...ISSUE, to: "Their handle." }),
  tool("close_issue", "Close an issue.", DESTROYS, ISSUE),
];
const codeReader = [
  tool("search_code", "Search the repositories that the key can read.", READS, {
    query: "Text to look for.",
  }),
  tool("read_file", "Read one file.", READS, { repository: "The repository.", path: "The file's path." }),
];
const notesReader = [tool("search_notes", "Search your notes.", READS, { query: "Words to look for." })];

export const JOTTER_TOOLS = [
  tool(
    "add_note",
    "Keep a note until this process ends.",
    { ...WRITES, openWorldHint: false },
    { text: "The note." },
  ),
  tool("list_notes", "Read your notes.", READS, {}),
];

/** For each sample service, the tools that each key gives. The empty key is a request without one. */
export const DEMO_TOOLS = {
  tracker: {
    "tracker-reader-key": trackerReader,
    "tracker-writer-key": trackerWriter,
    "tracker-former-key": trackerWriter,
    "tracker-owner-key": [
      ...trackerWriter,
      tool("delete_project", "Delete a project and all its issues.", DESTROYS, {
        project: "The project's key.",
      }),
    ],
  },
  code: {
    "code-reader-key": codeReader,
    "code-maintainer-key": [
      ...codeReader,
      tool("open_pull_request", "Propose a branch for merging.", WRITES, {
        branch: "The branch.",
        title: "One line.",
      }),
      tool("delete_branch", "Delete a branch.", DESTROYS, { branch: "The branch." }),
    ],
  },
  handbook: {
    "": [
      tool("search_pages", "Search the handbook.", READS, { query: "Words to look for." }),
      tool("read_page", "Read one page.", READS, { page: "The page's title." }),
    ],
  },
  metrics: {
    "metrics-shared-key": [
      tool("query_metric", "Read a metric over the last hour.", READS, { metric: "The metric's name." }),
      tool("silence_alert", "Silence an alert for an hour.", WRITES, { alert: "The alert's name." }),
    ],
  },
  // Its keys are the accounts of the sample authorization server.
  notes: {
    reader: notesReader,
    editor: [...notesReader, tool("write_note", "Add a note.", WRITES, { text: "The note." })],
  },
  billing: { "billing-shared-key": [tool("list_invoices", "List this month's invoices.", READS, {})] },
} satisfies Record<string, Record<string, Tool[]>>;

export type DemoService = keyof typeof DEMO_TOOLS;
