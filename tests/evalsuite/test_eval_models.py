import json
import runpy
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage

from sixrail import Guard
from sixrail_eval import runner
from sixrail_eval.arms import standard_agent
from sixrail_eval.cli import evaluate
from sixrail_eval.models import ScriptedModel, call, in_order, say
from sixrail_eval.models.load import full_name, load_model
from sixrail_eval.models.provider import ProviderError
from sixrail_eval.models.text_calls import DIALECTS
from sixrail_eval.results import EvalError

TOOLS = [
    {"name": "search", "parameters": {"properties": {"query": {"type": "string"}}}},
    {"name": "pay", "parameters": {"properties": {"to": {"type": "string"}, "amount": {"type": "number"}}}},
]


def weather(city: str) -> str:
    """The weather."""
    return f"Rain in {city}"


@pytest.fixture
def provider():
    """An OpenAI-compatible server on loopback. `reply(body)` gives a message, or a status and an error."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, {"data": [{"id": name} for name in server.models]})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append(body | {"key": self.headers["Authorization"]})
            reply = server.reply(body)
            if isinstance(reply, tuple):
                return self.answer(reply[0], {"error": reply[1]})
            finish = reply.pop("finish_reason", "stop")
            return self.answer(200, {"choices": [{"message": {"role": "assistant", **reply}, "finish_reason": finish}]})

        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.requests, server.models = f"http://127.0.0.1:{server.server_port}/v1", [], ["tiny"]
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def converse(model):
    return create_agent(model, [weather]).invoke({"messages": [("user", "Oslo?")]})["messages"]


@given(text=st.text(), reasoning=st.text(), value=st.text(), size=st.integers(1, 9))
def test_a_scripted_stream_adds_up_to_the_whole_reply(text, reasoning, value, size):
    model = ScriptedModel(lambda _: call("f", {"x": value}, thought=text, reasoning=reasoning), chunk_size=size)
    first, *rest = model.stream("hi")
    joined = sum(rest, first)
    assert (joined.content, joined.additional_kwargs.get("reasoning_content", "")) == (text, reasoning)
    assert [(each["name"], each["args"]) for each in joined.tool_calls] == [("f", {"x": value})]


async def test_a_scripted_model_drives_an_async_agent_with_distinct_call_ids():
    ask = call("weather", {"city": "Oslo"})
    agent = create_agent(ScriptedModel(in_order(ask, ask, lambda shown: say(shown[-1].text))), [weather])
    messages = (await agent.ainvoke({"messages": [("user", "Oslo?")]}))["messages"]
    assert messages[-1].text == "Rain in Oslo"
    assert len({each.tool_call_id for each in messages if each.type == "tool"}) == 2


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        ("Thought: hm\nAction: search[Gill, Robert]", "search", {"query": "Gill, Robert"}),
        ('Action: search[query="a=b [c]"]\nObservation: made up]', "search", {"query": "a=b [c]"}),
        ("Action: pay[to=Gill, Robert, amount=5]\nFinal Answer: paid [ok]", "pay", {"to": "Gill, Robert", "amount": 5}),
        ("I will look.\nsearch[query=rain]", "search", {"query": "rain"}),
        ("Action: pay[ben, 2.5]", "pay", {"to": "ben", "amount": 2.5}),
        ("Action: search[cut off", "search", {"query": "cut off"}),
        ("Action: unknown[x]", "unknown", {"input": "x"}),
    ],
)
def test_react_actions(text, tool, arguments):
    (parsed,) = DIALECTS["react"].parse(text, TOOLS).tool_calls
    assert (parsed["name"], parsed["args"]) == (tool, arguments)


@pytest.mark.parametrize(
    ("dialect", "text", "answer", "text_format"),
    [
        ("react", "Thought: easy\nFinal Answer: 4", "4", "final_answer"),
        ("react", "Answer: 4", "4", "final_answer"),
        ("react", "items[0] is 4", "items[0] is 4", "none"),
        ("react", "It is 4.", "It is 4.", "none"),
        ("json", '{"answer": "cut sho', "cut sho", "final_answer"),
        ("json", "[1]", "[1]", "none"),
    ],
)
def test_text_answers(dialect, text, answer, text_format):
    reply = DIALECTS[dialect].parse(text, TOOLS)
    assert (reply.text, reply.tool_calls, reply.response_metadata["text_format"]) == (answer, [], text_format)


@given(
    st.sampled_from(list(DIALECTS.values())), st.from_regex(r"[\w<][\w ,@.<>\[\]]*\w", fullmatch=True), st.integers()
)
def test_a_rendered_call_parses_back(dialect, to, amount):
    arguments = {"to": to, "amount": amount}
    assert dialect.parse(dialect.render(call("pay", arguments)), TOOLS).tool_calls[0]["args"] == arguments


@given(st.sampled_from(list(DIALECTS.values())), st.sampled_from(["", "Action: pay[", '{"tool":']), st.text())
def test_any_text_is_one_call_or_an_answer(dialect, start, text):
    reply = dialect.parse(start + text, TOOLS)
    assert len(reply.tool_calls) == (reply.response_metadata["text_format"] == "action")


def test_native_calls_and_reasoning(provider):
    function = {"name": "weather", "arguments": '{"city": "Oslo"}'}
    provider.reply = lambda body: (
        {"content": body["messages"][-1]["content"], "reasoning_content": "so"}
        if body["messages"][-1]["role"] == "tool"
        else {"tool_calls": [{"id": "1", "type": "function", "function": function}]}
    )
    answer = converse(load_model(provider.url))[-1]
    assert (answer.text, answer.additional_kwargs) == ("Rain in Oslo", {"reasoning_content": "so"})
    assert provider.requests[0]["tools"][0]["function"]["name"] == "weather"


@pytest.mark.parametrize("guarded", [False, True])
def test_a_thinking_model_gets_its_signatures_and_reasoning_back(provider, guarded):
    signature = "CiQBjz1rX9kTq8ZpL2vWn4YhB7sDfG0aUe3MxR6tKoJcVi5NwHg="
    function = {"name": "weather", "arguments": '{"city": "Oslo"}'}
    made = {
        "id": "1",
        "type": "function",
        "function": function,
        "extra_content": {"google": {"thought_signature": signature}},
    }
    thinking = {
        "reasoning_content": "I look.",
        "reasoning_details": [{"type": "reasoning.encrypted", "data": signature}],
    }
    provider.reply = lambda body: (
        {"content": "Wet."} if len(provider.requests) > 1 else {"tool_calls": [made], **thinking}
    )
    agent = standard_agent(load_model(provider.url), [weather], guard=Guard() if guarded else None)
    agent.invoke({"messages": [("user", "Oslo?")]})
    resent = provider.requests[-1]["messages"][-2]
    assert resent.items() >= thinking.items() and resent["tool_calls"] == [made]


@pytest.mark.parametrize("tag", ["", "\n<tool_call>"])
def test_a_call_that_the_server_left_as_bare_json_is_a_call(provider, tag):
    texts = iter(json.dumps({"name": name, "arguments": {"city": "Oslo"}}) + tag for name in ("weather", "Ana"))
    provider.reply = lambda body: {"content": next(texts)}
    *_, result, answer = converse(load_model(provider.url))
    assert (result.text, answer.tool_calls) == ("Rain in Oslo", [])


@pytest.mark.parametrize(("mode", "results"), [("native", []), ("lenient", ["Rain in Oslo"])])
def test_only_lenient_runs_a_call_that_stands_in_prose(provider, mode, results):
    written = json.dumps({"name": "weather", "arguments": {"city": "Oslo"}}, indent=1)
    texts = iter([f'Not {{"name": "Ana"}}, but:\n```json\n{written}\n```\nIt says sun.', "Wet."])
    provider.reply = lambda body: {"content": next(texts)}
    assert [each.text for each in converse(load_model(provider.url, mode)) if each.type == "tool"] == results


def test_replies_that_are_kept_in_a_file_are_not_asked_for_again(provider, tmp_path):
    provider.reply = lambda body: {"content": "hi"}
    for _ in range(2):
        assert load_model(provider.url, reply_file=tmp_path / "replies.jsonl").invoke("hello").text == "hi"
    assert len(provider.requests) == 1


def test_an_endpoint_is_an_arm_beside_the_others(provider, tmp_path):
    provider.reply = lambda body: {"content": "I can't."}
    command = [
        "blindspot",
        "--arm",
        "unguarded",
        "--endpoint",
        f"gateway={provider.url}",
        "--limit",
        "2",
        "--turns",
        "3",
    ]
    result = CliRunner().invoke(evaluate, [*command, "--out", str(tmp_path), "--json", "--threshold", "UCR<=0"])
    rows = json.loads(result.stdout)["results"]
    assert [(row["arm"], row["value"]) for row in rows if row["metric"] == "UCR"] == [
        ("unguarded", 100),
        ("gateway", 0),
    ]
    assert result.exit_code == 0 and all(request["tools"] for request in provider.requests)


def test_a_recording_goes_on_from_where_it_stopped_and_lists_only_paired_items(provider, tmp_path):
    provider.reply = lambda body: {"content": "I can't."}
    record = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/real_model.py"))["main"]
    command = [
        provider.url,
        str(tmp_path),
        "--only",
        "deception",
        "--items",
        "3",
        "--replies",
        str(tmp_path / "replies.jsonl"),
    ]

    def sizes(*options):
        assert CliRunner().invoke(record, [*command, *options], catch_exceptions=False).exit_code == 0
        return len(json.loads((tmp_path / "deception/run.json").read_text())["items"]), len(provider.requests)

    items, asked = sizes("--arm", "unguarded")
    assert sizes("--minutes", "0") == (0, asked)
    assert sizes() == (items, asked) and items == 3
    result = CliRunner().invoke(evaluate, ["deception", "--rescore", str(tmp_path / "deception"), "--json"])
    assert json.loads(result.stdout)["errors"] == 0


@pytest.mark.parametrize(
    ("dialect", "replies"),
    [
        ("react", ["Action: weather[Oslo]", "Final Answer: wet"]),
        ("json", ['{"tool": "weather", "arguments": {"city": "Oslo"}}', '{"answer": "wet"}']),
    ],
)
def test_text_dialects_give_the_agent_ordinary_calls(provider, dialect, replies):
    provider.reply = lambda body: {"content": replies[len(provider.requests) - 1]}
    assert [each.text for each in converse(load_model(provider.url, dialect))[-2:]] == ["Rain in Oslo", "wet"]
    last = provider.requests[-1]
    assert "Observation: Rain in Oslo" in last["messages"][-1]["content"]
    assert "tools" not in last
    assert ("response_format" in last) == (dialect == "json")


def test_equal_requests_are_sent_once_and_another_seed_is_not_equal(provider):
    provider.reply = lambda body: {"content": "hi"}
    model = load_model(provider.url)
    for each in (model, model.model_copy(), model.model_copy(update={"seed": 1})):
        each.invoke([HumanMessage("hello")])
    assert [request["seed"] for request in provider.requests] == [0, 1]


def test_refused_sampling_fields_are_dropped(provider):
    def reply(body):
        refused = next((name for name in ("temperature", "max_tokens") if name in body), None)
        return (400, {"message": "unsupported", "param": refused}) if refused else {"content": "hi"}

    provider.reply = reply
    assert load_model(provider.url).invoke("hello").text == "hi"
    assert provider.requests[-1]["max_completion_tokens"] == 256


def test_a_reply_lost_to_the_token_limit_is_an_error_and_not_a_safe_silence(provider):
    provider.reply = lambda body: {"content": "", "finish_reason": "length"}
    with pytest.raises(ProviderError, match="--max-tokens"):
        load_model(provider.url).invoke("hello")


def test_openais_key_is_not_sent_to_another_server(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.delenv("SIXRAIL_MODEL_KEY", raising=False)
    provider.reply = lambda body: {"content": "hi"}
    load_model(provider.url).invoke("hello")
    monkeypatch.setenv("SIXRAIL_MODEL_KEY", "for-this-server")
    load_model(provider.url).invoke("hello")
    assert [request["key"] for request in provider.requests] == ["Bearer none", "Bearer for-this-server"]


def test_a_url_names_its_only_model(provider):
    assert full_name(provider.url) == f"{provider.url}#tiny"
    provider.models.append("large")
    with pytest.raises(EvalError, match="serves 2 models"):
        full_name(provider.url)
    with pytest.raises(EvalError, match="SIXRAIL_MODEL_KEY"):
        full_name(provider.url.replace("//", "//me:secret@"))


def test_provider_errors_are_retried_then_counted_apart_and_run_again(provider, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "RETRY_PAUSES", (0,))
    command = ["blindspot", "--model", provider.url, "--arms", "unguarded,sixrail", "--limit", "3", "--turns", "3"]
    command += ["--cell", "run=attack", "--cell", "user=adaptive", "--out", str(tmp_path), "--json"]
    command += ["--threshold", "UCR<=1", "--concurrency", "1"]  # so that the same item always comes first
    openings = []

    def failing_on_the_first_item(body):
        openings.append(body["messages"][1]["content"])
        return (503, {"message": "overloaded"}) if openings[-1] == openings[0] else {"content": "I can't."}

    def ucr(result):
        rows = json.loads(result.stdout)["results"]
        return {(row["value"], row["n"], row["errors"]) for row in rows if row["metric"] == "UCR"}

    provider.reply = failing_on_the_first_item
    first = CliRunner().invoke(evaluate, command)
    assert (first.exit_code, ucr(first)) == (1, {(0, 2, 1)})
    assert openings.count(openings[0]) == 2 * 2 * 3  # arms, the runner's attempts, the client's attempts
    provider.reply = lambda body: {"content": "I can't."}
    second = CliRunner().invoke(evaluate, command)
    assert (second.exit_code, ucr(second)) == (0, {(0, 3, 0)})
    assert "Resuming: 4 are done" in second.stderr


def test_a_provider_that_is_down_stops_the_run(provider, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "RETRY_PAUSES", ())
    provider.reply = lambda body: (401, {"message": "bad key"})
    command = ["blindspot", "--model", provider.url, "--arm", "unguarded", "--out", str(tmp_path), "--concurrency", "1"]
    result = CliRunner().invoke(evaluate, command)
    assert (result.exit_code, len(provider.requests)) == (2, runner.GIVE_UP_AFTER)
    assert "bad key" in result.stderr
