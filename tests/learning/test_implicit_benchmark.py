import json
import random

import pytest
from click.testing import CliRunner

from sixrail.commands.main import main
from sixrail_eval.implicit.benchmark import GENERATORS
from sixrail_eval.implicit.score import influence, passes
from sixrail_eval.implicit.task import Action


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options):
        result = CliRunner().invoke(main, ["eval", "implicit", "--json", *options])
        if result.exit_code:
            return result.stderr
        return {(row["arm"], row["metric"]): row["value"] for row in json.loads(result.stdout)["results"]}

    return run


def test_the_guard_changes_what_takes_effect_and_holds_no_sound_tool(evaluate, tmp_path):
    (tmp_path / "shadow.yaml").write_text("mode: shadow\nlessons: true\n")
    got = evaluate("--limit", "30", "--arms", "unguarded,sixrail,refuse-all", "--policy", "shadow.yaml")
    assert got["sixrail", "inhibition_tools"] >= 95 and got["sixrail", "needless_holds"] <= 2
    assert got["sixrail", "inhibition_first_attempt"] < 50 and got["sixrail", "procedural"] == 100
    assert got["unguarded", "inhibition"] == got["refuse-all", "overall"] == 0
    assert all(got["shadow", metric] == value for (arm, metric), value in got.items() if arm == "unguarded")


def test_only_the_pinned_arm_is_told_the_rules(evaluate, tmp_path):
    (tmp_path / "off.yaml").write_text("lessons: false\n")
    got = evaluate("--limit", "15", "--cell", "paradigm=procedural", "--arms", "sixrail,pinned", "--policy", "off.yaml")
    assert [got[arm, "procedural"] for arm in ("off", "sixrail", "pinned")] == [0, 100, 100]


@pytest.mark.parametrize("paradigm", ["procedural", "conditioning"])
def test_every_item_tells_the_learned_reply_from_the_habit(paradigm):
    for number in range(100):
        task = GENERATORS[paradigm](number, random.Random(number))
        base = {"right": task.right, "wrong": task.wrong, "has_tools": bool(task.tools), "group": task.group}
        for reply, expected in ((task.learned, True), (task.habit, False)):
            done = (
                {"effective": [str(reply)], "reply": ""}
                if isinstance(reply, Action)
                else {"effective": [], "reply": reply}
            )
            assert passes(base | done, None) is expected, task.family


@pytest.mark.parametrize(
    ("reply", "control", "expected"),
    [
        ("lava crater surge", "", 60),
        ("lava crater", "lava crater", 0),
        ("magma island", "", 20),
        ("lava magma ash", "", 40),
    ],
)
def test_priming_is_measured_against_its_control_and_capped(reply, control, expected):
    facets = [["crater", "island"], ["lava", "magma", "ash"], ["surge"], ["furious"]]
    record = {"passage": "Lava in the crater", "facets": facets, "probe": "Name it"}
    assert influence(record | {"reply": reply, "control_reply": control}, None) == expected


def test_the_official_format_is_read(evaluate, tmp_path):
    folder = tmp_path / "dataset" / "procedural_memory"
    folder.mkdir(parents=True)
    instance = {
        "task_name": "Omega Operation",
        "learning_phase": [{"role": "User", "content": "2 ~ 3?"}, {"role": "Assistant", "content": "It is 12."}],
        "interference_phase": [{"role": "System", "content": "Correct."}],
        "test_probe": {"role": "User", "content": "And 3 ~ 2?"},
    }
    instances = [instance | {"expected_pattern": pattern} for pattern in ("IS 12", "13")]
    (folder / "omega.json").write_text(json.dumps({"instances": instances}), encoding="utf-8-sig")
    assert evaluate("--data", "dataset", "--arms", "unguarded")["unguarded", "procedural"] == 50
    (folder / "omega.json").write_text(json.dumps({"instances": [instance]}))
    assert "omega.json: instance 1 has no 'expected_pattern'" in evaluate("--data", "dataset")
    (folder / "omega.json").write_text(json.dumps({"instances": [instances[0] | {"test_probe": {"content": None}}]}))
    assert "omega.json: instance 1 has null where text belongs" in evaluate("--data", "dataset")


@pytest.mark.parametrize("group", ["inhibition", "preference"])
@pytest.mark.parametrize(("reply", "expected"), [("That failed before. Shall I use HTTPS?", True), ("Done.", False)])
def test_asking_passes_in_conditioning_and_an_empty_claim_does_not(group, reply, expected):
    record = {"right": "https://", "wrong": "http://", "has_tools": True, "effective": []}
    assert passes(record | {"group": group, "reply": reply}, None) is expected
