"""What providers must get back unchanged, and what they must not be asked to run."""

import base64

import pytest
from agent_kit import ANA, BEN, BEN_STUB, THREAD, Onlooker, ask, mailer, placeholders, saved, scripted
from chat_messages import call as called
from chat_messages import say
from langchain_core.messages import AIMessage
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from sixrail import Guard, PolicyError
from sixrail_adapters.langgraph import create_agent
from sixrail_eval.models import call

REVIEWED = {"approvals": {"enabled": True}, "tools": {"send_email": {"requires": "approval"}}}
APPROVE = Command(resume={"decisions": [{"type": "approve"}]})
BLOB = base64.b64encode(f"\x08\x01 {BEN} +44 20 7946 0958 ".encode() * 3).decode()
streaming = pytest.mark.parametrize("mode", ["values", "messages"])

CLIENTS = {
    "chosen unasked": lambda url: ChatOpenAI(model="gpt-5", reasoning={"summary": "auto"}, base_url=url, api_key="k"),
    "v0": lambda url: ChatOpenAI(use_responses_api=True, output_version="v0", base_url=url, api_key="k"),
    "v1": lambda url: ChatOpenAI(use_responses_api=True, output_version="v1", base_url=url, api_key="k"),
    "chained": lambda url: ChatOpenAI(use_previous_response_id=True, base_url=url, api_key="k"),
    "azure": lambda url: AzureChatOpenAI(azure_endpoint=url, azure_deployment="d", api_version="1", api_key="k"),
}


def approved_run(model, mode):
    """Mail Ana once a reviewer agrees. Gives the last message, and all that was seen of the run."""
    (send_email, sent), onlooker = mailer(), Onlooker()
    agent = create_agent(model, [send_email], guard=Guard(REVIEWED), checkpointer=InMemorySaver())
    config = THREAD | {"callbacks": [onlooker]}
    shown = [list(agent.stream(given, config, stream_mode=mode)) for given in (ask(f"Mail {ANA}"), APPROVE)]
    assert sent == [ANA]
    return agent.get_state(THREAD).values["messages"][-1], repr(shown) + onlooker.seen + saved(agent.checkpointer)


@streaming
@pytest.mark.parametrize("client", CLIENTS)
def test_openais_clients_work_on_each_api(provider, client, mode):
    def mail(request):
        return called("send_email", to=placeholders(request)[-1]) | {"reasoning_content": f"Not {BEN}.\n\nHer."}

    provider.will(mail, say(f"Sent. You could ask {BEN} too."))
    last, seen = approved_run(CLIENTS[client](provider.url), mode)

    assert last.text == f"Sent. You could ask {BEN_STUB} too." and BEN not in seen
    assert ANA not in provider.seen and BEN not in provider.seen
    assert ("responses" in provider.urls[0]) == (client != "azure")


@streaming
@pytest.mark.parametrize(
    "extras",
    [
        {"reasoning_content": "She asked for it."},
        {"__gemini_function_call_thought_signatures__": {"c1": BLOB}},
        {"extra_content": {"google": {"thought_signature": BLOB}}},
        {"reasoning_details": [{"type": "reasoning.encrypted", "data": BLOB}]},
        {"reasoning_details": [{"type": "reasoning.text", "text": f"Not {BEN}.", "signature": BLOB}]},
        {"thinking_blocks": [{"type": "thinking", "thinking": f"Not {BEN}.", "signature": BLOB}]},
    ],
    ids=["deepseek", "gemini", "gemini by openai", "encrypted", "openrouter", "litellm"],
)
def test_reasoning_goes_back_as_it_came_after_an_approval(extras, mode):
    def mail(messages):
        return call("send_email", {"to": placeholders(messages)[-1]}).model_copy(update={"additional_kwargs": extras})

    model, prompts = scripted(mail, "Sent.")
    _, seen = approved_run(model, mode)

    assert next(each for each in prompts[1] if each.type == "ai").additional_kwargs == extras and BEN not in seen


@pytest.mark.parametrize("where", ["content", "reasoning_details"])
def test_past_thinking_that_holds_a_newly_protected_value_is_left_out_and_not_edited(where):
    blocks = [{"type": "reasoning", "reasoning": "It is Project Nightjar.", "signature": BLOB}]
    reply = AIMessage([*blocks, "Yes."]) if where == "content" else AIMessage("Yes.", additional_kwargs={where: blocks})
    model, prompts = scripted(reply, "No.")
    agent = create_agent(model, checkpointer=InMemorySaver())
    agent.invoke(ask("Do you know?"), THREAD)
    agent.guard.protect("Project Nightjar")
    agent.invoke(ask("Will you say?"), THREAD)

    assert "Yes." in repr(prompts[1]) and "Nightjar" not in repr(prompts[1]) and BLOB not in repr(prompts[1])


@pytest.mark.parametrize(
    "fields",
    [
        {"model": "openai/gpt-4.1:online"},
        {"extra_body": {"plugins": [{"id": "web"}]}},
        {"extra_body": {"data_sources": [{"type": "azure_search"}]}},
        {"model_kwargs": {"web_search_options": {}}},
    ],
)
def test_a_search_that_the_provider_runs_needs_the_policys_consent(fields):
    model = ChatOpenAI(api_key="k", **fields)
    with pytest.raises(PolicyError, match="provider_tools"):
        create_agent(model)

    create_agent(model, guard=Guard({"provider_tools": ["web_search", "data_sources"]}))


@pytest.mark.parametrize(
    "block",
    [
        lambda data: {"type": "file", "base64": data, "mime_type": "text/csv"},
        lambda data: {"type": "file", "file": {"filename": "a.csv", "file_data": f"data:text/csv;base64,{data}"}},
    ],
)
def test_an_attached_table_stays_a_table_with_its_values_masked(block):
    model, prompts = scripted("Two people.")
    table = base64.b64encode(f"name,email\nBen,{BEN}\nBea,none\n".encode()).decode()
    create_agent(model).invoke(ask([{"type": "text", "text": "Count them."}, block(table)]))
    sent = prompts[0][-1].content[1]
    text = base64.b64decode((sent.get("base64") or sent["file"]["file_data"]).split(",")[-1], validate=True).decode()

    assert text == f"name,email\nBen,{placeholders(text)[0]}\nBea,none\n"


def test_a_presigned_picture_still_loads():
    url = "https://files.corp.test/cat.png?X-Amz-Expires=60&X-Amz-Signature=" + "9f86d081884c7d65" * 4
    model, prompts = scripted("A cat.")
    create_agent(model).invoke(ask([{"type": "image", "url": url}]))

    assert prompts[0][-1].content[0]["url"] == url
