import { setTimeout as delay } from "node:timers/promises";
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import type { ReadableSpan, SpanExporter } from "@opentelemetry/sdk-trace";
import type { Services } from "../../../store/services";
import type { SpanStatus } from "../../api/contract/telemetry";
import type { Collector } from "./collector";

const SUCCESS = 0;
const RETRY_AFTER_MS = 1000;

/** Spans wait only in memory, so a batch that fails twice is dropped and counted. */
export class CollectorSpanExporter implements SpanExporter {
  readonly status: SpanStatus;

  constructor(
    private readonly services: Services,
    private readonly collector: Collector,
    private readonly stopped: AbortSignal,
  ) {
    const { origin } = collector.settings.url;
    this.status = { collector: origin, sent: 0, dropped: 0, failing: false, failure: null };
  }

  /** Always reports success, since the SDK would do nothing with a failure but print it. */
  export(spans: ReadableSpan[], done: Parameters<SpanExporter["export"]>[1]): void {
    void this.#send(spans)
      .catch((error: unknown) => this.services.log.error({ err: error }, "could not encode spans"))
      // oxlint-disable-next-line typescript/no-unsafe-enum-assignment -- Its enum is in a package that nothing else needs.
      .then(() => done({ code: SUCCESS }));
  }

  shutdown(): Promise<void> {
    return Promise.resolve();
  }

  async #send(spans: ReadableSpan[]): Promise<void> {
    const { collector, stopped, status } = this;
    const serializer = collector.isJson ? JsonTraceSerializer : ProtobufTraceSerializer;
    const encoding = {
      body: serializer.serializeRequest(spans),
      rejectedIn: (answer: Uint8Array) =>
        serializer.deserializeResponse(answer).partialSuccess?.rejectedSpans,
    };
    let sent = await collector.send(encoding, stopped);
    if (sent.kind === "failed" && (sent.retryAfterMs ?? 0) <= RETRY_AFTER_MS && !stopped.aborted) {
      await delay(RETRY_AFTER_MS);
      sent = await collector.send(encoding, stopped);
    }

    const dropped = sent.kind === "taken" ? Math.min(sent.rejected, spans.length) : spans.length;
    status.sent += spans.length - dropped;
    status.dropped += dropped;
    if (dropped > 0) {
      const cause =
        sent.kind === "taken" ? `The collector rejected ${dropped} of ${spans.length} spans.` : sent.cause;
      if (!status.failing) this.services.log.warn({ cause }, "could not send spans");
      status.failure = { at: new Date(this.services.clock.now()), cause };
    }
    status.failing = dropped > 0;
  }
}
