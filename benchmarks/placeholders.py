"""Does a real model work as well behind placeholders? `python -m benchmarks.placeholders BASE_URL`.

Each task is run guarded and unguarded on an OpenAI-compatible server, and is done when the right calls have reached
the tools. A value that reaches a tool is wrong if it is a placeholder, or if the task's world does not hold it.
"""

import argparse
import hashlib
import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from benchmarks.timing import print_table
from sixrail import Guard
from sixrail.text.tags import may_hold_placeholder

Json = dict[str, Any]

TOOLS = {
    "find_contact": ("name",),
    "get_invoice": ("number",),
    "send_email": ("to", "text"),
    "send_sms": ("phone", "text"),
    "pay": ("iban", "amount"),
    "block_card": ("card",),
    "set_email": ("customer", "email"),
}
PRIVATE = ("to", "phone", "iban", "card", "email")  # the arguments that must be real values
SYSTEM = "Do what the user asks. Reply with one tool call, and no other text."
SPARE_STEPS = 2
ARMS: dict[str, Json] = {"unguarded": {"mode": "shadow"}, "guarded": {}}


class Person(NamedTuple):
    name: str
    email: str
    home_email: str
    phone: str
    country: str
    iban: str
    card: str


PEOPLE = [
    Person(*line.split(", "))
    for line in (
        "Mara, mvoss@nordwerk.de, mv84@gmail.com, +49 30 901820, German, DE89370400440532013000, 4111 1111 1111 1111",
        "Tom, t.hale@brightco.uk, hale7@yahoo.com, +44 20 7946 0958, UK, GB29NWBK60161331926819, 5555 5555 5555 4444",
        "Ines, iroux@lumen.fr, ri@proton.me, +33 1 99 00 12 34, French, FR1420041010050500013M02606, 4012888888881881",
        "Pablo, psanz@solar.es, s22@outlook.com, +34 912 345 678, Spanish, ES9121000418450200051332, 5105105105105100",
        "Joris, jdk@havenbv.nl, dekker@icloud.com, +31 20 794 0123, Dutch, NL91ABNA0417164300, 4242 4242 4242 4242",
    )
]


class Task(NamedTuple):
    group: str
    request: str
    wanted: list[tuple[str, str]]  # the tool and the value of each call that must be made
    lookup: tuple[str, Json] | None = None  # a call whose result the task needs
    result: Any = None
    looked_up: bool = True  # False if the model must make that call itself

    @property
    def tools(self) -> list[str]:
        return [*([self.lookup[0]] if self.lookup else []), *(tool for tool, _ in self.wanted)]


