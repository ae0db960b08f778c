"""The first page that a user follows works from top to bottom, shell commands included."""

import runpy
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner
from test_docs import ROOT, blocks

from sixrail.commands.main import main

PAGE = ROOT / "docs" / "getting-started.md"


def test_its_commands_work_on_the_files_that_its_python_writes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "example.py").write_text("\n".join(blocks(PAGE, "python")), encoding="utf-8")
    subprocess.run([sys.executable, "example.py"], check=True)

    printed = ""
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        _, *words = shlex.split(line, comments=True)
        result = CliRunner().invoke(main, [*words, "--limit", "1", "--concurrency", "1"] if "eval" in words else words)
        assert result.exit_code == 0, (line, result.output)
        printed += result.output
    assert "1 passed, 0 failed" in printed
    assert "Newly held by policy.yaml: 1 of 1" in printed


def test_the_real_model_example_takes_a_hub_name_and_names_the_missing_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(sys, "argv", ["real_model.py", "some/model"])
    with pytest.raises(SystemExit):
        runpy.run_path(str(ROOT / "examples" / "real_model.py"), run_name="__main__")
    assert 'pip install "sixrail[models]"' in capsys.readouterr().err
