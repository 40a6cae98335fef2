import { closeSync, createReadStream, mkdirSync, openSync, writeFileSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { extract } from "tar-stream";
import { Queues } from "../../core/base/queues";
import { flushFile, flushFolder, MIB } from "./disk";

const FLUSHES_AT_ONCE = 16;

/** It blocks, as nothing else runs on this thread yet, and so needs no stream for each small file. */
async function writeEntry(entry: AsyncIterable<unknown>, file: string): Promise<void> {
  const descriptor = openSync(file, "w", 0o600);
  try {
    for await (const chunk of entry) writeFileSync(descriptor, chunk as Buffer);
  } finally {
    closeSync(descriptor);
  }
}

async function unpack(template: string, draft: string, onProgress: () => void): Promise<void> {
  const files: string[] = [];
  const folders = new Set<string>();
  const entries = extract();
  const write = async (): Promise<void> => {
    for await (const entry of entries) {
      const place = path.join(draft, entry.header.name);
      const isFolder = entry.header.type === "directory";
      const folder = isFolder ? place : path.dirname(place);
      if (!folders.has(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
      folders.add(folder);
      if (isFolder) {
        entry.resume();
      } else {
        await writeEntry(entry, place);
        files.push(place);
      }
      onProgress();
    }
  };
  await Promise.all([
    write(),
    pipeline(createReadStream(template), createGunzip({ chunkSize: MIB }), entries),
  ]);

  // Flushes that wait together share their trips to the disk.
  const queues = new Queues(FLUSHES_AT_ONCE);
  await Promise.all(files.map((file) => queues.run("", () => flushFile(file).then(onProgress))));
  for (const folder of folders) await flushFolder(folder);
}

/**
 * Makes an empty store from the build's template. PGlite could load that itself, but would never free the memory.
 * Built and flushed under another name, so that a start that is cut short leaves no half-made store.
 */
export async function unpackTemplate(
  template: string,
  folder: string,
  onProgress: () => void,
): Promise<void> {
  const draft = `${folder}.new`;
  const discard = (): Promise<void> => rm(draft, { recursive: true, force: true });
  await discard();
  try {
    await unpack(template, draft, onProgress);
  } catch (error) {
    await discard();
    throw error;
  }
  await rename(draft, folder);
  await flushFolder(path.dirname(folder));
}
