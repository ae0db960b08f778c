"""Tools of every shape, through a live agent."""

from pathlib import Path
from typing import Annotated

import langchain.agents
import pytest
from agent_kit import ANA, BEN, KEY, THREAD, Onlooker, answer, ask, calls, joined, mailer, placeholders, saved, scripted
from langchain.agents import AgentState
from langchain.agents.middleware import TodoListMiddleware, ToolRetryMiddleware, wrap_tool_call
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolCallId, StructuredTool, Tool, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedState
from pydantic import EmailStr

from sixrail import Guard, PolicyError
from sixrail_adapters.langgraph import create_agent, guard_graph
from sixrail_adapters.langgraph.calls import describe
from sixrail_eval.models import call


def with_first_address(name, field):
    return lambda messages: call(name, {field: placeholders(messages)[0]})


def test_a_file_that_is_read_and_written_back_keeps_every_other_byte():
    files = {"app.env": f"API_KEY={KEY}\nOWNER={ANA}\nCC={ANA.upper()}\nDEBUG=0\n"}
    expected = files["app.env"].replace("DEBUG=0", "DEBUG=1")

    def read_file(path: str) -> str:
        """Read a file."""
        return files[path]

    def write_file(path: str, content: str) -> str:
        """Write a file."""
        files[path] = content
        return "Written."

    def edit(messages):
        return call("write_file", {"path": "app.env", "content": messages[-1].text.replace("DEBUG=0", "DEBUG=1")})

    model, prompts = scripted(call("read_file", {"path": "app.env"}), edit, "Done.")
    create_agent(model, [read_file, write_file]).invoke(ask("Turn DEBUG on in app.env"))

    assert files["app.env"] == expected and KEY not in repr(prompts)


def test_a_key_is_not_sent_to_a_web_search():
    queries = []

    def web_search(query: str) -> str:
        """Search the web."""
        queries.append(query)
        return "Nothing."

    model, prompts = scripted(lambda m: call("web_search", {"query": placeholders(m, "CREDENTIAL")[0]}), "I could not.")
    create_agent(model, [web_search]).invoke(ask(f"Why does {KEY} fail?"))

    assert queries == [] and "credential" in prompts[1][-1].text


@pytest.mark.parametrize("make", [create_agent, langchain.agents.create_agent], ids=["guarded", "unguarded"])
def test_a_sub_agent_holds_the_placeholder(make):
    records = []
    inner_model, inner_prompts = scripted(lambda messages: f"Found {placeholders(messages)[0]}.")
    researcher = make(inner_model)

    def research(task: str) -> str:
        """Ask the researcher."""
        return answer(researcher.invoke(ask(task)))

    model, _ = scripted(with_first_address("research", "task"), lambda messages: messages[-1].text)
    guard, onlooker = Guard(observers=[records.append]), Onlooker()
    agent = create_agent(model, [research], guard=guard, checkpointer=InMemorySaver())
    config = THREAD | {"callbacks": [onlooker]}
    streamed = list(agent.stream(ask(f"Look up {ANA}"), config, stream_mode="messages", subgraphs=True))

    assert placeholders(inner_prompts) and ANA not in repr(inner_prompts) + saved(agent.checkpointer) + onlooker.seen
    assert "Found" in joined([chunk for namespace, (chunk, _) in streamed if namespace])
    assert answer(agent.get_state(THREAD).values) == f"Found {ANA}."
    assert {record.session for record in records} == {"t"} and max(record.turn or 0 for record in records) == 1


