// Triggers queue each change to access in its own transaction, so no verb and no cascade can leave one out.
// Only the embedded store has them. They are made at each start, in a schema that no backup or migration sees.
import { ACCESS_TABLES, loggedColumns, type AccessTable } from "./access-tables";

export const QUEUE = "revocations.queue";

// It names no column in its definition, so a migration can still change any. It picks the logged ones without a
// query, which would take longer for each row than the change itself.
const QUEUEING = `
  CREATE SCHEMA IF NOT EXISTS revocations;
  CREATE TABLE IF NOT EXISTS ${QUEUE} (id bigserial PRIMARY KEY, change jsonb NOT NULL);
  DROP FUNCTION IF EXISTS revocations.enqueue CASCADE;
  CREATE FUNCTION revocations.enqueue() RETURNS trigger LANGUAGE plpgsql AS $$
  DECLARE
    deleted boolean := TG_OP = 'DELETE';
    earlier jsonb := to_jsonb(OLD);
    latest jsonb := CASE WHEN deleted THEN earlier ELSE to_jsonb(NEW) END;
    wanted text[] := CASE WHEN deleted THEN TG_ARGV[0] ELSE TG_ARGV[1] END;
    others text[] := translate(jsonb_path_query_array(latest - wanted, '$.keyvalue().key')::text, '[]', '{}');
    logged jsonb := latest - others;
  BEGIN
    -- The config file would give its token again, with no expiry.
    IF TG_ARGV[2] = 'lapses' AND (latest->>'expiresAt')::timestamptz < now() AND NOT latest @> '{"managed": true}' THEN
      RETURN NULL;
    END IF;
    IF TG_OP <> 'UPDATE' OR logged <> earlier - others THEN
      INSERT INTO ${QUEUE} (change) VALUES (jsonb_build_object('table', TG_TABLE_NAME, 'deleted', deleted, 'row', logged));
    END IF;
    RETURN NULL;
  END $$;`;

function triggerOn(table: AccessTable): string {
  const events = ["DELETE", table.columns && "UPDATE", table.logsInserts && "INSERT"].filter(Boolean);
  const expiry = table.canBeExtended ? "extends" : "lapses";
  return `
    CREATE TRIGGER revocations AFTER ${events.join(" OR ")} ON "${table.name}" FOR EACH ROW
    EXECUTE FUNCTION revocations.enqueue('{${table.key.join()}}', '{${loggedColumns(table).join()}}', '${expiry}');`;
}

export const CREATE_TRIGGERS = QUEUEING + ACCESS_TABLES.map(triggerOn).join("");
