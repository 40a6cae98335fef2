// The demo's stdio provider. Its notes live in the process, which shows that each member has their own.
import { createInterface } from "node:readline";
import { answerOf, textResult, type SampleServer } from "./sample-server";
import { JOTTER_TOOLS } from "./tools";

const notes: string[] = [];

const server: SampleServer = {
  name: "notes",
  tools: JOTTER_TOOLS,
  call({ name, arguments: { text } }) {
    if (name === "list_notes") return textResult(notes.join("\n") || "There are no notes.");
    if (typeof text !== "string") return textResult("text: must be a string", true);
    console.error(`Kept note ${notes.push(text)}.`);
    return textResult("The note is kept.");
  },
};

console.error("The sample notes are ready.");
for await (const line of createInterface({ input: process.stdin })) {
  const answer = await answerOf(server, line);
  if (answer !== undefined) console.log(answer);
}