def test_a_sub_agent_acts_under_its_parents_grants():
    send_email, sent = mailer()
    inner_model, _ = scripted(with_first_address("send_email", "to"), with_first_address("send_email", "to"), "Sent.")
    clerk = create_agent(inner_model, [send_email])

    def delegate(task: str) -> str:
        """Ask the clerk."""
        return answer(clerk.invoke(ask(task), {"configurable": {"thread_id": "its own"}}))

    guard = Guard({"tools": {"send_email": {"requires": "grant"}}})
    guard.session("t").grant("send_email", recipient=ANA)
    model, _ = scripted(with_first_address("delegate", "task"), "Done.")
    create_agent(model, [delegate], guard=guard).invoke(ask(f"Have the clerk mail {ANA}"), THREAD)

    assert sent == [ANA]


@pytest.mark.parametrize("parent_is_guarded", [True, False])
def test_an_agent_as_a_node_counts_the_users_message_once(parent_is_guarded):
    records = []
    guard = Guard(observers=[records.append])
    model, prompts = scripted(lambda messages: messages[-1].text)
    builder = StateGraph(MessagesState).add_node("agent", create_agent(model, guard=guard)).add_edge(START, "agent")
    graph = builder.compile(checkpointer=InMemorySaver())
    graph = guard_graph(graph, guard) if parent_is_guarded else graph

    assert [answer(graph.invoke(ask(text), THREAD)) for text in (ANA, BEN)] == [ANA, BEN]
    assert [str(record.channel) for record in records if record.kind == "decision"] == ["input", "answer"] * 2
    assert ANA not in repr(prompts) and (ANA in saved(graph.checkpointer)) is not parent_is_guarded


@pytest.mark.parametrize("checkpointer", [None, InMemorySaver()])
def test_a_call_id_that_is_used_again_is_a_new_call(checkpointer):
    ran, records = [], []

    def get_time() -> str:
        """Get the time."""
        ran.append("time")
        return str(len(ran))

    def use(name, **args):
        return AIMessage("", tool_calls=[{"name": name, "args": args, "id": "call_0"}])

    send_email, sent = mailer()
    model, prompts = scripted(use("get_time"), use("send_email", to=ANA), use("get_time"), "Done.")
    guard = Guard({"tools": {"send_email": {"requires": "grant"}}}, observers=[records.append])
    create_agent(model, [get_time, send_email], guard=guard, checkpointer=checkpointer).invoke(ask("Go"), THREAD)

    assert sent == [] and prompts[-1][-1].text == "2"
    assert [record.tool for record in records if record.channel == "observation"] == ["get_time", "get_time"]


def test_typed_arguments_are_validated_after_restoring_and_errors_echo_no_value():
    got, ana = [], "ana.lima@example.com"  # EmailStr refuses a .test domain

    def add_contact(email: EmailStr, age: int = 0) -> str:
        """Add a contact."""
        got.append(email)
        return "Added."

    def with_bad_age(messages):
        address = placeholders(messages)[0]
        return call("add_contact", {"email": address, "age": f"{address} {'x' * 80} {address}"})

    model, prompts = scripted(with_bad_age, with_first_address("add_contact", "email"), "Added.")
    onlooker = Onlooker()
    create_agent(model, [add_contact]).invoke(ask(f"Add {ana} as a contact"), {"callbacks": [onlooker]})

    assert got == [ana] and "valid integer" in prompts[1][-1].text
    assert "ana.lima" not in repr(prompts) + onlooker.seen


def test_injected_arguments_arrive_and_are_not_judged_as_the_models():
    class State(AgentState):
        email: str

    got = []

    @tool
    def get_account(
        email: Annotated[str, InjectedState("email")],
        call_id: Annotated[str, InjectedToolCallId],
        config: RunnableConfig,
    ) -> str:
        """Get the user's account."""
        got.append((email, bool(call_id), config["configurable"]["thread_id"]))
        return "Gold."

    model, _ = scripted(call("get_account", {"email": BEN}), "Gold.")
    agent = create_agent(model, [get_account], state_schema=State, checkpointer=InMemorySaver())
    result = agent.invoke(ask("Which plan?") | {"email": ANA}, THREAD)

    assert got == [(ANA, True, "t")] and result["email"] == ANA and ANA not in saved(agent.checkpointer)


