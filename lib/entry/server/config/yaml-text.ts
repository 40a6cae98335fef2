// Writes a config's fields as YAML a part at a time, since a large tenant's would hold up other requests.
import { stringify } from "yaml";
import type { Steps } from "../../../core/base/steps";
import type { Fields } from "./stored";

const ITEMS_PER_STEP = 50;
const TENANTS = "tenants:\n";
const ITEM_START = "  - ";

function toYaml(value: Fields): string {
  // Many tools read YAML 1.1, in which a bare no is false.
  return stringify(value, { compat: "yaml-1.1", lineWidth: 0, aliasDuplicateObjects: false });
}

function toYamlInTenant(fields: Fields): string {
  const text = toYaml({ tenants: [fields] }).slice(TENANTS.length + ITEM_START.length);
  return " ".repeat(ITEM_START.length) + text;
}

export function* yamlOf(fields: Fields, write = toYaml): Steps<string> {
  let text = "";
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    const list: unknown[] = Array.isArray(value) ? value : [];
    text += write({ [name]: list.length > 0 ? list.slice(0, ITEMS_PER_STEP) : value });
    for (let start = ITEMS_PER_STEP; start < list.length; start += ITEMS_PER_STEP) {
      yield;
      const more = write({ [name]: list.slice(start, start + ITEMS_PER_STEP) });
      text += more.slice(more.indexOf("\n") + 1);
    }
  }
  return text;
}

export function* yamlOfTenants(tenants: readonly Fields[]): Steps<string> {
  if (tenants.length === 0) return toYaml({ tenants });
  let text = TENANTS;
  for (const tenant of tenants) {
    text += ITEM_START + (yield* yamlOf(tenant, toYamlInTenant)).slice(ITEM_START.length);
    yield;
  }
  return text;
}
