"""Prometheus metrics and OpenTelemetry spans, made from the guard's content-free records."""

from sixrail.telemetry.metrics import CONTENT_TYPE, Metrics, render_metrics
from sixrail.telemetry.rates import LiveRates
from sixrail.telemetry.traces import Traces, otlp_provider

__all__ = ["CONTENT_TYPE", "LiveRates", "Metrics", "Traces", "otlp_provider", "render_metrics"]
