import type { HrTime } from "@opentelemetry/api";
import { JsonLogsSerializer, ProtobufLogsSerializer } from "@opentelemetry/otlp-transformer";
import type { Resource } from "@opentelemetry/resources";
import type { Clock } from "../../../core/base/clock";
import { VERSION } from "../../../core/base/package";
import type { Destination } from "../../../store/delivery/deliverer";
import type { QueuedRecord } from "../../../store/delivery/queue";
import { attributesOf } from "./attributes";
import type { Collector } from "./collector";
import { lineOf } from "./stdout";

type LogRecord = Parameters<typeof JsonLogsSerializer.serializeRequest>[0][number];

const SCOPE = { name: "toolscope.audit", version: VERSION };
const INFO = 9;

function hrTimeOf(milliseconds: number): HrTime {
  return [Math.floor(milliseconds / 1000), (milliseconds % 1000) * 1_000_000];
}

function logRecordOf(record: QueuedRecord, resource: Resource, now: number): LogRecord {
  return {
    resource,
    instrumentationScope: SCOPE,
    hrTime: hrTimeOf(record.at.getTime()),
    hrTimeObserved: hrTimeOf(now),
    // oxlint-disable-next-line typescript/no-unsafe-enum-assignment -- Its enum is in a package that nothing else needs.
    severityNumber: INFO,
    severityText: "INFO",
    eventName: `toolscope.${record.action}`,
    body: lineOf(record),
    attributes: { "log.record.uid": `${record.id}:${record.outcome}`, ...attributesOf(record) },
    droppedAttributesCount: 0,
  };
}

/** The SDK's logger would queue records in memory and drop them in an outage, so only its serializers are used. */
export function otlpDestination(collector: Collector, resource: Resource, clock: Clock): Destination {
  const serializer = collector.isJson ? JsonLogsSerializer : ProtobufLogsSerializer;
  return {
    name: "otlp",
    timeoutMs: collector.settings.timeoutMs,
    send(records, signal) {
      const body = serializer.serializeRequest(
        records.map((record) => logRecordOf(record, resource, clock.now())),
      );
      const rejectedIn = (answer: Uint8Array): unknown =>
        serializer.deserializeResponse(answer).partialSuccess?.rejectedLogRecords;
      return collector.send({ body, rejectedIn }, signal);
    },
  };
}
