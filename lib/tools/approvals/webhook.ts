import { randomBytes } from "node:crypto";
import { managedByConfig, Problem } from "../../core/base/problem";
import { webhookInput, type WebhookInput } from "../../core/schemas/tenant";
import { change, type Context } from "../../identity/tenancy/principal";
import type { AuditedWrite } from "../../store/audit/record";
import type { Webhook } from "../../store/generated/client";
import { fingerprintOf, type Keys } from "../../store/keys";
import { differs } from "../../store/rows";
import type { Db } from "../../store/store";

export const KEY_PREFIX = "whsec_";

export function openWebhook(keys: Keys, { tenantId, secrets }: Webhook): WebhookInput {
  return webhookInput.parse(JSON.parse(keys.open(secrets, `webhook ${tenantId}`) ?? "null"));
}

export function noWebhook(): Problem {
  return new Problem("not_found", "This tenant has no webhook.");
}

export async function saveWebhook(
  write: AuditedWrite,
  { keys, tenantId }: { keys: Keys; tenantId: string },
  input: WebhookInput,
  managed: boolean,
): Promise<void> {
  const before = await write.db.webhook.findUnique({ where: { tenantId } });
  if (before?.managed === managed && !differs(openWebhook(keys, before), input)) return;
  const { origin } = new URL(input.url);
  const data = {
    secrets: keys.seal(JSON.stringify(input), `webhook ${tenantId}`),
    origin,
    managed,
    lastAt: null,
    lastError: null,
  };
  await write.db.webhook.upsert({ where: { tenantId }, create: { ...data, tenantId }, update: data });
  await write.audit("webhook.set", origin);
}

export async function deleteWebhook(write: AuditedWrite, { tenantId, origin }: Webhook): Promise<void> {
  const { count: discarded } = await write.db.webhookDelivery.deleteMany({ where: { tenantId } });
  await write.db.webhook.delete({ where: { tenantId } });
  await write.audit("webhook.remove", origin, { discarded });
}

async function findEditable(db: Db, tenantId: string): Promise<Webhook | null> {
  const webhook = await db.webhook.findUnique({ where: { tenantId } });
  if (webhook?.managed) throw managedByConfig("The webhook");
  return webhook;
}

export interface WebhookStatus extends Webhook {
  readonly fingerprint: string;
  readonly queued: number;
  readonly undelivered: number;
}

export async function getWebhook({ store: { db }, tenant }: Context): Promise<WebhookStatus | null> {
  const where = { tenantId: tenant.id };
  const webhook = await db.webhook.findUnique({ where });
  if (!webhook) return null;
  const { _count: counts } = await db.webhookDelivery.aggregate({
    where,
    _count: { _all: true, nextAt: true },
  });
  return {
    ...webhook,
    fingerprint: fingerprintOf(webhook.secrets),
    queued: counts.nextAt,
    undelivered: counts._all - counts.nextAt,
  };
}

/** Returns the secret only where it was made here. */
export function putWebhook(
  context: Context,
  given: { url: string; secret?: string },
): Promise<string | null> {
  const secret = given.secret ?? KEY_PREFIX + randomBytes(32).toString("base64");
  return change(context, async (write) => {
    await findEditable(write.db, context.tenant.id);
    await saveWebhook(
      write,
      { keys: context.store.keys, tenantId: context.tenant.id },
      { url: given.url, secret },
      false,
    );
    return given.secret === undefined ? secret : null;
  });
}

export function removeWebhook(context: Context): Promise<void> {
  return change(context, async (write) => {
    const webhook = await findEditable(write.db, context.tenant.id);
    if (!webhook) throw noWebhook();
    await deleteWebhook(write, webhook);
  });
}
