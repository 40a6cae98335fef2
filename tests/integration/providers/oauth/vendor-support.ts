import { onTestFinished } from "vitest";
import { startVendor, type Vendor } from "../../../fixtures/oauth-vendors";
import type { Caller, SuiteGateway } from "../../harness";
import { CONNECTION } from "./support";

export const RAN = "read_page ran";

/** A tenant whose provider "wiki" is a stand-in with these habits. */
export async function teamWithVendor(gateway: SuiteGateway, habits: Vendor["habits"], auth: object = {}) {
  const vendor = await startVendor(habits);
  onTestFinished(() => vendor.close());
  const tenant = gateway.tenant();
  const { ada, bob } = tenant;
  await tenant.seed({ slug: "wiki", url: vendor.url, auth: { type: "oauth", ...auth } });
  return { vendor, tenant, ada, bob };
}

/** Follows a consent as a browser would, at the stand-in whatever the address's host. Returns that address. */
export async function signIn(person: Caller, vendor: Vendor): Promise<URL> {
  const url = new URL((await person.post(`${CONNECTION}/consent`)).url);
  const page = await fetch(`${vendor.origin}/authorize${url.search}`, { redirect: "manual" });
  if (page.status !== 302) throw new Error(await page.text());
  const { pathname, search } = new URL(page.headers.get("location")!);
  const back = await fetch(person.server.url + pathname + search, { redirect: "manual" });
  const answer = new URL(back.headers.get("location")!).searchParams;
  if (answer.has("error")) throw new Error(answer.get("error")!);
  await person.post(`${CONNECTION}/confirm`, { code: answer.get("code") });
  return url;
}
