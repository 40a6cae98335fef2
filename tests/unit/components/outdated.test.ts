import { QueryClient } from "@tanstack/react-query";
import { expect, test } from "vitest";
import { outdatedBy } from "../../../components/api/hooks";

const READS = ["getAccount", "getTenant", "listProfiles", "getView"];

test.each([
  ["updateTenant", READS],
  ["putMember", READS],
  ["createTenant", READS],
  ["createProvider", ["listProfiles", "getView"]],
  ["mintToken", ["listProfiles", "getView"]],
  ["runTurn", ["getView"]],
] as const)("after %s, a page reads again %j", (change, expected) => {
  const client = new QueryClient();
  for (const id of READS) client.setQueryData([id, {}], {});

  const outdated = client.getQueryCache().findAll(outdatedBy(change));

  expect(outdated.map(({ queryKey }) => queryKey[0])).toEqual(expected);
});
