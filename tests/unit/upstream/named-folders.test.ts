import { expect, it } from "vitest";
import { namedFolders } from "../../../lib/upstream/stdio/sandbox/named";

it.each([
  ["sh", ["-c", "FILE=/tmp/graph.jsonl exec server"], ["/tmp"]],
  ["/bin/bash", ["-lc", "server 2>/tmp/server.log"], ["/tmp"]],
  ["sh", ["-c", "exec server /tmp"], ["/tmp"]],
  ["server", ['{"file":"/tmp/graph.jsonl"}'], ["/tmp"]],
  ["sh", ["-c", "FILE=/tmp/absent/graph.jsonl exec bin/server"], ["/tmp/absent"]],
  ["sh", ["-c", "server '/tmp/two words/graph.jsonl'"], ["/tmp/two words"]],
  ["sh", ["-c", "server /tmp/two\\ words/graph.jsonl"], ["/tmp/two words"]],
  ["server", ["-c", "/tmp/two words/settings.json"], ["/tmp/two words"]],
  ["server", ["Never write to /tmp"], []],
  ["sh", ["-c", "cd / && exec server"], []],
])("%s with %j names the folders %j", (command, words, folders) => {
  expect([...new Set(namedFolders({ command, words, cwd: "/absent" }))]).toEqual(folders);
});
