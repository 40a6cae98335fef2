import { expect, type Locator, type Page } from "@playwright/test";
import { Caller } from "../../integration/harness/caller";

export const PASSWORD = "a long enough password";

/** Without its secret, this page reads nothing and shows one line. */
const IDLE_PAGE = "/password-reset";

interface WithRouter {
  readonly next: { readonly router: { push(href: string): void } };
  readonly navigation: EventTarget;
}

/** Runs in the page, and does what a link does. From the idle page, a redirect may lead anywhere. */
async function pushAddress([address, idlePage]: readonly [string, string]): Promise<
  "absent" | "late" | "there"
> {
  const wasIdle = location.pathname === idlePage;
  if (wasIdle && address === idlePage) return "there";
  // Next adds this element once its router is ready.
  if (!document.querySelector("next-route-announcer")) return "absent";

  const { next, navigation } = window as unknown as WithRouter;
  const { pathname } = new URL(address, location.href);
  return new Promise((resolve) => {
    const noteArrival = (): void => {
      const isThere = wasIdle ? location.pathname !== idlePage : location.pathname === pathname;
      resolve(isThere ? "there" : "late");
    };
    navigation.addEventListener("currententrychange", noteArrival, { once: true });
    setTimeout(resolve, 10_000, "late");
    next.router.push(address);
  });
}

const POLL_NOW = "poll-now";

/**
 * Lets `Visitor.poll` run what the page does at intervals. Playwright's clock would also move the page's time.
 * The page's own turns are made rare, or a slow machine would have more of them to do.
 */
export async function exposeIntervals(page: Page): Promise<void> {
  await page.addInitScript((event) => {
    const { setInterval, clearInterval } = window;
    const running = new Map<number | undefined, () => void>();
    Object.assign(window, {
      setInterval(work: () => void, milliseconds = 0) {
        const id = setInterval(work, Math.max(milliseconds, 10_000));
        running.set(id, work);
        return id;
      },
      clearInterval(id?: number) {
        running.delete(id);
        clearInterval(id);
      },
    });
    addEventListener(event, () => [...running.values()].forEach((work) => work()));
  }, POLL_NOW);
}

/** One person's browser. */
export class Visitor {
  constructor(
    readonly page: Page,
    readonly server: { readonly url: string },
  ) {}

  get dialog(): Locator {
    return this.page.getByRole("dialog");
  }

  get main(): Locator {
    return this.page.getByRole("main");
  }

  /** Has the browser load an address, as a link from outside does. */
  async load(address: string): Promise<void> {
    await this.page.goto(new URL(address, this.server.url).href);
  }

  /**
   * Shows a page afresh, with nothing read and nothing open. A browser that has the dashboard's scripts
   * keeps them, which takes far less CPU than a load.
   */
  async open(address: string): Promise<void> {
    const isShown = (await this.leave()) && (await this.route(address));
    if (!isShown) await this.load(address);
  }

  /** Goes on to another path as a link does. That costs less than `open`, and keeps what has been read. */
  async follow(address: string): Promise<void> {
    if (!(await this.route(address))) await this.load(address);
  }

  /** Leaves the signed-in pages, which drops all their state. False if the dashboard is not running here. */
  leave(): Promise<boolean> {
    return this.route(IDLE_PAGE);
  }

  /** False if the dashboard is not running here. */
  private async route(address: string): Promise<boolean> {
    // A change of address that the last page had still to make cancels this one, and a load ends the script.
    for (let tries = 0; tries < 6; tries++) {
      const outcome = await this.page
        .evaluate(pushAddress, [address, IDLE_PAGE] as const)
        .catch(() => "late");
      if (outcome !== "late") return outcome === "there";
    }
    throw new Error(`The browser did not get from ${this.page.url()} to ${address}.`);
  }

  /** Has the page's next polls happen now. What it does not poll for stays as it is. */
  async poll(): Promise<void> {
    // A poll of the page's own may have come first, and be leading to another page.
    await this.page.evaluate((event) => dispatchEvent(new Event(event)), POLL_NOW).catch(() => undefined);
  }

  /** For what comes with time, such as the end of a job. */
  async pollUntil(assertion: () => Promise<void>): Promise<void> {
    await expect(() => this.poll().then(assertion)).toPass({ timeout: 60_000 });
  }

  /** Follows a link of the navigation, unfolding More if it is there. */
  async goTo(name: string): Promise<void> {
    const navigation = this.page.getByRole("navigation");
    const link = navigation.getByRole("link", { name, exact: true });
    const folded = navigation.locator("details:not([open])", {
      has: this.page.getByText(name, { exact: true }),
    });
    await expect(link.or(folded)).toBeVisible();
    if (await folded.isVisible()) await folded.locator("summary").click();
    await link.click();
    await this.seesPage(name);
  }

  async seesPage(title: string): Promise<void> {
    await expect(this.page.getByRole("heading", { level: 1 })).toHaveText([title]);
  }

  /** While a dialog is open, only its own buttons are within reach. */
  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async press(name: string): Promise<void> {
    await this.button(name).click();
  }

  /** Presses the button that ends the open dialog. */
  async confirm(name: string): Promise<void> {
    await this.dialog.getByRole("button", { name, exact: true }).click();
    await expect(this.dialog).toBeHidden();
  }

  field(label: string): Locator {
    return this.page.getByLabel(label, { exact: true });
  }

  async fill(values: Record<string, string>): Promise<void> {
    // A submit button is enabled only once the page's scripts have taken over.
    await expect(this.page.locator("[type=submit]").last()).toBeEnabled();
    for (const [label, value] of Object.entries(values)) await this.field(label).fill(value);
  }

  async signIn(email: string, password = PASSWORD): Promise<void> {
    await this.fill({ Email: email, Password: password });
    await this.press("Sign in");
  }

  /** Signs in through next-auth without loading the form, for tests that are not about it. Returns the status. */
  async takeSession(email: string, password = PASSWORD): Promise<number> {
    const { request } = this.page;
    const auth = `${this.server.url}/api/auth`;
    const { csrfToken } = (await (await request.get(`${auth}/csrf`)).json()) as { csrfToken: string };
    const form = { csrfToken, email, password, json: "true" };
    return (await request.post(`${auth}/callback/credentials`, { form })).status();
  }

  rows(table: string): Locator {
    return this.page.getByRole("table", { name: table, exact: true }).locator("tbody tr");
  }

  /** A provider's entry in a view. */
  provider(name: string): Locator {
    return this.page.getByRole("listitem", { name, exact: true });
  }

  async seesTools(names: string[]): Promise<void> {
    await expect(this.rows("Tools").locator("td:first-child").getByRole("button")).toHaveText(names);
  }

  textOf(figure: string): Promise<string> {
    return this.page.getByRole("figure", { name: figure, exact: true }).locator("code").innerText();
  }

  /** The HTTP API with this browser's session, to arrange what a test is not about. */
  async api(tenant: string): Promise<Caller> {
    const cookies = await this.page.context().cookies();
    const cookie = cookies.map(({ name, value }) => `${name}=${value}`).join("; ");
    return new Caller(this.server, tenant, { cookie });
  }
}
