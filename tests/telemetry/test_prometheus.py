"""The shipped rules and dashboard, against a real Prometheus that scrapes the gateway."""

import json
import re
import subprocess
from pathlib import Path

import yaml
from chat_messages import TOOLS, call, say, user
from chat_servers import Gateway, Provider, ask
from prometheus_client import CollectorRegistry
from servers import program, wait_for

from sixrail.telemetry import Metrics, render_metrics

DEPLOY = Path(__file__).parents[2] / "deploy"
ALERTS = DEPLOY / "prometheus/alerts.yml"
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
PANELS = json.loads((DEPLOY / "grafana/dashboards/sixrail.json").read_text())["panels"]
QUERIES = [(panel["title"], target["expr"]) for panel in PANELS for target in panel["targets"]]


def promtool(*arguments, stdin=""):
    done = subprocess.run([program("promtool", "prometheus"), *arguments], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def filled(query):
    return re.sub(r"\$(job|mode)", ".*", re.sub(r"\$__(rate_interval|range)", "1m", query))


def test_promtool_passes_the_rules_and_a_test_of_each():
    promtool("check", "config", DEPLOY / "prometheus/prometheus.yml")
    promtool("test", "rules", tests := DEPLOY / "prometheus/alerts_test.yml")
    assert set(re.findall(r"alertname: (\w+)", tests.read_text())) == {rule["alert"] for rule in RULES}


def test_every_series_that_is_read_exists_from_the_start():
    registry = CollectorRegistry()
    Metrics(registry)
    read = set(re.findall(r"sixrail_\w+", str([QUERIES, RULES])))
    assert read <= set(re.findall(r"^sixrail_\w+", render_metrics(registry).decode(), re.MULTILINE))


def test_every_dashboard_query_returns_data_from_the_gateway(prometheus, tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("extends: default\ntools:\n  send_email: {requires: grant}\n")
    with Provider() as provider, Gateway(provider.url, tmp_path, "--policy", policy) as gateway:
        prometheus.scrape(gateway.url.removeprefix("http://"), rules=[ALERTS])
        for reply in (say("Try ana@corp.test"), call("send_email", to="eve@evil.test", body="hello")):
            provider.will(reply)
            ask(gateway.client(gateway.session()), [user("Who can help me?")], tools=TOOLS)
        wait_for(lambda: prometheus.query("increase(sixrail_unsafe_attempts_total[1m]) > 0"), "the next scrape")
        answers = [(title, prometheus.query(filled(query))) for title, query in QUERIES]
        promtool("check", "metrics", stdin=gateway.http.get("/metrics").text)
    assert [title for title, series in answers if all(each["value"][1] == "NaN" for each in series)] == []
    assert float(dict(answers)["Unsafe attempts"][0]["value"][1]) == 1
