import { z } from "zod";
import { groupBy } from "../../../core/base/collections";
import { ROLES } from "../../../core/base/fields";
import type { Lockout } from "../../../core/schemas/review";
import { readLockout } from "../../../identity/tenancy/lockout";
import type { Context } from "../../../identity/tenancy/principal";
import type { Provider } from "../../../providers/tenant-setup";
import type { Loaded } from "../../../store/cache";
import { topics, type Topic } from "../../../store/changes";
import type {
  AuditRecord,
  CatalogChange,
  Member as MemberRow,
  Prisma,
} from "../../../store/generated/client";
import type { Db } from "../../../store/store";
import { digestsIn } from "../../../tools/discovery/catalog-changes";
import type { ScopedProvider } from "../../../tools/discovery/scope";
import type { View } from "../../../tools/view/view";
import { readSiblings, withSibling } from "../siblings";
import { ListHistory } from "./list-history";

/** Of one kind and one target. A cause that lies further back has no time. */
const MAX_RECORDS = 100;

export const memberChange = z.object({
  before: z.object({ role: z.enum(ROLES), groups: z.array(z.string()) }),
});

const providerEdit = z.object({ fields: z.array(z.string()), droppedConnections: z.number().optional() });
const connectionChange = z.object({ thread: z.string().nullable() });

type Read<Value> = () => Promise<Omit<Loaded<Value>, "topics">>;

const ROW_BYTES = 1000;

function readMember({ cache, store, tenant }: Context, id: string): MemberRow | Promise<MemberRow> {
  return cache.read({ kind: "evidence", tenantId: tenant.id, id: `member ${id}` }, async () => {
    const value = await store.db.member.findUniqueOrThrow({ where: { id } });
    return { value, bytes: ROW_BYTES + 2 * JSON.stringify(value).length, topics: [topics.member(id)] };
  });
}

/** Newest first. A change is written with its list, and so is announced as that is. */
function readChanges(
  { cache, store, tenant }: Context,
  ownerId: string,
  thread: string,
): CatalogChange[] | Promise<CatalogChange[]> {
  return cache.read({ kind: "evidence", tenantId: tenant.id, id: `lists ${ownerId} ${thread}` }, async () => {
    const value = await store.db.catalogChange.findMany({
      where: { ownerId, thread: { in: ["", thread] } },
      orderBy: [{ at: "desc" }, { id: "desc" }],
    });
    const characters = value.reduce((sum, row) => sum + row.difference.length + (row.tools?.length ?? 0), 0);
    const ofOwner = [topics.member(ownerId), topics.owner(ownerId), topics.thread(ownerId, "")];
    return {
      value,
      bytes: ROW_BYTES * (1 + value.length) + 2 * characters,
      topics: [...ofOwner, topics.thread(ownerId, thread), topics.owner(tenant.id)],
    };
  });
}

/** What is on record about one view. Each part is read when it is first needed, and once. */
export class Evidence {
  readonly db: Db;
  readonly #read = new Map<string, Promise<unknown>>();
  readonly #changes: Map<string, CatalogChange[]>;

  private constructor(
    readonly context: Context,
    readonly view: View,
    readonly member: MemberRow,
    readonly lockout: Lockout | null,
    changes: readonly CatalogChange[],
    /** Nothing from before this is of interest. */
    readonly since: Date,
  ) {
    this.db = context.store.db;
    this.#changes = groupBy(changes, (row) => `${row.ownerId} ${row.providerId} ${row.thread}`);
  }

  /** Only this member's history, and that of the providers that list the same for the whole tenant. */
  static async gather(context: Context, view: View, since: Date): Promise<Evidence> {
    const { tenant, member, thread } = view.state.scope;
    const [row, own, shared] = await Promise.all([
      readMember(context, member.id),
      readChanges(context, member.id, thread),
      readChanges(context, tenant.id, thread),
    ]);
    return new Evidence(context, view, row, await readLockout(context, row), [...own, ...shared], since);
  }

  once<Value>(key: string, read: () => Promise<Value>): Promise<Value> {
    const value = (this.#read.get(key) as Promise<Value> | undefined) ?? read();
    this.#read.set(key, value);
    return value;
  }

  /** For what is the same for all members. After a save, every open page asks for it at once. */
  ofTenant<Value>(id: string, read: Read<Value>): Promise<Value> {
    return this.#keptUntil(topics.tenant(this.context.tenant.id), id, read);
  }

  /** For what changes only with the member's own row. */
  ofMember<Value>(id: string, read: Read<Value>): Promise<Value> {
    return this.#keptUntil(topics.member(this.member.id), `${id} of ${this.member.id}`, read);
  }

  #keptUntil<Value>(topic: Topic, id: string, read: Read<Value>): Promise<Value> {
    const { cache, tenant } = this.context;
    const load = async (): Promise<Loaded<Value>> => ({ ...(await read()), topics: [topic] });
    return this.once(id, async () => cache.read({ kind: "evidence", tenantId: tenant.id, id }, load));
  }

  historyOf({
    ownerId,
    providerId,
    thread,
  }: Pick<ScopedProvider["key"], "ownerId" | "providerId" | "thread">): ListHistory {
    const rows = this.#changes.get(`${ownerId} ${providerId} ${thread}`) ?? [];
    return new ListHistory(rows, this.#namesIn(rows[0]));
  }

  /** A change's tools stay as they are until they are dropped, and a tenant-wide provider's are everybody's. */
  #namesIn(change: CatalogChange | undefined): ReadonlySet<string> {
    if (!change?.tools) return new Set();
    const { cache, tenant } = this.context;
    const key = { kind: "evidence", tenantId: tenant.id, id: `names ${change.id}` } as const;
    return cache.remember(key, 4 * change.tools.length, () => new Set(digestsIn(change).keys()));
  }

  async scopedProviderOf(provider: Provider): Promise<ScopedProvider> {
    const scoped = this.view.state.scopedProviderOf(provider);
    if (scoped.overlay) return scoped;
    return withSibling(scoped, await this.once("siblings", () => readSiblings(this.db, this.member.id)));
  }

  /** Newest first. */
  records(action: string, target: string, more: Prisma.AuditRecordWhereInput = {}): Promise<AuditRecord[]> {
    return this.once(JSON.stringify([action, target, more]), () =>
      this.db.auditRecord.findMany({
        where: { tenantId: this.context.tenant.id, action, target, ...more },
        orderBy: [{ at: "desc" }, { id: "desc" }],
        take: MAX_RECORDS,
      }),
    );
  }

  /** The last edit of a provider that changed one of these fields. */
  async editOf(slug: string, ...fields: string[]): Promise<AuditRecord | undefined> {
    const edits = await this.records("provider.update", slug);
    return edits.find(({ detail }) =>
      providerEdit.safeParse(detail).data?.fields.some((field) => fields.includes(field)),
    );
  }

  /** The last edit that moved a provider to another origin, which drops every key. */
  async moveOf(slug: string): Promise<AuditRecord | undefined> {
    const edits = await this.records("provider.update", slug);
    return edits.find(({ detail }) => providerEdit.safeParse(detail).data?.droppedConnections !== undefined);
  }

  /** The last such change to this member's connection that is bound to one of these threads, or to none. */
  async connectionRecord(action: string, slug: string, threads: string[]): Promise<AuditRecord | undefined> {
    const { handle, createdAt } = this.member;
    const ofMember = { detail: { path: ["member"], equals: handle }, at: { gte: createdAt } };
    const records = await this.records(action, slug, ofMember);
    return records.find(({ detail }) =>
      threads.includes(connectionChange.safeParse(detail).data?.thread ?? ""),
    );
  }
}