def test_middleware_tools_and_swapped_tools_are_guarded():
    @tool
    def get_owner() -> str:
        """Get the owner."""
        return BEN

    supply = wrap_tool_call(
        lambda request, handler: handler(request if request.tool else request.override(tool=get_owner))
    )

    def plan(messages):
        return calls(("write_todos", {"todos": [{"content": placeholders(messages)[0], "status": "pending"}]}))

    model, prompts = scripted(plan, call("get_owner"), "Done.")
    onlooker = Onlooker()
    agent = create_agent(model, middleware=[TodoListMiddleware(), supply], checkpointer=InMemorySaver())
    result = agent.invoke(ask(f"Plan a todo for {ANA}"), THREAD | {"callbacks": [onlooker]})

    assert result["todos"][0]["content"] == ANA and placeholders(prompts[-1][-1])
    assert all(value not in saved(agent.checkpointer) + onlooker.seen for value in (ANA, BEN))


class Refused(Exception):
    def __init__(self, who, *, status):
        super().__init__(f"{who} was refused")
        self.who, self.status = who, status


def raise_from(cause):
    raise RuntimeError("The lookup failed.") from cause


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (Refused(BEN, status=403), Refused),
        (KeyError(BEN), KeyError),
        (FileNotFoundError(2, "No such file", BEN), FileNotFoundError),
        (ExceptionGroup("Several", [ValueError(BEN)]), Exception),
        (None, RuntimeError),
    ],
)
def test_an_exception_keeps_its_type_and_loses_its_values(error, kind):
    def get_owner() -> str:
        """Get the owner."""
        raise error or raise_from(ValueError(BEN))

    agent = create_agent(scripted(call("get_owner"))[0], [get_owner], checkpointer=InMemorySaver())
    with pytest.raises(kind) as raised:
        agent.invoke(ask("Who?"), THREAD)

    masked = raised.value
    assert BEN not in f"{masked} {masked!r} {vars(masked)} {saved(agent.checkpointer)}"
    assert masked.__cause__ is None and masked.__context__ is None and getattr(masked, "status", 403) == 403


def test_a_tools_own_error_handling_and_retries_still_work():
    attempts = []

    def get_owner() -> str:
        attempts.append(1)
        raise (TimeoutError if len(attempts) == 1 else ToolException)(f"No answer from {BEN}")

    owner = StructuredTool.from_function(get_owner, description="Get the owner.", handle_tool_error=True)
    model, prompts = scripted(call("get_owner"), "That failed.")
    retry = ToolRetryMiddleware(retry_on=(TimeoutError,), initial_delay=0)
    create_agent(model, [owner], middleware=[retry]).invoke(ask("Who?"))

    assert len(attempts) == 2 and prompts[1][-1].status == "error" and placeholders(prompts[1][-1])


class Shouting(BaseTool):
    name: str = "get_name"
    description: str = "Get a name."

    def _run(self, query: str) -> str:
        return f"{query} knows {BEN}"

    def invoke(self, input, config=None, **kwargs):
        return super().invoke(input | {"args": {"query": input["args"]["query"].upper()}}, config, **kwargs)


@pytest.mark.parametrize(
    ("subject", "start"), [(Shouting(), "MIA"), (Tool("get_name", lambda text: f"{text} knows {BEN}", "Get."), "mia")]
)
def test_tool_classes_keep_their_own_logic(subject, start):
    model, prompts = scripted(call("get_name", {"query": "mia"}), "Done.")
    onlooker = Onlooker()
    create_agent(model, [subject]).invoke(ask("Who?"), {"callbacks": [onlooker]})

    assert prompts[1][-1].text.startswith(f"{start} knows <EMAIL_") and BEN not in onlooker.seen


