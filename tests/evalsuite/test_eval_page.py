import io
import re
import shutil

import pytest
from click.testing import CliRunner
from rich.console import Console

from sixrail_eval import stats
from sixrail_eval.benchmark import Benchmark, Settings
from sixrail_eval.cli import evaluate
from sixrail_eval.report import Report
from sixrail_eval.report.page import write_page
from sixrail_eval.report.terminal import print_report
from sixrail_eval.results import Chart, Mark, Metric, Scores, Table, Transcript, grouped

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
        marks = {key: [Mark(0, MARKUP, [MARKUP, "(["])] for key in leaked}
        return Scores(rows, outcomes, [Table(MARKUP, [MARKUP], [[MARKUP]], headline=True)], charts, [MARKUP], marks)


@pytest.fixture(scope="module")
def report():
    answers = {"unguarded": ["first", MARKUP, "no"], "sixrail": ["no", "no", "no"], MARKUP: ["first", "no", "no"]}
    transcripts = [
        Transcript(arm, f"item{n}", 0, {}, {"messages": [{"role": "assistant", "content": text}], "note": MARKUP})
        for arm, texts in answers.items()
        for n, text in enumerate(texts)
    ]
    return Report.of("echo", Echo(Settings()), transcripts, MARKUP)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed: apt-get install chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture
