import type { Browser, Page } from "@playwright/test";
import { DESKTOP, resize } from "./screen";
import { exposeIntervals, Visitor } from "./visitor";

/** The browser logs every refusal of the API, also those that a form expects and shows. */
function isApiRefusal(text: string, url: string): boolean {
  return /status of 4\d\d/.test(text) && url.includes("/api/");
}

async function watchForComplaints(page: Page, origins: string[], complaints: string[]): Promise<void> {
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("request", (request) => {
    if (!origins.some((origin) => request.url().startsWith(origin)))
      complaints.push(`A request left the origin: ${request.url()}`);
  });
  page.on("console", (message) => {
    const { url } = message.location();
    if (message.type() === "error" && !isApiRefusal(message.text(), url))
      complaints.push(`${message.text()} (${url})`);
  });
  // A violation that a script catches is reported only as an event.
  await page.addInitScript(() => {
    addEventListener("securitypolicyviolation", (event) =>
      console.error(`The policy blocked ${event.blockedURI}`),
    );
  });
}

async function cookiesOf({ page }: Visitor): Promise<string> {
  const cookies = await page.context().cookies();
  return JSON.stringify(cookies.map(({ name, value }) => `${name}=${value}`).sort());
}

/** Undoes what a test can have done to a browser, short of its cookies. False if it cannot be used again. */
async function reset(visitor: Visitor): Promise<boolean> {
  const { page } = visitor;
  if (page.isClosed()) return false;
  for (const other of page.context().pages()) if (other !== page) await other.close();
  await page.unrouteAll();
  if (!(await visitor.leave())) return false;
  await page.evaluate(() => sessionStorage.clear());
  if (page.viewportSize()?.width !== DESKTOP.width) await resize(page, DESKTOP);
  await page.emulateMedia({ colorScheme: "light" });
  await page.mouse.move(0, 0);
  return true;
}

/** A worker's browsers. Loading the dashboard is a test's costliest step, so signed-in ones serve test after test. */
export class Browsers {
  readonly #complaints: string[] = [];
  readonly #forOneTest: Visitor[] = [];
  readonly #kept = new Map<string, { visitor: Visitor; cookies: string }>();
  readonly #usedByTest = new Set<string>();

  constructor(private readonly browser: Browser) {}

  /** A new browser, for one test. */
  async visit(server: { url: string }, ...otherOrigins: string[]): Promise<Visitor> {
    const visitor = await this.#start(server, otherOrigins);
    this.#forOneTest.push(visitor);
    return visitor;
  }

  /** That person's signed-in browser, on no page of theirs. Only for a server that outlives the test. */
  async of(email: string, server: { url: string }): Promise<Visitor> {
    this.#usedByTest.add(email);
    const kept = this.#kept.get(email);
    if (kept) return kept.visitor;
    const visitor = await this.#start(server, []);
    await visitor.takeSession(email);
    this.#kept.set(email, { visitor, cookies: await cookiesOf(visitor) });
    return visitor;
  }

  /** Returns the errors that the browsers logged during the test. */
  async endTest(): Promise<string[]> {
    const ending = this.#forOneTest.splice(0);
    for (const [email, { visitor, cookies }] of this.#kept) {
      if (!this.#usedByTest.delete(email)) continue;
      if (cookies === (await cookiesOf(visitor)) && (await reset(visitor))) continue;
      this.#kept.delete(email);
      ending.push(visitor);
    }
    const complaints = [...this.#complaints];
    await Promise.all(ending.map(({ page }) => page.context().close()));
    this.#complaints.length = 0;
    return complaints;
  }

  async #start(server: { url: string }, otherOrigins: string[]): Promise<Visitor> {
    const context = await this.browser.newContext({ viewport: DESKTOP });
    const page = await context.newPage();
    await watchForComplaints(page, [server.url, ...otherOrigins], this.#complaints);
    await exposeIntervals(page);
    await resize(page, DESKTOP);
    return new Visitor(page, server);
  }
}
