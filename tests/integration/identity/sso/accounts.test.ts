import { describe, expect, it, onTestFinished } from "vitest";
import { memberConfig, PASSWORD, secretOf, useGateway, type Caller } from "../../harness";
import { OAuthClient } from "../../harness/oauth-client";
import { CLIENT, Sso, useIdentityProvider, verified } from "../../harness/sso";
import { decide, heldId } from "../../tools/policy/support";

const idp = await useIdentityProvider();
const operator = { ...memberConfig("ops", "ada", "admin"), operator: true, password: PASSWORD };
const rules = [
  { tenant: "corp", domains: ["corp.test"] },
  { tenant: "not-yet", domains: ["later.test"] },
  { tenant: "paused", domains: ["paused.test"] },
  { tenant: "founded", roles: { admins: "admin" } },
  {
    tenant: "mapped",
    domains: "mapped.test",
    groups: { engineering: "eng", platform: "eng", sales: "sales" },
    roles: { admins: "admin", compliance: "auditor" },
  },
];
const gateway = useGateway({
  signIn: { oidc: { issuer: idp.issuer, ...CLIENT, tenants: rules } },
  tenants: { ops: { members: [operator] }, corp: {}, paused: {}, mapped: {} },
});
const sso = new Sso(gateway, idp);
const OTHER_PASSWORD = "the password of somebody else";

async function accountOf(session: Caller): Promise<[string, string[]]> {
  const { email, tenants } = await session.get("/account");
  return [email, tenants.map(({ slug }: any) => slug)];
}

async function invitationTo(admin: Caller, email: string, role = "member") {
  return {
    kind: "invitation",
    link: secretOf((await admin.post("invitations", { email, role })).url),
  } as const;
}

async function linking(browser: Caller, password = PASSWORD) {
  const { link } = await browser.post("/account/identity", { password });
  return { browser, intent: { kind: "identity", link } } as const;
}

async function resetOf(email: string) {
  const { url } = await gateway.tenant("ops").ada.post(`/accounts/${email}/password-reset`);
  return { kind: "reset", link: secretOf(url) } as const;
}

