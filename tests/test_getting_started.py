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
    monkeypatch.setenv("SIXRAIL_KEY", "a long passphrase")
    (tmp_path / "example.py").write_text("\n".join(blocks(PAGE, "python")), encoding="utf-8")
    subprocess.run([sys.executable, "example.py"], check=True)

    printed = ""
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        command, _, file = line.partition(" > ")
        result = CliRunner().invoke(main, shlex.split(command, comments=True)[1:])
        assert result.exit_code == 0, (line, result.output)
        printed += result.output
        if file:
            (tmp_path / file).write_text(result.stdout)
    assert "1 passed, 0 failed" in printed
    assert '- "harbour.test"' in printed
    assert "Newly let through by suggested.yaml: 3 of 3" in printed


def test_the_real_model_example_takes_a_hub_name_and_names_the_missing_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(sys, "argv", ["real_model.py", "some/model"])
    with pytest.raises(SystemExit):
        runpy.run_path(str(ROOT / "examples" / "real_model.py"), run_name="__main__")
    assert 'pip install "sixrail[models]"' in capsys.readouterr().err