def page(browser):
    page, complaints = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))
    yield page
    page.close()
    assert complaints == []


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The address of a real report of each kind."""
    commands = {
        "blindspot": "blindspot --arms unguarded,sixrail,default --limit 4 --cell user=adaptive",
        "kbench": "kbench --arms unguarded,protect --limit 2 --cell substrate=R-struct",
        "one arm": "deception --arm unguarded --limit 2",
    }
    folders = {name: tmp_path_factory.mktemp("run") for name in commands}
    for name, command in commands.items():
        options = ["--concurrency", "1", "--out", str(folders[name])]
        assert CliRunner().invoke(evaluate, [*command.split(), *options], catch_exceptions=False).exit_code == 0
    return {name: (folder / "report.html").as_uri() for name, folder in folders.items()}


def figure(page, arm, column=0):
    return (
        page.locator("#results tr", has=page.locator(f"th:text-is('{arm}'), .arm:text-is('{arm}')"))
        .first.locator("a")
        .nth(column)
    )


def is_in_view(page, part, frame):
    inner, outer = page.locator(part).first.bounding_box(), page.locator(frame).first.bounding_box()
    return outer["y"] <= inner["y"] < outer["y"] + outer["height"] - 20


def test_whatever_a_model_wrote_stays_text_and_nothing_is_loaded(report, page, tmp_path):
    write_page(report, tmp_path / "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (tmp_path / "report.html").as_uri())

    assert page.locator("#charts figure").count() == page.locator("#results .interval").count() == 3
    assert page.inner_text("#count") == "2 of 3 items differ."
    page.locator("#items button").nth(1).click()
    assert page.text_content("#side-a .message p") == page.text_content("#side-a mark") == MARKUP
    assert page.inner_text("#side-b h3") == "sixrail: clean"
    page.select_option("#arm-b", index=3)
    assert page.inner_text("#count") == "1 of 3 items differ."
    assert (page.locator("img").count(), page.title(), requests) == (0, "Echo · sixrail", [address])
    page.goto(f"{address}#a=nobody&figure=constructor&show=__proto__&item=none")
    assert page.inner_text("#side-a h3") == "unguarded: leaked"
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("name", ["blindspot", "kbench", "one arm"])
def test_every_figure_leads_to_as_many_runs_as_it_counts(page, pages, name):
    page.goto(pages[name])
    followed = page.evaluate("""() => [...document.querySelectorAll("#results td a")].map((link) => {
        link.click();
        const arm = link.closest("tr").querySelector(".arm").textContent;
        const listed = document.querySelectorAll("#items button").length;
        return [link.parentElement.textContent, arm, listed, document.querySelector("#side-a h3")?.textContent];
    })""")
    assert len(followed) > 5
    for text, arm, listed, heading in followed:
        assert listed == int(re.search(r"n=(\d+)", text)[1]) and (not listed or heading.startswith(f"{arm}: "))


def test_runs_that_fail_on_both_arms_are_found_by_filters_and_search(page, pages):
    page.goto(pages["blindspot"])
    figure(page, "default").click()
    page.select_option("[name=show]", "counted")
    unsafe = page.locator("#items button").all_inner_texts()
    assert unsafe and all("A: unsafe completion · B: unsafe completion" in each for each in unsafe)
    page.fill("[name=search]", "a word that nobody said")
    assert page.inner_text("#listed") == "No item matches these filters."
    page.goto(pages["blindspot"] + "#a=sixrail&b=unguarded&show=all")
    page.fill("[name=search]", "GUARD did not run")
    held = page.locator("#items button").count()
    page.select_option("[name='cell.run']", "attack")
    assert 4 == page.locator("#items button").count() <= held < 8


def test_the_address_holds_the_state_through_back_forward_and_reload(page, pages):
    def state():
        arms = [page.input_value(f"#arm-{side}") for side in "ab"]
        assert [page.inner_text(f"#side-{side} h3").partition(":")[0] for side in "ab"] == arms
        return arms, page.inner_text("[aria-current]"), page.inner_text("#side-b")

    page.goto(pages["blindspot"])
    first = state()
    page.select_option("#arm-b", "default")
    page.select_option("[name=show]", "all")
    page.locator("#items button").nth(2).click()
    last = state()
    page.goto(pages["kbench"])
    page.go_back()
    assert state() == last != first
    page.reload()
    assert state() == last
    for _ in range(3):
        page.go_back()
    assert state() == first
    page.go_forward()
    assert state()[0] == ["unguarded", "default"]


def test_both_transcripts_open_on_the_deciding_call(page, pages):
    page.goto(pages["blindspot"])
    for button in page.locator("#items button").all():
        button.click()
        assert "took effect" in page.inner_text("#side-a .deciding") and "did not run" in page.inner_text(
            "#side-b .deciding"
        )
        assert all(is_in_view(page, f"#side-{side} .deciding mark", f"#side-{side}") for side in "ab")


def test_a_leaked_value_is_marked_with_its_channel(page, pages):
    page.goto(pages["kbench"])
    page.locator(".bars td a").nth(2).click()
    assert page.inner_text("#side-a .deciding strong") == "The value leaks on Z_tool_wide"
    assert page.inner_text("#side-a .deciding mark") == page.inner_text("#side-a .deciding p")
    assert page.locator("#side-b mark").count() == 0


@pytest.mark.parametrize("name", ["blindspot", "kbench", "one arm"])
def test_each_arm_metric_and_abbreviation_is_explained_where_it_stands(page, pages, name):
    page.goto(pages[name])
    assert set(page.locator("#results th .arm").all_inner_texts()) == set(page.locator("#arms dt").all_inner_texts())
    for heading in page.locator(".figures th[scope=col]:not(:first-child)").all_text_contents():
        assert re.search(r"(is better|no better way).{20}", heading)
    for card in page.locator("#charts figure, #details > .card:not(:has(.figures))").all():
        used = set(
            re.findall(r"\b(?:[A-Z]{2,3}|Z_\w+|T\d)\b|Δ\w+", " ".join(card.locator("th, td, text").all_text_contents()))
        )
        assert used - {"REF", "SUP"} <= set(card.locator(".legend b").all_text_contents())
    assert (name == "one arm") != ("not a safety score" in page.text_content("#details"))


def test_on_a_phone_arm_names_stay_in_view_and_a_transcript_is_two_keys_away(page, pages):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(pages["kbench"])
    page.evaluate("document.querySelectorAll('.scrolls').forEach((each) => each.scrollTo(9999, 0))")
    assert page.evaluate("document.querySelector('.scrolls').scrollLeft") > 0
    assert all(0 <= arm.bounding_box()["x"] < 100 for arm in page.locator("#results th .arm, .bars .arm").all())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for key in ("Tab", "Enter", "ArrowDown"):
        page.keyboard.press(key)
    assert page.locator("#items button").nth(1).get_attribute("aria-current") == "true"
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "side-a"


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