describe("an account", () => {
  it("is found by a verified address once, and from then on by issuer and subject", async () => {
    const { slug, bob, cy } = gateway.tenant();
    const subject = `first-of-${slug}`;

    const first = await sso.signIn(verified(bob.email.toUpperCase()), { subject });
    const renamed = await sso.signIn(verified(cy.email), { subject });

    expect([await accountOf(first), await accountOf(renamed)]).toEqual(Array(2).fill([bob.email, [slug]]));
    expect(await sso.outcome(verified(bob.email), { subject: "successor" })).toBe("account_taken");
  });

  const UNPROVED: [claims: Record<string, unknown>, code: string][] = [
    [{ email: "bob@corp.test", email_verified: false }, "unverified"],
    [{ email: "bob@corp.test", email_verified: "false" }, "unverified"],
    [{ email: "bob@corp.test" }, "unverified"],
    [{ email: "new@corp.test" }, "unverified"],
    [{ email_verified: true }, "unverified"],
    [verified("\u212aim@corp.test"), "unverified"],
    [verified("new@sub.corp.test"), "no_account"],
    [verified("new@notcorp.test"), "no_account"],
    [verified("new@later.test"), "no_account"],
  ];

  it("is neither opened nor made for an address that is unverified, or of no rule's domain", async () => {
    const before = await gateway.dump();

    for (const [claims, code] of UNPROVED)
      expect(await sso.outcome(claims), JSON.stringify(claims)).toBe(code);
    expect(await gateway.dump()).toEqual(before);
  });

  it("that was made by invitation is linked only on purpose, with its password", async () => {
    const { email, session } = await gateway.tenant().join("eve");
    expect(await sso.outcome(verified(email))).toBe("link_first");
    expect(await session.status("POST", "/account/identity", { password: OTHER_PASSWORD })).toBe(400);

    const linked = await sso.signIn(verified("alias@elsewhere.test"), await linking(session));

    expect((await accountOf(await sso.signIn(verified("alias@elsewhere.test"))))[0]).toBe(email);
    expect((await linked.get("/account/sign-in")).sso.identity.email).toBe("alias@elsewhere.test");
    await linked.delete("/account/identity");
    expect(await sso.outcome(verified("alias@elsewhere.test"))).toBe("no_account");
  });

  it.each([
    ["the same", 1],
    ["another", 0],
  ])(
    "that %s subject takes by a reset link loses its tokens, and keeps %i connections",
    async (who, kept) => {
      const tenant = gateway.tenant();
      const { slug, bob } = tenant;
      await tenant.withTracker();
      const first = (await sso.signIn(verified(bob.email))).in(slug);
      const token = await first.mint({ access: "manage" });
      await bob.put("members/me/switches", {
        provider: "tracker",
        upstreamName: "watch_issue",
        permission: "ask",
      });
      await decide(bob, await heldId(bob.mcp().call("tracker__watch_issue")), "always");

      const subject = who === "another" ? `successor-in-${slug}` : bob.email;
      const next = await sso.signIn(verified(bob.email), { subject, intent: await resetOf(bob.email) });

      expect(await token.status("GET", "members/me")).toBe(401);
      for (const list of ["members/me/connections", "approvals?status=all", "grants"]) {
        expect(await next.in(slug).items(list), list).toHaveLength(kept);
      }
    },
  );

  it("keeps its only way in", async () => {
    const session = await sso.signIn(verified(gateway.tenant().bob.email));

    expect(await session.status("DELETE", "/account/identity")).toBe(409);
  });

  it("is made or joined by an invitation, for the invited address only", async () => {
    const { slug, ada } = gateway.tenant();
    const intent = await invitationTo(ada, "guest@invited.test", "auditor");

    expect(await sso.outcome(verified("other@invited.test"), { intent })).toBe("other_address");
    const guest = await sso.signIn(verified("guest@invited.test"), { intent });
    await sso.signIn(verified("cy@corp.test"), { intent: await invitationTo(ada, "cy@corp.test") });

    expect(await guest.in(slug).get("members/me")).toMatchObject({ role: "auditor" });
    expect(await ada.status("GET", "members/cy@corp.test")).toBe(200);
    expect(await sso.outcome(verified("guest@invited.test"), { intent })).toBe("dead_link");
  });
});

describe("a tenant's rule", () => {
  it("lets its domain join once, so that a removed or disabled member stays out", async () => {
    const { ada } = gateway.tenant("corp");
    for (const name of ["removed", "disabled"]) {
      const email = `${name}@corp.test`;
      expect(await accountOf(await sso.signIn(verified(email)))).toEqual([email, ["corp"]]);

      await (name === "removed"
        ? ada.delete(`members/${email}`)
        : ada.put(`members/${email}`, { disabled: true }));

      expect(await accountOf(await sso.signIn(verified(email)))).toEqual([email, []]);
    }
  });

  it("lets nobody join while the tenant is suspended", async () => {
    const { ada } = gateway.tenant("ops");
    const email = "invited@paused.test";
    await ada.put("/tenants/paused/suspension");

    expect(await sso.outcome(verified("new@paused.test"))).toBe("no_account");
    const invited = await sso.signIn(verified(email), { intent: await invitationTo(ada, email) });
    expect(await accountOf(invited)).toEqual([email, ["ops"]]);

    await ada.delete("/tenants/paused/suspension");
    expect(await accountOf(await sso.signIn(verified(email)))).toEqual([email, ["ops", "paused"]]);
  });

  it("sets the role and its own groups at each sign-in, and leaves other groups", async () => {
    const { ada } = gateway.tenant("mapped");
    const email = "eve@mapped.test";
    async function placeWith(groups: unknown) {
      await sso.signIn(verified(email, { groups }));
      const member = await ada.get(`members/${email}`);
      return [member.role, member.groups];
    }

    expect(await placeWith(["platform", "engineering", "constructor", 7])).toEqual(["member", ["eng"]]);
    await ada.put(`members/${email}`, { groups: ["eng", "on-call"] });
    expect(await placeWith(["sales", "compliance", "admins"])).toEqual(["admin", ["on-call", "sales"]]);
    expect(await placeWith("compliance")).toEqual(["auditor", ["on-call"]]);
    expect(await placeWith(undefined)).toEqual(["member", ["on-call"]]);
    expect((await ada.items("audit?action=member.update"))[0].actor).toBe("single sign-on");
  });

  it("changes neither a member of the config file nor a tenant's last admin", async () => {
    const { bob } = gateway.tenant("mapped");
    await gateway.tenant("ops").ada.post("/tenants", { slug: "founded" });

    await sso.signIn(verified(bob.email, { groups: ["admins"] }));
    const founder = await sso.signIn(verified("ada@ops.test"));

    expect((await bob.get("members/me")).role).toBe("member");
    expect((await founder.in("founded").get("members/me")).role).toBe("admin");
  });
});

