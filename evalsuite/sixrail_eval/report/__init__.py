"""One scored run, and the forms that it is shown in: terminal, JSON, Prometheus text and an HTML page."""

from sixrail_eval.report.summary import Report

__all__ = ["Report"]
