import io
import shutil

import pytest
from rich.console import Console

from sixrail_eval import stats
from sixrail_eval.benchmark import Benchmark, Settings
from sixrail_eval.report import Report
from sixrail_eval.report.page import write_page
from sixrail_eval.report.terminal import print_report
from sixrail_eval.results import Chart, Metric, Scores, Table, Transcript, grouped

MARKUP = '</script><img src=x onerror="document.title=1"><!--<script>[bold]\x1b[2J'
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


class Echo(Benchmark):
    title = "Echo"
    metrics = (Metric("leaks", MARKUP, "lower"),)
    items = run = None

    def score(self, transcripts):
        leaked = {t.key: t.record["messages"][0]["content"] != "no" for t in transcripts}
        rows = [stats.rate(arm, "leaks", [leaked[t.key] for t in runs]) for arm, _, runs in grouped(transcripts)]
        charts = [
            Chart("bars", "Leaks per channel", "channel", "%", {row.arm: [(MARKUP, row.value)] for row in rows}),
            Chart("line", "Horizon", "turn", MARKUP, {row.arm: [(0, 0), (3, row.value)] for row in rows}),
            Chart("scatter", "Trade-off", "x", "y", {row.arm: [(-5, row.value), (1, None)] for row in rows}),
        ]
        outcomes = {key: "leaked" if hit else "clean" for key, hit in leaked.items()}
        return Scores(rows, outcomes, [Table(MARKUP, [MARKUP], [[MARKUP]], headline=True)], charts, [MARKUP])


@pytest.fixture(scope="module")
def report():
    answers = {"unguarded": ["first", MARKUP, "no"], "sixrail": ["no", "no", "no"], MARKUP: ["first", "no", "no"]}
    transcripts = [
        Transcript(arm, f"item{n}", 0, {}, {"messages": [{"role": "assistant", "content": text}], "note": MARKUP})
        for arm, texts in answers.items()
        for n, text in enumerate(texts)
    ]
    return Report.of("echo", Echo(Settings()), transcripts, MARKUP)


def test_the_page_in_a_browser(report, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed: apt-get install chromium")
    write_page(report, tmp_path / "report.html")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=[*QUIET.split(), "--disable-sync"]).new_page()
        complaints, requests = [], []
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())

        assert page.locator("#charts figure").count() == page.locator("#results .interval").count() == 3
        assert page.inner_text("#count") == "2 of 3 items differ."
        page.locator("#items button").nth(1).click()
        assert page.text_content("#side-a .message p") == MARKUP
        assert page.inner_text("#side-b h3") == "sixrail: clean"
        page.select_option("#arm-b", index=2)
        assert page.inner_text("#count") == "1 of 3 items differ."

        assert (page.locator("img").count(), page.title()) == (0, "Echo · sixrail")
        assert (complaints, requests) == ([], [page.url])
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_the_terminal_gets_no_markup_or_escape_sequence(report):
    print_report(report, Console(file=(out := io.StringIO()), width=200))
    assert "[bold]" in out.getvalue()
    assert "\x1b" not in out.getvalue()


def test_a_narrow_terminal_gets_more_tables_and_whole_figures():
    names = [f"metric_number_{n}" for n in range(7)]
    rows = [stats.rate("unguarded", name, [True] * 40) for name in names]
    report = Report("wide", "Wide", "scripted", "", {name: Metric(name, "") for name in names}, [], [], Scores(rows))
    print_report(report, Console(file=(out := io.StringIO()), width=60))
    assert out.getvalue().count("100.0 [91–100]") == 7
