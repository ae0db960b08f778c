"""The manual's examples are tests: a page's Python blocks run in order, and its YAML blocks load as policies."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sixrail.policy.load import load_policy

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(rf"(?ms)^(<!-- not run -->\n)?```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [code for skipped, code in found if not skipped]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    environment = os.environ | {"SIXRAIL_KEY": "a passphrase for the examples"}
    run = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "yaml")], ids=lambda page: page.name)
def test_policy_examples_load(page, tmp_path):
    for text in blocks(page, "yaml"):
        (tmp_path / "policy.yaml").write_text(text, encoding="utf-8")
        assert load_policy(tmp_path / "policy.yaml").version == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], target


def test_the_api_reference_is_current_and_every_member_has_a_docstring():
    run = subprocess.run([sys.executable, ROOT / "docs" / "build_api.py"], capture_output=True, encoding="utf-8")
    assert run.stdout == (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), run.stderr or "run `make docs`"


def test_the_lessons_example_learns_survives_and_expires():
    run = subprocess.run([sys.executable, ROOT / "examples" / "lessons.py"], capture_output=True, text=True, check=True)
    assert "slow.test/d: held" in run.stdout and "slow.test/e: Error" in run.stdout
