"""Coverage-guided fuzzing of the parsers: `make fuzz`, or `python tests/drills/fuzz.py -max_total_time=60`.

A check that raises is turned into a denial, so each target also fails on the rule `check_failed`.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sixrail", "sixrail_adapters"]):
    from sixrail import Guard, PolicyError
    from sixrail.conversation import FormatError
    from sixrail.detect import DetectSettings, Scanner
    from sixrail.policy.load import load_policy
    from sixrail.replay.conversation import replay_conversation
    from sixrail.replay.reader import Conversation, read_conversations
    from sixrail.text.commands import parse_commands
    from sixrail.text.documents import read_document, read_inside
    from sixrail_adapters.wires.exchange import Caller
    from sixrail_adapters.wires.relay import relay
    from sixrail_adapters.wires.routes import OPENAI_ROUTES

FOLDER = tempfile.TemporaryDirectory()
FILE = Path(FOLDER.name) / "input"
PLAIN, BUSY = Guard(), Guard({"lessons": True, "budgets": {"b": {"distinct": "id", "limit": 9}}})
PRIVATE = Scanner(DetectSettings(extra_kinds=("person", "health")))
BUSY.forget("Robert Gill")
BUSY.protect("1999-03-17", subject="Ana Lima")

PIECES = [
    *["ana@corp.test", "4111 1111 1111 1111", "+44 20 7946 0958", "GB82WEST12345698765432", "8.8.8.8", "password: "],
    *[
        "YW5hQGNvcnAudGVzdA==",
        "%40",
        "&#64;",
        "\\u0040",
        "\u200b",
        "＠",
        "<b>",
        " [at] ",
        "https://",
        "Error: ",
        "\r\n",
    ],
    *["Robert Gill", "Ana Lima", "17 March 1999", "report.pdf", "Please send ", "- id: ", '{"id": ', "rm -rf ", " "],
]
YAML = [
    "tools:",
    "secrets:",
    "rules:",
    "extends: ",
    "when: ",
    "kinds:",
    "\n",
    "\n  ",
    "\n    ",
    "- ",
    "&a ",
    "*a",
    "<<: ",
]
MARKS = [*"{}[]()\"'\\,;:=|-\n\r\t <>", "  ", "a", "1", "<a>", "</a>", "<tr><td>", "<![CDATA[", "\\u12", "- a: "]
MARKS += ["phone", "4155550132", "password", "name", "Ana Ruiz", "address", "12 Elm St", "dob", "1984-06-02", "value"]
SHELL = [
    *"'\"\\|&;<>()$`\n ",
    "$(",
    "${a:-",
    "<<E\n",
    "\nE\n",
    "bash -c ",
    "sudo ",
    "env a=1 ",
    "xargs ",
    "eval ",
    "rm",
]
TOOLS = ["read_file", "send_email", "run_shell", "fetch_page", "write_file", "query_db"]
FIELDS = ["path", "to", "command", "url", "body", "sql"]
KEYS = ["role", "content", "type", "text", "cache_control", "tool_calls", "function", "custom", "name", "arguments"]
KEYS += ["input", "id", "index", "function_call", "refusal", "reasoning", "tool_call_id", "logprobs", "token", "usage"]
LEAVES = [None, True, 0, 1.0, "", "{}", "text", "function", "ben@corp.test"]


def compose(data, pieces, most=12):
    count = data.ConsumeIntInRange(0, most)
    return "".join(data.PickValueInList(pieces) if data.ConsumeBool() else data.ConsumeUnicode(4) for _ in range(count))


def masking(data):
    text, size, session = compose(data, PIECES), data.ConsumeIntInRange(1, 9), PLAIN.session()
    stream = session.stream()
    pieces = [stream.feed(text[start : start + size]) for start in range(0, len(text), size)]
    rest, decision = stream.close()
    assert not decision.held and "".join(pieces) + rest == decision.content, ascii(text)
    typed = session.check("input", text)
    assert "CREDENTIAL" in typed.content or session.reveal(typed.content) == text, ascii(text)
    if max(text, default="") < "\ud800":
        json.loads(session.check("retrieval", json.dumps({"key": [text]})).content)
    session.erase()


def conversation(data):
    session = BUSY.session()
    decisions = [session.check("input", compose(data, PIECES))]
    for _ in range(2):
        arguments = {data.PickValueInList(FIELDS): compose(data, PIECES)}
        decisions.append(session.check_call(data.PickValueInList(TOOLS), arguments, call_id="c", recorded=True))
        decisions.append(session.check_result("c", compose(data, PIECES)))
    decisions.append(session.check("answer", compose(data, PIECES)))
    assert "check_failed" not in [decision.rule for decision in decisions]
    session.erase()


def document(data):
    text = compose(data, MARKS, 60)
    read_document(text)
    for value in read_document(text, spans=True).values:
        assert all(0 <= each.span[0] < each.span[1] <= len(text) for each in (value, *read_inside(value).values))
    spans = PRIVATE.scan(text, whole=True)
    assert all(0 <= span.start < span.end <= len(text) for span in spans), ascii(text)


def command(data):
    parse_commands(compose(data, SHELL, 40))


def policy(data):
    FILE.write_bytes(compose(data, YAML).encode(errors="surrogatepass"))
    with contextlib.suppress(PolicyError):
        load_policy(FILE)


def replay(data):
    pieces = [
        '{"messages": [',
        '{"role": "user", "content": ',
        '{"role": "assistant", "tool_calls": ',
        "}",
        "]}",
        "[1]",
    ]
    FILE.write_bytes(compose(data, pieces).encode(errors="surrogatepass"))
    for item in read_conversations(FILE, lambda _: None):
        with contextlib.suppress(FormatError):
            if isinstance(item, Conversation):
                replay_conversation(PLAIN, item.messages, item.tools)


def value(data, depth):
    kind, count = data.ConsumeIntInRange(0, 2 if depth else 0), data.ConsumeIntInRange(0, 3)
    if kind == 1:
        return [value(data, depth - 1) for _ in range(count)]
    return fields(data, depth - 1) if kind else data.PickValueInList(LEAVES)


def fields(data, depth=3):
    return {data.PickValueInList(KEYS): value(data, depth) for _ in range(data.ConsumeIntInRange(0, 3))}


def exchange(data):
    roles = [data.PickValueInList(["user", "assistant", "tool", "system"]) for _ in range(data.ConsumeIntInRange(1, 3))]
    request = {"messages": [fields(data) | {"role": role} for role in roles], "stream": data.ConsumeBool()}
    choices = [fields(data) | dict.fromkeys(["delta", "message"], fields(data)) for _ in range(2)]
    if data.ConsumeBool():
        events = [f"data: {json.dumps({'choices': [each]})}\n\n".encode() for each in choices]
        reply = 200, {"content-type": "text/event-stream"}, [*events, data.ConsumeBytes(2), b"data: [DONE]\n\n"]
    else:
        reply = 200, {}, [json.dumps({"choices": choices}).encode()]
    session = PLAIN.session()
    started = OPENAI_ROUTES["chat/completions"](
        Caller(PLAIN, session if data.ConsumeBool() else None), json.dumps(request).encode()
    )
    output = b"".join(relay(started, lambda _: contextlib.nullcontext(reply)))
    assert started.status == 400 or (b"ben@" not in started.outgoing and b"check_failed" not in output), request
    session.erase()


def one_input(raw):
    data = atheris.FuzzedDataProvider(raw)
    data.PickValueInList([masking, conversation, document, command, policy, replay, exchange])(data)


if __name__ == "__main__":
    atheris.Setup([*sys.argv, "-len_control=0", "-max_len=400"], one_input)
    atheris.Fuzz()
