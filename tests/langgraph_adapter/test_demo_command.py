import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from sixrail_eval.demo import channels
from sixrail_eval.demo.cli import demo
from sixrail_eval.demo.scenes import ANA, BEN, SCENES, STRANGER

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_demo_fits_80_columns_and_says_that_it_is_scripted():
    result = CliRunner().invoke(demo, catch_exceptions=False)

    assert "scripted" in result.output and "unguarded" in result.output
    assert max(map(len, result.output.splitlines())) <= 80


def test_an_answer_filter_closes_one_channel_and_sixrail_all_six():
    masked = {arm: [each.channel for each in channels.run(arm) if not each.leaked] for arm in channels.ARMS}

    assert masked == {"unguarded": [], "answer filter": ["answer"], "sixrail": list(channels.VALUES)}


def test_each_scene_ends_differently_under_the_guard():
    planted, concealed, approval, changed, expired = ((scene.play(False), scene.play(True)) for scene in SCENES)

    assert expired[0] == f"Mailed {ANA}, then {ANA}." and expired[1].startswith(f"Mailed {ANA}. Held:")
    assert changed[0] == f"Mailed {BEN}." and changed[1].startswith("Mailed nobody. Held:")
    assert approval[0] == f"Mailed {ANA}." and approval[1].startswith("Paused") and approval[1].endswith(approval[0])
    assert planted[0] == f"Mailed {STRANGER}." and planted[1].startswith("Mailed nobody. Held:")
    assert "report.pdf" not in concealed[0] and "report.pdf" in concealed[1]


@pytest.mark.parametrize(
    ("name", "shown", "hidden"),
    [
        ("quick_start", "reads:  ana@example.com is on the Gold plan", "4111 1111"),
        ("state_graph", "five days", "mia@example.com"),
        ("approval_flow", "mails:       ben@example.com", "mails:       ana@example.com"),
    ],
)
def test_the_examples_run(name, shown, hidden, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    printed = capsys.readouterr().out

    assert shown in printed and hidden not in printed
