import fc from "fast-check";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { runAtOnce } from "../../../lib/core/base/steps";
import { yamlOfTenants } from "../../../lib/entry/server/config/yaml-text";

const text = fc.string({ unit: fc.constantFrom("a", " ", "\n", "#", ":", "-", "no"), maxLength: 6 });
const tenant = fc.record({
  slug: text,
  name: fc.constant(undefined),
  members: fc.array(fc.record({ email: text, groups: fc.array(text, { maxLength: 2 }) }), {
    maxLength: 120,
    size: "max",
  }),
  instructions: text,
});

it("tenants that are written in parts read as if written whole", () => {
  fc.assert(
    fc.property(fc.array(tenant, { maxLength: 3 }), (tenants) => {
      const whole = stringify({ tenants }, { compat: "yaml-1.1", lineWidth: 0 });
      expect(runAtOnce(yamlOfTenants(tenants))).toBe(whole);
    }),
    { seed: 1, numRuns: 20 },
  );
});
