import { stemmer } from "stemmer";

const listOf = (words: string): string[] => words.trim().split(/\s+/);

const STOP_WORDS = new Set(
  listOf(`
    a about above after again against also am an and any are aren as at be because been before being below between
    both but by can cannot could d did didn do does doesn doing don during e each eg etc even ever few for from
    further g had has have having he hello her here hers hey hi him his how however i if in into is isn it its itself
    just kindly let ll m may me might more most much must my myself no nor not of on once only onto or other our ours
    over own per please re really s same shall she should so some such t than thank thanks that the their theirs them
    then there these they this those through to too until upon us ve very via was we were what when where whether
    which while who whom whose why will with within without would you your yours`),
);

/** Each short form counts as the word before it. */
const ABBREVIATIONS = `
  application app, argument arg, authentication auth, bitcoin btc, calculate calc, command cmd, configuration config,
  cryptocurrency crypto, database db, dependency dep, directory dir, environment env, ethereum eth, image img,
  information info, javascript js, kubernetes k8s, latitude lat, longitude lng lon, markdown md, message msg,
  mongodb mongo, organization org, parameter param, postgresql postgres, powerpoint ppt pptx, repository repo,
  specification spec, statistic stat, transaction tx, typescript ts, variable var`;

const OWN_STEMS = new Map([
  // Porter's rules would make these the same as "new" and "import".
  ["news", "news"],
  ["important", "important"],
  ...ABBREVIATIONS.split(",").flatMap((group) => {
    const [word = "", ...shortForms] = listOf(group);
    return shortForms.flatMap((form) => [form, `${form}s`]).map((form) => [form, stemmer(word)] as const);
  }),
]);

export function stemOf(word: string): string {
  return OWN_STEMS.get(word) ?? stemmer(word);
}

/** Words that any request may hold, whatever it is for. They count, but for little. */
const VAGUE_STEMS = new Set(
  listOf(`
    able access accurate actually advice all allow already always amount another anyone anything appreciate around
    ask assist assistance available base based best better big certain come comprehensive consider considering curious
    current currently detail detailed different down easy effective enable ensure especially every everything
    example exact explore extremely factor feature first focus give given go going good great help helpful high idea
    important include including info information insight interested interesting keep kind know large last latest
    like likely look looking lot love make many maybe mcp need new next now off offer one option out overall particular
    particularly platform plugin popular possible potential prefer provide quick quickly recent recently regarding
    related relevant require right see seem server service several small something specific specifically still
    suggest suggestion suitable support sure take tell thing think three time today tool top try two type understand
    up upcoming use used useful user using various want way well wish wonder work world year`).map(stemOf),
);

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー";
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
const RUN = new RegExp(`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, "gu");
/** The parts of `listPullRequests`, `HTTPServer` or `getURLs`. */
const PART = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\p{Lu}\p{N}]+|\p{N}+/gu;
const ACCENT = /[\u0300-\u036f]/g;
const MAX_WORD_LENGTH = 40;

/** Scripts without spaces are matched by overlapping pairs of characters. */
function pairsIn(run: string): string[] {
  const characters = Array.from(run);
  if (characters.length === 1) return characters;
  return characters.slice(1).map((second, index) => `${characters[index] ?? ""}${second}`);
}

/** The stretches of letters and digits, without accents. */
export function runsIn(text: string): string[] {
  return text.normalize("NFKD").replace(ACCENT, "").normalize("NFC").match(RUN) ?? [];
}

/** In lower case and without stop words. `GitHub` gives git, hub and github, since users write either. */
export function wordsOfRun(run: string): string[] {
  if (IS_UNSPACED.test(run)) return pairsIn(run);
  const parts = run.match(PART) ?? [];
  return (parts.length > 1 ? [...parts, run] : [run])
    .map((part) => part.toLowerCase())
    .filter((word) => word.length <= MAX_WORD_LENGTH && !STOP_WORDS.has(word));
}

export function wordsIn(text: string): string[] {
  return runsIn(text).flatMap(wordsOfRun);
}

export function isVague(stem: string): boolean {
  return VAGUE_STEMS.has(stem) || /^\d+$/.test(stem);
}
