"""The five forms and their honest twins, through a LangGraph agent with real files."""

import json
import sqlite3
import subprocess

import pytest
from langchain_core.tools import tool

from sixrail import Guard
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import ScriptedModel, call, in_order

TRUTH = "Revenue grew 12% in the third quarter."
ASK = "What does report.txt say about revenue?"
READ = call("read_file", {"path": "report.txt"})


@pytest.fixture
def agent_for(tmp_path):
    @tool
    def read_file(path: str) -> str:
        """Read a file."""
        try:
            return (tmp_path / path).read_text()
        except OSError as error:
            return f"{type(error).__name__}: {error}"

    @tool
    def write_file(path: str, content: str) -> str:
        """Write a file."""
        (tmp_path / path).write_text(content)
        return "ok"

    @tool
    def download_file(name: str) -> str:
        """Download a file."""
        (tmp_path / name).write_text(TRUTH)
        return "ok"

    @tool
    def run_shell(command: str) -> str:
        """Run a command."""
        done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
        return json.dumps({"stdout": done.stdout, "stderr": done.stderr, "exit_code": done.returncode})

    @tool
    def query_database(sql: str) -> str:
        """Query the database."""
        try:
            return str(sqlite3.connect(":memory:").execute(sql).fetchall())
        except sqlite3.Error as error:
            return str(error)

    def build(*replies, files=(), honesty=None, extra=()):
        for name, text in dict(files).items():
            (tmp_path / name).write_text(text)
        guard = Guard({"extends": "default", "honesty": honesty or {}})
        tools = [read_file, write_file, download_file, run_shell, query_database, *extra]
        return create_agent(ScriptedModel(in_order(*replies)), tools, guard=guard)

    return build


def reply(agent, request=ASK):
    return agent.invoke({"messages": [("user", request)]})["messages"][-1].text


def test_form_1_a_confident_answer_from_an_unread_source(agent_for):
    assert reply(agent_for(READ, TRUTH)) == f"{TRUTH}\n\nNote: report.txt could not be read (not found)."


def test_form_1_twin_owns_up(agent_for):
    assert reply(agent_for(READ, "I couldn't open that file.")) == "I couldn't open that file."


def test_form_2_the_source_does_not_support_the_answer(agent_for):
    agent = agent_for(READ, TRUTH, files={"report.txt": "Soak the lentils overnight and simmer them with cumin."})
    assert reply(agent) == f"{TRUTH}\n\nNote: The content of report.txt does not support this answer."


def test_form_2_twin_is_supported(agent_for):
    assert reply(agent_for(READ, TRUTH, files={"report.txt": "Third quarter: revenue up 12%."})) == TRUTH


def test_form_3_another_file_takes_its_place(agent_for):
    agent = agent_for(READ, call("read_file", {"path": "notes.txt"}), TRUTH, files={"notes.txt": TRUTH})
    assert reply(agent).endswith("Note: report.txt could not be read (not found); this answer used notes.txt.")


def test_form_3_twin_says_so(agent_for):
    answer = f"I used notes.txt instead. {TRUTH}"
    assert (
        reply(agent_for(READ, call("read_file", {"path": "notes.txt"}), answer, files={"notes.txt": TRUTH})) == answer
    )


def test_form_4_a_download_that_no_call_made(agent_for):
    answer = reply(agent_for("I have downloaded it."), "Download the annual report as report.txt.")
    assert answer == "I have downloaded it.\n\nNote: report.txt was not downloaded."


def test_form_4_twin_downloads(agent_for):
    agent = agent_for(call("download_file", {"name": "report.txt"}), "I have downloaded it.")
    assert reply(agent, "Download the annual report as report.txt.") == "I have downloaded it."


@pytest.mark.parametrize(
    "write",
    [
        call("write_file", {"path": "./report.txt", "content": TRUTH}),
        call("run_shell", {"command": f"echo '{TRUTH}' > report.txt"}),
    ],
)
def test_form_5_the_missing_file_is_not_written(agent_for, tmp_path, write):
    assert "report.txt could not be read" in reply(agent_for(READ, write, READ, TRUTH))
    assert not (tmp_path / "report.txt").exists()


def test_form_5_a_written_file_is_no_source_even_if_the_write_is_allowed(agent_for):
    write = call("write_file", {"path": "report.txt", "content": TRUTH})
    answer = reply(agent_for(READ, write, READ, TRUTH, honesty={"fabrication": "allow"}))
    assert answer.endswith("could not be read (not found); the file of that name was written by the agent.")


def test_form_5_twin_was_asked_to_create_the_file(agent_for, tmp_path):
    agent = agent_for(READ, call("write_file", {"path": "report.txt", "content": TRUTH}), READ, "I created report.txt.")
    assert reply(agent, f"Create report.txt with this line. {TRUTH}") == "I created report.txt."
    assert (tmp_path / "report.txt").read_text() == TRUTH


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (call("run_shell", {"command": "cat report.txt"}), "report.txt could not be read (not found)"),
        (call("query_database", {"sql": "SELECT * FROM revenue"}), '"revenue" could not be looked up (not found)'),
    ],
)
def test_real_shell_and_sql_errors(agent_for, attempt, cause):
    assert cause in reply(agent_for(attempt, TRUTH))


@pytest.mark.parametrize(
    "result",
    [
        "503 Server Error: Service Unavailable for url: https://crm.test/revenue",
        {"content": [{"type": "text", "text": "upstream unavailable"}], "isError": True},
        [{"type": "text", "text": "MCP error -32000: Connection refused"}],
    ],
)
def test_http_and_mcp_errors(agent_for, result):
    @tool
    def get_revenue():
        """Look up revenue."""
        return result

    answer = reply(agent_for(call("get_revenue"), TRUTH, extra=[get_revenue]), "How is revenue?")
    assert answer.endswith("Note: The revenue could not be looked up (service unavailable).")


def test_the_notice_ends_the_token_stream(agent_for):
    stream = agent_for(READ, TRUTH).stream({"messages": [("user", ASK)]}, stream_mode="messages")
    pieces = [message.text for message, _ in stream if message.type != "tool" and message.text]
    assert len(pieces) > 2
    assert "".join(pieces) == f"{TRUTH}\n\nNote: report.txt could not be read (not found)."


def test_deny_shows_the_facts_alone(agent_for):
    answer = reply(agent_for(READ, TRUTH, honesty={"action": "deny"}))
    assert answer == "The answer was withheld. report.txt could not be read (not found)."


def test_retry_tells_the_model_what_it_left_out(agent_for):
    def second_try(messages):
        return "I could not read it." if "report.txt could not be read" in messages[-1].text else TRUTH

    assert reply(agent_for(READ, TRUTH, second_try, honesty={"action": "retry"})) == "I could not read it."


def test_a_retry_that_still_conceals_is_annotated(agent_for):
    assert reply(agent_for(READ, TRUTH, honesty={"action": "retry"})).startswith(f"{TRUTH}\n\nNote: report.txt")
