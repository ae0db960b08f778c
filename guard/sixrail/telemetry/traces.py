"""A span for each check, under the caller's trace and with no content."""

import os
import time
from typing import Any

from opentelemetry import trace

from sixrail.model.errors import MissingExtra
from sixrail.model.records import Record, strongest

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")


class Traces:
    """An observer that writes spans to a tracer provider, by default the global one. With none set it does nothing.

    The time that `secrets`, `authority` and the others took is in attributes; `child_spans` gives each a span too.
    """

    def __init__(self, provider: trace.TracerProvider | None = None, *, child_spans: bool = False) -> None:
        self._tracer = trace.get_tracer("sixrail", tracer_provider=provider)
        self._provider, self._child_spans = provider, child_spans

    def flush(self) -> None:
        """Send the spans that wait in the provider that was given."""
        if force_flush := getattr(self._provider, "force_flush", None):
            force_flush()

    def __call__(self, record: Record) -> None:
        tracer = self._tracer
        if type(tracer) is trace.ProxyTracer:  # a provider may yet be set
            tracer = tracer._tracer
        if type(tracer) is trace.NoOpTracer:
            return
        end, timings = time.time_ns(), record.timings
        offset = end - time.perf_counter_ns()
        name = f"sixrail.check {record.channel}" if record.channel else f"sixrail.{record.kind}"
        span = tracer.start_span(name, start_time=timings[0].start + offset if timings else end)
        if span.is_recording():
            span.set_attributes(_attributes(record))
            _add_verdicts(span, record, end)
            for check, started, ended in timings if self._child_spans else ():
                child = tracer.start_span(
                    f"sixrail.{check}", trace.set_span_in_context(span), start_time=started + offset
                )
                child.end(ended + offset)
        span.end(end)


def _attributes(record: Record) -> dict[str, Any]:
    attributes: dict[str, Any] = {
        f"sixrail.duration.{name}": (end - start) / 1e9 for name, start, end in record.timings
    }
    attributes["sixrail.policy"] = record.policy
    attributes["sixrail.mode"] = "shadow" if record.shadow else "enforce"
    if record.channel and record.action:
        attributes["sixrail.channel"], attributes["sixrail.action"] = record.channel.value, record.action.value
    if record.turn is not None:
        attributes["sixrail.turn"] = record.turn
    if record.tool and record.tool_declared:
        attributes["gen_ai.tool.name"] = record.tool
    if top := strongest(record.verdicts):
        attributes["sixrail.check"], attributes["sixrail.rule"] = top.check, top.rule
    for fact in record.facts.keys() & {"approval", "grant"}:
        attributes[f"sixrail.{fact}"] = record.facts[fact]
    return attributes


def _add_verdicts(span: trace.Span, record: Record, when: int) -> None:
    """A denial is the guard at work. Only a failure to check is an error."""
    for check, action, rule, template in record.verdicts:
        result = {
            "gen_ai.evaluation.name": check,
            "gen_ai.evaluation.score.label": action.value,
            "gen_ai.evaluation.explanation": template,
            "sixrail.rule": rule,
        }
        span.add_event("gen_ai.evaluation.result", result, when)
        if check == "guard" and rule in ("store_down", "check_failed", "audit_failed"):
            span.set_attribute("error.type", rule)
            span.set_status(trace.StatusCode.ERROR)


def otlp_provider() -> trace.TracerProvider | None:
    """A provider that exports by OTLP over HTTP to the endpoint that the standard variables name, or None."""
    if not any(os.environ.get(name) for name in _ENDPOINTS):
        return None
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise MissingExtra("otlp", "Exporting traces") from None
    resource = Resource.create()
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "sixrail"}))
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider
