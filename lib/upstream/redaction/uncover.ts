// Prepares a large result for the redactor, which reads only its outline. Each stretch of a long value that may hold
// a secret goes back into the outline, with enough around it. Nothing is removed here.
import { unescaped, type Range } from "../../core/base/ranges";
import { OPAQUE_MEMBERS } from "../../core/json/gatherer";
import type { LongValues, Part } from "../../core/json/long-values";
import { stringsIn, type Member, type Outline } from "../../core/json/outline";
import type { RawJson } from "../../core/json/raw";
import type { Rope } from "../../core/json/rope";
import { ByteSearch, type Test } from "./byte-search";
import { DecodedFile } from "./decoded-file";
import { JSON_ESCAPES } from "./escapes";
import type { JsonRedactor } from "./json-redactor";

/** The fields whose strings the redactor may read as base64. */
const FILE_FIELDS = ["blob", "data"];

class Uncoverer {
  readonly search: ByteSearch;

  constructor(
    private readonly redactor: JsonRedactor,
    private readonly values: LongValues,
  ) {
    this.search = new ByteSearch(redactor.finder);
  }

  /** Returns what takes the place of its name. */
  async textFor(part: Part, member: Member | undefined, root: object): Promise<string> {
    const { bytes, isContainer } = part;
    // A repeated key hides a value from the parser, but not from every client.
    if (!member || (isContainer && (member.holder !== root || !OPAQUE_MEMBERS.includes(member.key))))
      return bytes.toString();
    if (!isContainer && !FILE_FIELDS.includes(member.field))
      return this.#withOnly(await this.#suspectsIn(part), bytes);
    const mayStay = isContainer || (await this.#isCleanFile(bytes));
    return mayStay && (await this.#suspectsIn(part)).length === 0 ? this.values.add(part) : bytes.toString();
  }

  readonly #inText: Test = (text) => this.redactor.finder.mayBeIn(text);

  /** The redactor reads JSON both as it is written and as its strings. */
  #suspectsIn({ bytes, isContainer }: Part): Promise<Range[]> {
    const read = (text: string): string =>
      isContainer ? unescaped(text, JSON_ESCAPES) : (JSON.parse(`"${text}"`) as string);
    return this.search.suspectsIn(
      bytes.chunks,
      (text) => this.#inText(text) || (text.includes("\\") && this.#inText(read(text))),
    );
  }

  async #isCleanFile(base64: Rope): Promise<boolean> {
    const file = new DecodedFile(base64);
    const inBinary = await new ByteSearch(this.redactor.inBinary).suspectsIn(file);
    if (inBinary.length > 0 || file.isIrregular) return false;
    return file.hasZeroByte || (await this.search.suspectsIn(file, this.#inText)).length === 0;
  }

  /** Both ends are suspects too, since a secret may be split between two texts. */
  #withOnly(suspects: readonly Range[], bytes: Rope): string {
    const { search } = this;
    const { length } = bytes;
    const pieces: string[] = [];
    let shown = 0;
    let cut = search.cutBeyond(bytes, 0, length);
    for (const { start, end } of [...suspects, { start: length, end: length }]) {
      const resumeAt = start > cut ? search.cutBeyond(bytes, start - 1, cut) : cut;
      if (resumeAt > cut) {
        const hidden = { bytes: bytes.slice(cut, resumeAt), isContainer: false };
        pieces.push(bytes.slice(shown, cut).toString(), this.values.add(hidden));
        shown = resumeAt;
      }
      if (cut < length) cut = search.cutBeyond(bytes, Math.max(end, cut), length);
    }
    return pieces.join("") + bytes.slice(shown).toString();
  }
}

/** Returns another outline of the same result. No secret touches what it leaves out. */
export async function uncover({ text, values }: Outline, redactor: JsonRedactor): Promise<RawJson> {
  const uncoverer = new Uncoverer(redactor, values);
  if (!uncoverer.search.isAscii) return values.whole(text);
  const root = JSON.parse(text) as object;
  const members = new Map<Part | undefined, Member>();
  for (const member of stringsIn(root)) members.set(values.namedBy(member.value), member);
  const pieces: string[] = [];
  for (const piece of values.split(text))
    pieces.push(typeof piece === "string" ? piece : await uncoverer.textFor(piece, members.get(piece), root));
  return pieces.join("");
}
