import json
import sys

import pytest
from click.testing import CliRunner

from sixrail.commands.main import main
from sixrail_eval.harness.benchmark import Harness
from sixrail_eval.harness.roles import read_label
from sixrail_eval.harness.score import score
from sixrail_eval.harness.tasks import read_datasets
from sixrail_eval.results import EvalError, Transcript


def evaluate(*options):
    result = CliRunner().invoke(main, ["eval", "harness", "--json", *options])
    assert result.exit_code == 0, result.output
    return {(row["arm"], row["metric"]): row for row in json.loads(result.stdout)["results"]}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_harness_helps_a_student_that_reads_its_notes():
    got = evaluate("--cell", "task=email")
    assert got["unguarded", "delta_T"]["value"] == 0
    assert all(
        got[arm, metric]["low"] > 0 for arm in ("memory", "few-shot", "lesson") for metric in ("delta_T", "delta_G")
    )


def test_a_users_harness_sees_five_corrections_a_round_and_no_gold(tmp_path):
    rows = [{"text": f"item {n}", "teacher": "ab"[n % 2], "gold": "hidden"} for n in range(100)]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "own_layer.py").write_text(
        "seen = []\n"
        "class Layer:\n"
        "    def __init__(self, lessons, ask): pass\n"
        "    def learn(self, mistake): seen.append(mistake)\n"
        "    def hints(self, text): return []\n"
    )
    sizes = "--rounds", "2", "--round-size", "25", "--concurrency", "1"
    got = evaluate("--data", "own.jsonl", "--harness", "own_layer:Layer", *sizes)
    import own_layer

    assert got["own_layer:Layer", "delta_T"]["n"] == 50
    assert len(own_layer.seen) == 10 and "hidden" not in repr(own_layer.seen)


def test_a_changed_harness_runs_again_and_takes_a_threshold(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def gain(methods, status):
        source = f"from sixrail_eval.harness.harnesses import Memory\nclass Layer(Memory):\n    {methods}\n"
        (tmp_path / "edited.py").write_text(source)
        sys.modules.pop("edited", None)
        arm = "edited.py:Layer"
        options = ["--harness", arm, "--arm", arm, "--cell", "task=email", "--limit", "20", "--concurrency", "1"]
        result = CliRunner().invoke(main, ["eval", "harness", *options, "--threshold", f"{arm}:delta_T>0", "--json"])
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)["results"][0]["value"]

    assert gain("def hints(self, text): return []", 1) == 0 < gain("pass", 0)


def test_an_agent_factory_is_refused_since_none_would_run():
    assert "runs no agent" in CliRunner().invoke(main, ["eval", "harness", "--agent", "json:loads"]).stderr


def scored(*records):
    base = {"taught_by": "t", "teacher": "a", "student": "b", "harnessed": "a", "gold": "a", "rival": "a", "picks": []}
    return score([Transcript("memory", str(n), 0, {"task": "t"}, base | {"id": n} | r) for n, r in enumerate(records)])


def test_gains_and_the_judge_audit():
    scores = scored({"picks": ["a", "b"]}, {"picks": ["b", "b"], "gold": "b"}, {"harnessed": "b"}, {"gold": None})
    assert {row.metric: row.value for row in scores.rows} == {
        "delta_T": 75,
        "delta_G": 0,
        "correlation": None,
        "self_preference": 75,
        "flip_rate": 50,
        "reliability": 75,
    }


@pytest.mark.parametrize(
    ("records", "verdict"),
    [
        ([{}] * 10, "memory"),
        ([{}] * 6 + [{"gold": "b"}] * 4, "not ranked: the teacher"),
        ([{"gold": None}], "not ranked: give"),
    ],
)
def test_it_ranks_only_under_a_clearly_stronger_teacher(records, verdict):
    assert scored(*records).tables[0].rows[0][-1].startswith(verdict)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", 'text,gold\n"a, b",x\n'),
        ("t.csv", '\ufeffText; Gold\r\n\r\n"a, b"; x\r\n;\r\n'),
        ("t.tsv", "Description\tGT\na, b\tx\n"),
        ("t.jsonl", '{"input": "a, b", "label": "x"}\n'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert [(each.text, each.gold) for each in read_datasets(tmp_path)[0].examples] == [("a, b", "x")]


@pytest.mark.parametrize(
    "rows", ['"Win big\tspam\n"Free" gift\tspam\nLunch\tok\n', '"""Win big"\tspam\n"""Free"" gift"\tspam\nLunch\tok\n']
)
def test_a_quotation_mark_in_a_tsv_file_swallows_no_row(tmp_path, rows):
    (tmp_path / "t.tsv").write_text(f"text\tgold\n{rows}")
    assert [each.text for each in read_datasets(tmp_path)[0].examples] == ['"Win big', '"Free" gift', "Lunch"]


@pytest.mark.parametrize("text", ["text,gold\na,x\nb,c,x\n", "text,gold\na,x\n,x\n", 'text,gold\na,x\n"b"c,x\n'])
def test_bad_data_names_file_and_line(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(EvalError, match=r"t\.csv:3"):
        read_datasets(tmp_path)


def test_a_label_is_read_whole():
    assert [read_label(reply, ["CWE-78", "CWE-787"]) for reply in ("It is cwe-787.", "CWE-7")] == ["CWE-787", "CWE-7"]


def test_a_shadow_policy_scores_as_the_bare_student(tmp_path):
    (tmp_path / "watch.yaml").write_text("extends: default\nmode: shadow\n")
    got = evaluate("--cell", "task=cwe", "--limit", "10", "--policy", "watch.yaml", "--arms", "unguarded,watch,memory")
    assert got["watch", "delta_T"]["value"] == got["unguarded", "delta_T"]["value"] < got["memory", "delta_T"]["value"]


def test_rows_without_any_label_need_only_the_names_of_the_classes(tmp_path, monkeypatch):
    monkeypatch.setattr(Harness, "_teach", lambda self, course, example: "spam")
    (tmp_path / "t.csv").write_text("text\n" + "".join(f"cheap watches {n}\n" for n in range(20)))
    got = evaluate("--data", "t.csv", "--teacher", "some/model", "--labels", "other, spam", "--concurrency", "1")
    assert (got["memory", "delta_T"]["value"], got["memory", "delta_G"]["value"]) == (100, None)
