import { structuredPatch } from "diff";
import { without } from "../../core/base/collections";
import { decode } from "../../core/base/decode";
import { oneLine } from "../../core/base/text";
import type { InstalledPersona, InstalledSkill, PackChange } from "../../core/schemas/pack";
import { SKILL_FILE } from "../../formats/packs/skills";
import type { Db } from "../../store/store";
import type { Plan } from "./plan";
import { readSkillFiles } from "./skill-files";
import type { UploadedPack } from "./upload";

const MAX_LINES = 400;

type Difference = Pick<PackChange, "details" | "lines">;

/** The texts of the skills' SKILL.md, by name. */
interface SkillTexts {
  readonly before: ReadonlyMap<string, string>;
  readonly after: ReadonlyMap<string, string>;
}

/** None where the texts have too little in common to be compared quickly. */
function linesBetween(before = "", after = ""): string[] {
  const ended = (text: string): string => `${text.trimEnd()}\n`;
  const patch = structuredPatch("", "", ended(before), ended(after), "", "", {
    context: 1,
    maxEditLength: MAX_LINES,
  });
  const lines = (patch?.hunks ?? []).flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines]);
  return lines.map((line) => (line.length > 2000 ? oneLine(line, 2000) : line));
}

function sentence(start: string, names: readonly string[]): string[] {
  return names.length > 0 ? [oneLine(`${start} ${names.join(", ")}.`, 1000)] : [];
}

function betweenPersonas(before: InstalledPersona, after: InstalledPersona): Difference {
  const words = {
    displayName: "display name",
    description: "description",
    instructions: "instructions",
  } as const;
  const fields = (Object.keys(words) as (keyof typeof words)[]).filter(
    (field) => before[field] !== after[field],
  );
  const holdings = ({ providers, skills }: InstalledPersona): string[] => [
    ...providers.map((slug) => `the server ${slug}`),
    ...skills.map((name) => `the skill ${name}`),
  ];
  const details = [
    ...sentence("Gains", without(holdings(after), holdings(before))),
    ...sentence("Loses", without(holdings(before), holdings(after))),
    ...sentence(
      "Changes its",
      fields.map((field) => words[field]),
    ),
  ];
  return { details, lines: linesBetween(before.instructions, after.instructions) };
}

function betweenSkills(before: InstalledSkill, after: InstalledSkill, texts: SkillTexts): Difference {
  const digests = new Map(before.files.map(({ path, digest }) => [path, digest]));
  const paths = after.files.map(({ path }) => path);
  const edited = after.files.filter(({ path, digest }) => digests.has(path) && digests.get(path) !== digest);
  const details = [
    ...sentence("Adds", without(paths, [...digests.keys()])),
    ...sentence("Removes", without([...digests.keys()], paths)),
    ...sentence(
      "Changes",
      edited.map(({ path }) => path),
    ),
  ];
  const lines =
    details.length > 0 ? linesBetween(texts.before.get(before.name), texts.after.get(after.name)) : [];
  return { details, lines };
}

function changesAmong<Item extends { readonly name: string }>(
  kind: PackChange["kind"],
  before: readonly Item[],
  after: readonly Item[],
  between: (was: Item, is: Item) => Difference,
): PackChange[] {
  const bare = { kind, details: [], lines: [] };
  const earlier = new Map(before.map((item) => [item.name, item]));
  const present = after.flatMap((item): PackChange[] => {
    const was = earlier.get(item.name);
    if (!was) return [{ ...bare, name: item.name, change: "added" }];
    const difference = between(was, item);
    return difference.details.length > 0 ? [{ kind, name: item.name, change: "changed", ...difference }] : [];
  });
  const gone = without(
    before.map(({ name }) => name),
    after.map(({ name }) => name),
  );
  return [...present, ...gone.map((name): PackChange => ({ ...bare, name, change: "removed" }))];
}

/** Only of the skills whose text has changed. */
async function skillTexts(
  db: Db,
  { installed, earlier }: Plan,
  { pack, skills }: UploadedPack,
): Promise<SkillTexts> {
  const digestIn = ({ files }: InstalledSkill): string | undefined =>
    files.find(({ path }) => path === SKILL_FILE)?.digest;
  const known = new Map(earlier.skills.map((skill) => [skill.name, digestIn(skill)]));
  const edited = skills.filter((skill) => known.has(skill.name) && known.get(skill.name) !== digestIn(skill));
  const names = new Set(edited.map(({ name }) => name));
  const rows =
    installed && names.size > 0 ? await readSkillFiles(db, installed.filesId, [...names], SKILL_FILE) : [];
  const textOf = (bytes: Uint8Array | undefined): string => (bytes && decode(bytes)) ?? "";
  const later = pack.skills.filter(({ name }) => names.has(name));
  return {
    before: new Map(rows?.map(({ skill, bytes }) => [skill, textOf(bytes)])),
    after: new Map(later.map(({ name, files }) => [name, textOf(files.get(SKILL_FILE)?.bytes)])),
  };
}

/** For a preview. It reads the installed skills' files, so no transaction may wait for it. */
export async function changesOf(db: Db, plan: Plan, uploaded: UploadedPack): Promise<PackChange[]> {
  const { earlier: before, contents: after, steps } = plan;
  const texts = await skillTexts(db, plan, uploaded);
  // A provider that an admin has deleted is added once more.
  const lost = steps.filter(({ row }) => !row).map(({ kept }) => kept.provider);
  const earlier = without(
    before.servers.map(({ provider }) => provider),
    lost,
  ).map((name) => ({ name, details: [] }));
  const later = steps.map(({ kept, details }) => ({ name: kept.provider, details: [...details] }));
  return [
    ...changesAmong("persona", before.personas, after.personas, betweenPersonas),
    ...changesAmong("server", earlier, later, (_, { details }) => ({ details, lines: [] })),
    ...changesAmong("skill", before.skills, after.skills, (was, is) => betweenSkills(was, is, texts)),
  ];
}
