import { expect, test } from "vitest";
import { safeReturnPath } from "../../../components/identity/auth/return-path";

test.each(["http://other.test/a", "//other.test/a", "/\\other.test/a", "/.//other.test/a"])(
  "%s would leave the origin, and so is no return address",
  (asked) => {
    expect(safeReturnPath(asked)).toBe("/");
  },
);
