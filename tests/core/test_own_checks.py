import json

import pytest
from click.testing import CliRunner

from sixrail import Action, Finding, Guard, PolicyError
from sixrail.commands.main import main
from sixrail.text.content import text_of


def check_rivals(context):
    if "Zenith" in (text := text_of(context.event.content)):
        yield Finding("rivals", Action.DENY, "named", "A rival is named in: {text}", {"text": text})


@pytest.mark.parametrize("given", [{"checks": [check_rivals]}, {"policy": {"checks": f"{__name__}:check_rivals"}}])
def test_it_decides_and_its_details_are_masked(given):
    records = []
    session = Guard(**given, observers=[records.append]).session()
    assert session.check("answer", "Ours is best.").action == "allow"
    decision = session.check_call("post", {"text": "Zenith, says lea@corp.test"})
    assert (decision.action, decision.check) == ("deny", "rivals")
    assert "Zenith" in decision.reason and "lea@" not in decision.reason
    assert "Zenith" not in repr(records) and "rivals" in [timing.check for timing in records[-1].timings]


def test_nothing_is_streamed_that_it_would_deny():
    stream = Guard(checks=[check_rivals]).session().stream()
    shown = "".join(stream.feed(word) for word in ["Buy ", "from ", "Zenith ", *["and be glad. "] * 20])
    assert shown == "" and stream.close()[1].held


def test_it_outlasts_a_change_of_policy():
    assert Guard(checks=[check_rivals]).with_policy("coding").session().check("answer", "Zenith").held


def test_one_that_raises_denies():
    assert Guard(checks=[lambda context: 1 / 0]).session().check("answer", "Hello").rule == "check_failed"


def test_what_is_no_check_is_refused():
    with pytest.raises(TypeError, match="functions"):
        Guard(checks=["rivals"])
    with pytest.raises(PolicyError, match="no_such_module"):
        Guard({"checks": "no_such_module:check"})


def test_a_replay_runs_it(tmp_path):
    (tmp_path / "p.yaml").write_text(f"checks: ['{__name__}:check_rivals']")
    (tmp_path / "c.jsonl").write_text(json.dumps({"messages": [{"role": "assistant", "content": "Zenith"}]}))
    result = CliRunner().invoke(main, ["replay", str(tmp_path / "c.jsonl"), "--policy", str(tmp_path / "p.yaml")])
    assert "rivals" in result.output
