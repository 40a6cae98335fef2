// The API's export, diff and apply. A diff is an apply that is rolled back.
import { Problem } from "../../../core/base/problem";
import { runYielding } from "../../../core/base/steps";
import type { Loss } from "../../../core/schemas/losses";
import { actsAsOperator, operatorWrite } from "../../../identity/tenancy/operator-change";
import { change } from "../../../identity/tenancy/principal";
import { readGivenDocument, uploadIn } from "../../../providers/openapi-documents";
import { accessChangesBetween, readAccess, type Access } from "../../../reports/losses/access-changes";
import { heldLossesSince } from "../../../reports/losses/losses";
import { takeStock, type Stock } from "../../../reports/losses/stock";
import { audited } from "../../../store/audit/record";
import { tentatively } from "../../../store/rehearsal";
import type { Services } from "../../../store/services";
import type { Write } from "../../../store/store";
import type { Converter } from "../../../upstream/rest/converter";
import type { Configs, Sender } from "../../api/configs";
import type { ConfigDiff, ExportedConfig, SentConfig, TenantDiff } from "../../api/contract/config";
import { refuseBeyondTenant } from "./admin-limits";
import { hashPasswords, newPasswordsOf } from "./apply-members";
import {
  applySent,
  authorOfSender,
  hasChanges,
  noteOwnership,
  readTenants,
  type Job,
  type Outcome,
  type TenantOutcome,
} from "./apply-sent";
import { describeChanges } from "./changes";
import { exportConfig, type ExportedTenant } from "./export";
import { keyOf } from "./ownership";
import { readProvidedMembers } from "./provided-members";
import { placed, SECTIONS } from "./read";
import { configFile } from "./schema";
import { fromSent } from "./sent-file";
import { readStoredSections, readStoredTenant, type StoredTenant } from "./stored";

/** What a file does to a tenant's members, as far as the transaction shows it. */
interface Effects {
  readonly before: Access | undefined;
  readonly after: Access;
  readonly losses: Loss[];
}

interface Applied extends Outcome {
  /** By the tenant's slug. */
  readonly effects: ReadonlyMap<string, Effects>;
}

async function applyWithEffects(write: Write, job: Job): Promise<Applied> {
  const { keys } = job.services.store;
  const stored = await readTenants(write.db, keys, job.config);
  const earlier = new Map<string, { access: Access; stock: Stock }>();
  for (const { row, rows } of stored.values()) {
    // Nobody has any tool in a suspended tenant.
    if (row.suspendedAt !== null) continue;
    const access = await readAccess(write.db, keys, row.id, rows);
    earlier.set(row.id, { access, stock: await takeStock(write, row.id, { rows }) });
  }
  const outcome = await applySent(write, job, stored);

  const effects = new Map<string, Effects>();
  for (const { after, changes } of outcome.tenants) {
    const { id, slug, suspendedAt } = after.row;
    if (changes.length === 0 || suspendedAt !== null) continue;
    const { access, stock } = earlier.get(id) ?? {};
    const losses = stock ? await heldLossesSince(write, keys, id, stock, after.rows) : [];
    effects.set(slug, { before: access, after: await readAccess(write.db, keys, id, after.rows), losses });
  }
  return { ...outcome, effects };
}

function adoptedIn({ before, after, changes }: TenantOutcome): string[] {
  const changed = new Set(changes.map(({ key }) => key));
  const adopted = [...after.items].filter(
    ([key, { managed }]) => managed && !before?.items.get(key)?.managed,
  );
  return adopted.map(([key]) => key).filter((key) => !changed.has(key));
}

export class SentConfigs implements Configs {
  constructor(
    private readonly services: Services,
    private readonly converter: Converter,
  ) {}

  async export(sender: Sender, tenant?: string): Promise<ExportedConfig> {
    const { store, signIn } = this.services;
    const { operator, context } = sender;
    const isOperator = operator !== undefined || (await actsAsOperator(store.db, context));
    const { tenants, sections } = await store.readInSnapshot(async (db) => {
      const where = { id: context?.tenant.id, slug: tenant };
      const stored: ExportedTenant[] = [];
      for (const row of await db.tenant.findMany({ where, orderBy: { slug: "asc" } })) {
        const provided = await readProvidedMembers(db, signIn, row);
        stored.push({ ...(await readStoredTenant(db, store.keys, row)), provided });
      }
      const isWhole = operator !== undefined && tenant === undefined;
      return { tenants: stored, sections: isWhole ? await readStoredSections(db, store.keys) : {} };
    });
    if (tenant !== undefined && tenants.length === 0)
      throw new Problem("not_found", "There is no such tenant.");
    await this.#recordLook(sender, "config.export", tenants);
    return runYielding(exportConfig(tenants, sections, isOperator));
  }