describe("an admin cannot take over an account of another tenant", () => {
  /** The admin has invited the address, and accepted the invitation themselves. */
  async function claimed(name: string) {
    const { slug, ada } = gateway.tenant();
    const email = `${name}@corp.test`;
    const { link } = await invitationTo(ada, email);
    await gateway.visitor().post("/invitation/accept", { link, password: OTHER_PASSWORD });
    return { email, slug, session: await gateway.signIn(email, OTHER_PASSWORD, slug) };
  }

  it("by accepting an invitation to it, with a password or any identity of their own", async () => {
    const { ada } = gateway.tenant();
    await sso.signIn(verified("linked@corp.test"));

    for (const email of ["linked@corp.test", "ida@corp.test"]) {
      const intent = await invitationTo(ada, email);
      const accepted = await gateway
        .visitor()
        .status("POST", "/invitation/accept", { link: intent.link, password: OTHER_PASSWORD });

      expect(accepted).toBe(400);
      expect(await sso.outcome(verified(ada.email), { intent })).toBe("other_address");
      expect(await sso.outcome({ email }, { intent, subject: "self-declared" })).toBe("link_first");
      expect(await sso.outcome({}, { intent })).toBe("link_first");
      expect(await sso.outcome({}, { intent: { ...intent, kind: "reset" } })).toBe("dead_link");
      expect(await ada.status("GET", `members/${email}`)).toBe(404);
    }
  });

  it("by making it first and waiting for its owner to sign in", async () => {
    const { email, slug, session } = await claimed("awaited");
    const { ada } = gateway.tenant("corp");
    await sso.signIn(
      { email: "unproved@corp.test" },
      { intent: await invitationTo(gateway.tenant(slug).ada, "unproved@corp.test"), subject: "posing" },
    );

    for (const address of [email, "unproved@corp.test"]) {
      expect(await sso.outcome(verified(address))).toBe("link_first");
      expect(await sso.outcome(verified(address), { intent: await invitationTo(ada, address) })).toBe(
        "link_first",
      );
    }
    expect(await accountOf(session)).toEqual([email, [slug]]);
  });

  it("by making it first and linking an identity that may join by domain", async () => {
    const { email, slug, session } = await claimed("borrowed");

    const linked = await sso.signIn(verified("insider@corp.test"), await linking(session, OTHER_PASSWORD));

    expect(await accountOf(linked)).toEqual([email, [slug]]);
  });

  it.each(["password", "sso"])("by keeping a way in past its owner's reset by %s", async (way) => {
    const { email, slug, session: first } = await claimed(`reclaimed-by-${way}`);
    const planted = verified(`planted-${way}@elsewhere.test`);
    const session = (await sso.signIn(planted, await linking(first, OTHER_PASSWORD))).in(slug);
    const token = await session.mint({ access: "manage" });
    const client = await OAuthClient.of(session);
    const tokens = await client.connect();

    const intent = await resetOf(email);
    if (way === "sso")
      expect(await accountOf(await sso.signIn(verified(email), { intent }))).toEqual([email, ["corp", slug]]);
    else await gateway.visitor().post("/password-reset", { link: intent.link, password: PASSWORD });

    expect(await sso.outcome(planted)).toBe("no_account");
    await expect(gateway.signIn(email, OTHER_PASSWORD)).rejects.toThrow("wrong");
    expect([await session.status("GET", "/account"), await token.status("GET", "members/me")]).toEqual([
      401, 401,
    ]);
    expect([await client.statusWith(tokens), (await client.refresh(tokens)).status]).toEqual([401, 400]);
  });

  it("by handing over its password and keeping an identity past the owner's change of it", async () => {
    const { email, session } = await claimed("handed-over");
    const planted = verified("planted@elsewhere.test");
    await sso.signIn(planted, await linking(session, OTHER_PASSWORD));

    const owner = await gateway.signIn(email, OTHER_PASSWORD);
    await owner.put("/account/password", { current: OTHER_PASSWORD, password: PASSWORD });

    expect(await sso.outcome(planted)).toBe("no_account");
  });

  it("by getting its owner to finish a linking that the admin began", async () => {
    const { session: admin } = await gateway.tenant().join("eve", "admin");
    const owner = await sso.signIn(verified("lured@corp.test"));
    const { intent } = await linking(admin);

    expect(await sso.outcome(verified("unlinked@corp.test"), { intent })).toBe("dead_link");
    expect(await sso.outcome({}, { intent, browser: owner })).toBe("dead_link");
    expect(await sso.outcome(verified("lured@corp.test"), { intent, browser: admin })).toBe("identity_taken");
  });

  it("by any power over it as a member of their own tenant", async () => {
    const { slug, ada } = gateway.tenant();
    const email = "shared@corp.test";
    const owner = await sso.signIn(verified(email), { intent: await invitationTo(ada, email) });
    const host = await ada.mint({ access: "host" });

    for (const caller of [ada, host]) {
      expect(await caller.status("POST", `/accounts/${email}/password-reset`)).toBe(403);
      expect(await caller.status("POST", `members/${email}/tokens`, { name: "as them" })).toBe(403);
      expect(await caller.status("POST", "/account/identity", {})).toBe(403);
    }
    expect(await ada.status("PUT", `members/${email}`, { email: ada.email, password: OTHER_PASSWORD })).toBe(
      400,
    );
    expect(await accountOf(owner)).toEqual([email, ["corp", slug]]);

    await ada.delete(`members/${email}`);
    const { link } = await invitationTo(ada, email);
    expect(
      await gateway.visitor().status("POST", "/invitation/accept", { link, password: OTHER_PASSWORD }),
    ).toBe(400);
    expect(await accountOf(owner)).toEqual([email, ["corp"]]);
  });
});