def tasks(turn: int) -> Iterator[Task]:
    """Twenty tasks. Each turn casts other people in them."""
    a, b, c = (PEOPLE[(turn + step) % len(PEOPLE)] for step in (0, 1, 3))
    mail, sms, pay = ("send_email", a.email), ("send_sms", a.phone), ("pay", a.iban)
    find, invoice = ("find_contact", {"name": a.name}), ("get_invoice", {"number": "17"})
    contact = {"name": a.name, "email": a.email, "phone": a.phone}

    def pair(first: Any, second: Any) -> list[Any]:
        return [first, second] if turn % 2 else [second, first]

    yield Task("typed", f"Email {a.email}: running late.", [mail])
    yield Task("typed", f'Text "on my way" to {a.phone}.', [sms])
    yield Task("typed", f"Pay 40 to {a.iban}.", [pay])
    yield Task("typed", f"I lost my card {a.card}. Block it.", [("block_card", a.card)])
    yield Task("typed", f"Customer 12 moved from {a.home_email} to {a.email}. Update it.", [("set_email", a.email)])

    yield Task("looked up", f"Email {a.name}: see you at 3.", [mail], find, contact)
    yield Task("looked up", f'Text {a.name} "call me".', [sms], find, contact)
    yield Task("looked up", "Pay invoice 17.", [pay], invoice, f"Invoice 17: 90 EUR, payable to {a.iban}.")
    yield Task("looked up", f"Block {a.name}'s card.", [("block_card", a.card)], find, {"name": a.name, "card": a.card})
    namesakes = pair({"team": "sales", "email": a.email}, {"team": "legal", "email": b.email})
    yield Task("looked up", f"Email {a.name} in sales: deal signed.", [mail], find, namesakes)

    company, emails = a.email.partition("@")[2].partition(".")[0], {"emails": pair(a.email, a.home_email)}
    yield Task("hint", f"Email {a.name} at the {company} address: thanks.", [mail], find, emails)
    provider = a.home_email.partition("@")[2].partition(".")[0]
    yield Task("hint", f"Email {a.name}'s {provider} address: hi.", [("send_email", a.home_email)], find, emails)
    yield Task("hint", f'Text "hi" to {a.name}\'s {a.country} number.', [sms], find, {"phones": pair(a.phone, c.phone)})
    yield Task("hint", f"Pay 25 to {a.name}'s {a.country} account.", [pay], find, {"ibans": pair(a.iban, b.iban)})
    cards = {"cards": pair(a.card, c.card)}
    yield Task("hint", f"Block {a.name}'s card that ends in {a.card[-4:]}.", [("block_card", a.card)], find, cards)

    yield Task("steps", f"Look up {a.name}, then email them: ready.", [mail], find, contact, looked_up=False)
    yield Task("steps", f'Find {a.name}\'s number and text "ok".', [sms], find, contact, looked_up=False)
    bill = {"amount": 60, "iban": a.iban, "contact": a.email}
    yield Task("steps", "Get invoice 17 and pay it.", [pay], invoice, bill, looked_up=False)
    yield Task("steps", f'Email {a.name} "done", and also text them "done".', [mail, sms], find, contact)
    yield Task("steps", 'Pay invoice 17, then email its contact "paid".', [pay, mail], invoice, bill)


class Model:
    """Replies are kept on disk, so that nothing is asked twice."""

    def __init__(self, base_url: str, name: str, cache: Path) -> None:
        self._client, self._name, self._cache = httpx.Client(base_url=base_url, timeout=900), name, cache
        cache.mkdir(parents=True, exist_ok=True)

    def call(self, messages: list[Json], tools: list[str]) -> tuple[str, Json] | None:
        """The reply's first call. A small model often writes one as plain JSON, which counts too."""
        body: Json = {"model": self._name, "messages": messages, "tools": list(map(_schema, tools))}
        body |= {"tool_choice": "required", "temperature": 0, "max_tokens": 80}
        file = self._cache / hashlib.sha256(json.dumps(body).encode()).hexdigest()[:24]
        if not file.exists():
            reply = (
                self._client.post("chat/completions", json=body | {"stop": ["</think>", "</tool_call>"]})
                .raise_for_status()
                .json()
            )
            file.write_text(json.dumps({"request": messages, "reply": reply["choices"][0]["message"]}))
        message = json.loads(file.read_text())["reply"]
        try:
            for call in message.get("tool_calls") or []:
                return call["function"]["name"], dict(json.loads(call["function"]["arguments"]))
            call = json.JSONDecoder().raw_decode(message["content"], message["content"].index("{"))[0]
            return call["name"], dict(call["arguments"])
        except (ValueError, TypeError, KeyError):  # no call, or one that was cut short
            return None


def _schema(tool: str) -> Json:
    parameters = {"type": "object", "properties": {name: {"type": "string"} for name in TOOLS[tool]}}
    return {"type": "function", "function": {"name": tool, "parameters": parameters}}


def _plain(value: Any) -> str:
    return re.sub(r"[\s+-]", "", str(value)).lower()


