import { statSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { copyWithoutLogins, withoutLogins } from "../../../lib/upstream/stdio/sandbox/package-settings";

const GIVEN = ["NPM_TOKEN"];

it.each([
  "//npm.acme.example/:_authToken=hunter2",
  "//npm.acme.example:8443/team/:_password = aHVudGVyMg==",
  "_auth=YWRhOmh1bnRlcjI=\r",
  "; //npm.acme.example/:_authToken=hunter2",
  "# the old one was 0a1b2c3d4e5f60718293",
  "\textraheader = AUTHORIZATION: basic aHVudGVyMg==",
  '\thelper = "!f() { echo password=hunter2; }; f"',
  'GITHUB_TOKEN = "hunter2"',
  "//npm.acme.example/:_authToken=${NPM_TOKEN:-hunter2}",
  "//npm.acme.example/:_authToken=${NOT_GIVEN}",
  "store-dir=/home/ada/store",
])("drops the line %j", (line) => {
  expect(withoutLogins(`fund=false\n${line}\naudit=false`, GIVEN)).toBe("fund=false\naudit=false");
});

it.each([
  ["registry=https://ada:p@ss@npm.acme.example/", "registry=https://npm.acme.example/"],
  ["    https://ada:hunter2@pypi.acme.example/simple", "    https://pypi.acme.example/simple"],
  ['[url "https://hunter2@git.acme.example/"]', '[url "https://git.acme.example/"]'],
  [
    'url = "https://pypi.acme.example/simple?token=hunter2"',
    'url = "https://pypi.acme.example/simple?token=***"',
  ],
  ["registry=https://ada:${NOT_GIVEN}@npm.acme.example/", "registry=https://npm.acme.example/"],
  [
    `"@auth" = { token = "hun\\"ter2", password = 'hunter2', url = "https://npm.acme.example/" }`,
    '"@auth" = { token = "", password = "", url = "https://npm.acme.example/" }',
  ],
])("keeps the address in %j without its login", (line, left) => {
  expect(withoutLogins(line, GIVEN)).toBe(left);
});

it.each([
  "@acme:registry=https://npm.acme.example/",
  "@auth:registry=https://npm.acme.example/@auth/",
  "//npm.acme.example/:_authToken=${NPM_TOKEN}",
  "registry=https://ada:${NPM_TOKEN}@npm.acme.example/",
  '"@acme" = { token = "$NPM_TOKEN", url = "https://npm.acme.example/" }',
  '\tlast = "!git log ${branch}"',
  "always-auth=true",
  "cafile=/etc/ssl/acme.pem",
  '[url "ssh://git@git.acme.example/"]',
  "\tinsteadOf = ssh://git@git.acme.example/",
])("leaves %j as it is", (line) => {
  expect(withoutLogins(line, GIVEN)).toBe(line);
});

const REGISTRY = "registry=https://npm.acme.example/";
const LOGIN = "//npm.acme.example/:_authToken=hunter2";

it.each([
  ["CR line ends", Buffer.from(`${REGISTRY}\r${LOGIN}\r`)],
  ["UTF-16", Buffer.from(`\ufeff${REGISTRY}\r\n${LOGIN}\r\n`, "utf16le")],
  ["a byte that is no UTF-8", Buffer.from(`${REGISTRY}\n${LOGIN}é\n`, "latin1")],
])("copies a file with %s without its login", async (_, bytes) => {
  const folder = await mkdtemp(join(tmpdir(), "toolscope-settings-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, ".npmrc"), bytes);

  const copy = await copyWithoutLogins(join(folder, ".npmrc"), folder, []);

  expect(await readFile(copy!, "utf8")).toBe(`${REGISTRY}\n`);
});

it("drops Yarn's logins, and keeps its registries", () => {
  const logins = [
    '    npmAuthToken: "hunter2"',
    "npmAuthIdent: ada:aHVudGVyMg==",
    "# npmAuthToken: hunter2",
    '"//npm.acme.example/:_authToken" "hunter2"',
  ];
  const others = [
    "npmScopes:",
    "  auth:",
    '    npmRegistryServer: "https://npm.acme.example/"',
    "    npmAlwaysAuth: true",
    '    npmAuthToken: "${NPM_TOKEN}"',
    '"@auth:registry" "https://npm.acme.example/"',
    '[credential "https://git.acme.example"]',
  ];
  expect(withoutLogins([...logins, ...others].join("\n"), ["NPM_TOKEN"])).toBe(others.join("\n"));
});

it("never replaces a copy that a program which starts at the same time may be mounting", async () => {
  const folder = await mkdtemp(join(tmpdir(), "toolscope-settings-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, ".npmrc");
  await writeFile(file, "registry=https://registry.example/\n");
  const identityOfCopy = async () => {
    const { ino, birthtimeMs } = statSync((await copyWithoutLogins(file, folder, []))!);
    return `${ino} ${birthtimeMs}`;
  };
  const identities = await Promise.all(Array.from({ length: 8 }, identityOfCopy));
  expect(new Set(identities).size).toBe(1);
});
