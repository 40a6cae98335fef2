import { QueryClient } from "@tanstack/react-query";
import { expect, test } from "vitest";
import { ApiError } from "../../../components/api/client";
import { recheckRoleAfter } from "../../../components/api/hooks";

test.each([
  { status: 403, wasShown: false, isRead: true },
  { status: 404, wasShown: true, isRead: true },
  { status: 404, wasShown: false, isRead: false },
  { status: 409, wasShown: true, isRead: false },
])("the account is read again after a refusal that may mean lost access: %j", (example) => {
  const queryClient = new QueryClient();
  const key = ["getAccount", {}];
  queryClient.setQueryData(key, {});
  const refusal = new ApiError({ status: example.status } as ApiError["problem"]);
  recheckRoleAfter(refusal, queryClient, example.wasShown);
  expect(queryClient.getQueryState(key)?.isInvalidated).toBe(example.isRead);
});