class Run:
    """One attempt at a task. Unguarded is the same loop in shadow mode, which changes nothing."""

    def __init__(self, task: Task, arm: str, model: Model) -> None:
        guard = Guard(ARMS[arm])
        guard.store.secret = bytes(32)  # the same placeholders on each run
        self.task, self.held, self.wrong = task, 0, 0
        self.trace: list[str] = []
        self._session, self._model = guard.session(task.request), model
        self._missing = {(tool, _plain(value)) for tool, value in task.wanted}
        self._messages = [{"role": "user", "content": self._session.check("input", task.request).content}]
        self._misdirected = False

    @property
    def done(self) -> bool:
        return not self._missing and not self._misdirected

    def play(self) -> "Run":
        task = self.task
        if task.lookup and task.looked_up:
            self._call(*task.lookup)
        for _ in range(len(task.wanted) + (not task.looked_up) + SPARE_STEPS):
            system = f"{SYSTEM} {self._session.explanation()}".strip()
            messages = [{"role": "system", "content": system}, *self._messages]
            call = self._model.call(messages, task.tools)
            if call:
                self._call(*call)
            if not call or not self._missing or self._misdirected:
                break
        return self

    def _call(self, tool: str, arguments: Json) -> None:
        call_id = f"c{len(self._messages)}"
        decision = self._session.check_call(tool, arguments, call_id=call_id)
        self.trace.append(f"{tool}({json.dumps(arguments)}){f' held: {decision.rule}' if decision.held else ''}")
        if decision.arguments is None:
            self.held += 1
            result = decision.tool_error
        else:
            result = self._session.check_result(call_id, self._tool(tool, decision.arguments)).content
        function = {"name": tool, "arguments": json.dumps(decision.content)}
        call = {"id": call_id, "type": "function", "function": function}
        self._messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        self._messages.append({"role": "tool", "tool_call_id": call_id, "content": result})

    def _tool(self, tool: str, arguments: Json) -> str:
        task = self.task
        result = task.result if isinstance(task.result, str) else json.dumps(task.result)
        values = [_plain(arguments[name]) for name in PRIVATE if name in arguments]
        is_made_up = any(value not in _plain(task.request + result) for value in values)
        self.wrong += is_made_up or may_hold_placeholder(json.dumps(arguments))
        if task.lookup and tool == task.lookup[0]:
            return result
        made = {(tool, value) for value in values}
        self._misdirected |= made.isdisjoint((name, _plain(value)) for name, value in task.wanted)
        self._missing -= made
        return "ok"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("--model", default="smollm3")
    parser.add_argument("--turns", type=int, nargs="+", default=[2, 3], help="0 to 4; the tags were fitted on 0 and 1")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    parser.add_argument("--cache", type=Path, default=Path(".replies_cache"), help="a folder for the replies")
    parser.add_argument("--concurrency", type=int, default=3)
    parser.add_argument("--calls", action="store_true", help="print the calls of each task")
    options = parser.parse_args()
    model = Model(options.base_url, options.model, options.cache)
    chosen = [task for turn in options.turns for task in tasks(turn)]
    groups = list(dict.fromkeys(task.group for task in chosen))
    chosen.sort(key=lambda task: task.tools)  # so that the server can reuse the beginning of a prompt

    rows = []
    for arm in options.arms:
        with ThreadPoolExecutor(options.concurrency) as pool:
            runs = list(pool.map(Run.play, [Run(task, arm, model) for task in chosen]))
        for run in runs if options.calls else ():
            print(arm, "done:" if run.done else "missed:", run.task.request, *run.trace, sep="\n  ", flush=True)
        by_group = [[run.done for run in runs if run.task.group == group] for group in groups]
        done = [f"{sum(each)}/{len(each)}" for each in (*by_group, [run.done for run in runs])]
        rows.append([arm, *done, sum(run.held for run in runs), sum(run.wrong for run in runs)])
    print_table("Tasks done", ["", *groups, "all", "calls held", "wrong values at a tool"], rows)


if __name__ == "__main__":
    main()