  async diff(sender: Sender, sent: SentConfig): Promise<ConfigDiff> {
    const applied = await this.#rehearse(await this.#prepare(sender, sent));
    const changing = applied.tenants.flatMap(({ before, changes }) =>
      before && changes.length > 0 ? before : [],
    );
    await this.#recordLook(sender, "config.diff", changing);
    return this.#describe(sender, applied);
  }

  /** A file that is refused, or that changes nothing, disturbs no session. */
  async apply(sender: Sender, sent: SentConfig): Promise<ConfigDiff> {
    const job = await this.#withPasswords(await this.#prepare(sender, sent));
    const applied = await this.#write(sender, async (write) => {
      const outcome = await tentatively(write, (trial) => applyWithEffects(trial, job), hasChanges);
      if (!hasChanges(outcome)) await noteOwnership(write, job, outcome);
      return outcome;
    });
    return this.#describe(sender, applied);
  }

  async #withPasswords(job: Job): Promise<Job> {
    if (!job.sender.operator) return job;
    const everyone = job.config.tenants.flatMap(({ members }) => members);
    const passwords = await newPasswordsOf(this.services.store.db, everyone);
    // Each takes long to hash, which a refusal should not wait for.
    if (passwords.size > 0) await this.#rehearse(job);
    return { ...job, passwords: await hashPasswords(passwords) };
  }

  async #prepare(sender: Sender, sent: SentConfig): Promise<Job> {
    const { services } = this;
    const config = await fromSent(services, sent);
    if (sender.context) refuseBeyondTenant(config, sender.context.tenant);
    const checked = new Set<string>();
    for (const [tenantIndex, { slug, providers }] of config.tenants.entries()) {
      for (const [index, { openapi }] of providers.entries()) {
        const text = uploadIn(openapi);
        if (text === undefined || checked.has(text)) continue;
        checked.add(text);
        const read = (): Promise<unknown> => this.converter.convert(slug, text);
        await readGivenDocument(text, services.settings.limits, read).catch((error: unknown) => {
          throw placed(undefined, ["tenants", tenantIndex, "providers", index], error);
        });
      }
    }
    return { services, sender, config, passwords: new Map() };
  }

  /** An admin's file holds up only their own tenant's writes. */
  #write<Result>({ operator, context }: Sender, work: (write: Write) => Promise<Result>): Promise<Result> {
    return operator ? operatorWrite(this.services.store, operator, {}, work) : change(context, work);
  }

  #rehearse(job: Job): Promise<Applied> {
    const work = (trial: Write): Promise<Applied> => applyWithEffects(trial, job);
    return this.#write(job.sender, (write) => tentatively(write, work, () => false));
  }

  async #describe(sender: Sender, outcome: Applied): Promise<ConfigDiff> {
    const changed = hasChanges(outcome);
    const tenants: TenantDiff[] = [];
    for (const tenant of outcome.tenants) {
      const { slug } = tenant.after.row;
      const effect = outcome.effects.get(slug);
      const access = effect && (await accessChangesBetween(this.services, effect.before, effect.after));
      const changes = await runYielding(describeChanges(tenant.changes));
      tenants.push({
        slug,
        changes,
        access: access?.groups ?? [],
        undiscovered: access?.undiscovered ?? [],
        unlisted: access?.unlisted ?? [],
        losses: effect?.losses ?? [],
        adopted: changed ? adoptedIn(tenant) : [],
      });
    }
    return { changed, server: outcome.server, tenants, awaitingStart: await this.#awaitingStart(sender) };
  }

  /** The sections that are stored otherwise than this replica read them at its start. */
  async #awaitingStart({ operator }: Sender): Promise<string[]> {
    if (!operator) return [];
    const { store, settings, signIn } = this.services;
    const stored = configFile.parse(await readStoredSections(store.db, store.keys));
    // The environment wins over the file, also after a start.
    const oidc = signIn.source === "environment" ? stored.signIn.oidc : signIn.oidc;
    const running = { ...settings, signIn: { ...stored.signIn, oidc } };
    return SECTIONS.filter((name) => JSON.stringify(stored[name]) !== JSON.stringify(running[name]));
  }

  /** An operator sees inside a tenant only in plain sight of its admins. */
  async #recordLook(sender: Sender, action: string, tenants: readonly StoredTenant[]): Promise<void> {
    const { operator } = sender;
    if (!operator) return;
    const strangers = tenants.filter(
      ({ items }) => items.get(keyOf("member", operator.email))?.disabled !== false,
    );
    for (const { row } of strangers) {
      const author = { ...authorOfSender(sender), tenantId: row.id };
      await operatorWrite(this.services.store, operator, { tenantId: row.id }, (write) =>
        audited(write, author).audit(action, row.slug),
      );
    }
  }
}