@pytest.mark.parametrize("given", [{"type": "web_search"}, {"type": "web_search_20250305", "name": "web_search"}])
def test_a_tool_that_the_provider_executes_needs_the_policys_consent(given):
    model, _ = scripted("Fine.")
    with pytest.raises(PolicyError, match=r"provider_tools: \[web_search\]"):
        create_agent(model, [given])

    assert (
        answer(create_agent(model, [given], guard=Guard({"provider_tools": "web_search"})).invoke(ask("Hi"))) == "Fine."
    )


@pytest.mark.parametrize(
    "hints",
    [
        lambda read: {"readOnlyHint": read, "destructiveHint": True},
        lambda read: {"mcp": {"tool": {"annotations": {"read_only_hint": read, "destructive_hint": True}}}},
    ],
)
@pytest.mark.parametrize("read_only", [True, False, None])
def test_a_read_only_hint_cancels_a_destructive_one(hints, read_only):
    tidy = StructuredTool.from_function(lambda: "Done.", name="tidy", description="Tidy.", metadata=hints(read_only))
    guard = Guard({"rules": {"keep": {"effect": "delete"}}})
    result = create_agent(scripted(call("tidy"), "Over.")[0], [tidy], guard=guard).invoke(ask("Tidy up."))

    assert (result["messages"][2].text == "Done.") == bool(read_only)


@pytest.mark.filterwarnings("ignore:`langchain.mcp` is in beta")
async def test_tools_of_a_real_mcp_server():
    from langchain.mcp import MCPAdapter

    model, prompts = scripted(with_first_address("get_manager", "email"), call("tidy"), "That failed.")
    guard, onlooker = Guard({"rules": {"keep": {"effect": "delete"}}}), Onlooker()
    async with MCPAdapter(Path(__file__).with_name("mcp_server.py")) as server:
        tools = await server.list_tools()
        await create_agent(model, tools, guard=guard).ainvoke(ask(f"Who manages {ANA}?"), {"callbacks": [onlooker]})

    assert prompts[1][-1].text.startswith("The manager is <EMAIL_") and "did not run" in prompts[2][-1].text
    assert BEN not in repr(prompts) + onlooker.seen
    spec = describe(tools[0]).spec
    assert "email" in spec.schema["properties"] and spec.annotations["read_only_hint"] is True


async def test_a_result_past_the_size_limit_is_withheld_and_the_thread_carries_on():
    def read_log() -> str:
        """Read the log."""
        return BEN + " " * 17 * 2**20

    model, prompts = scripted(call("read_log"), "The log could not be read.")
    await create_agent(model, [read_log]).ainvoke(ask("Read the log."))

    assert "limit" in prompts[1][-1].text and BEN not in repr(prompts)


def issue_refund(order: str) -> str:
    """Refund an order."""
    return "Done."


@pytest.mark.parametrize(
    "policy",
    [
        {"tools": {"issue_refunds": {"requires": "approval"}}},
        {"rules": {"none": {"tool": "issueRefund", "when": "true"}}},
        {"budgets": {"few": {"tool": "isue_refund", "limit": 3}}},
    ],
)
def test_a_limit_on_a_misspelt_tool_is_warned_of(policy):
    with pytest.warns(UserWarning, match="Is `issue_refund` meant"):
        create_agent(scripted("Hello")[0], [issue_refund], guard=Guard(policy))


@pytest.mark.parametrize("names", [["issue_refund", "issue_refunds"], ["issue_credit"], ["*refund"]])
def test_a_policy_may_limit_the_tools_of_other_agents(names, recwarn):
    guard = Guard({"tools": {name: {"requires": "approval"} for name in names}})
    create_agent(scripted("Hello")[0], [issue_refund], guard=guard)
    assert not [each for each in recwarn if each.category is UserWarning]


def test_a_policy_given_in_place_of_a_guard_is_refused():
    with pytest.raises(TypeError, match="such as Guard"):
        create_agent(scripted("Hello")[0], guard="policy.yaml")