describe("the identity provider's answer", () => {
  it.each([{ state: "another" }, { nonce: "another" }, { codeVerifier: "x".repeat(43) }])(
    "is refused where the browser kept %j",
    async (tamper) => expect(await sso.outcome(verified("bob@corp.test"), { tamper })).toBe("unavailable"),
  );

  it("redeems no link that was sealed for another sign-in", async () => {
    const { ada } = gateway.tenant();
    const sealedIntent = gateway.runtime.bridge.sso!.sealIntent(
      await invitationTo(ada, "late@invited.test"),
      "another",
    );

    expect(await sso.outcome(verified("late@invited.test"), { tamper: { sealedIntent } })).toBe("no_account");
  });

  it.each([
    ["/token", 503, "{}"],
    ["/me", 500, "{}"],
    ["/me", 200, '{"sub":"somebody else"}'],
    ["/jwks", 200, '{"keys":[]}'],
  ])("is refused, and the cause logged, when %s answers %i %s", async (path, status, body) => {
    gateway.advance(600);
    idp.intercept = (request, response) =>
      request.url === path && !!response.writeHead(status, { "content-type": "application/json" }).end(body);
    onTestFinished(() => void (idp.intercept = undefined));
    gateway.logs.length = 0;

    expect(await sso.outcome(verified("bob@corp.test"))).toBe("unavailable");
    expect(gateway.logs.join()).toContain("single sign-on failed");
  });
});

it("shows the operator the settings, and nobody the client secret", async () => {
  const settings = await gateway.tenant("ops").ada.get("/sign-in");

  expect(settings).toMatchObject({
    passwords: true,
    redirectUri: `${gateway.url}/api/auth/callback/oidc`,
    oidc: { source: "config file", issuer: idp.issuer, failure: null },
  });
  expect(settings.oidc.tenants[1]).toMatchObject({ tenant: "not-yet", exists: false });
  const everything = JSON.stringify([settings, gateway.logs, await gateway.dump()]);
  expect(everything).not.toContain(CLIENT.clientSecret);
  expect(everything).not.toContain(Buffer.from(CLIENT.clientSecret).toString("hex"));
});
