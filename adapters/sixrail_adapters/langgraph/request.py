"""One request to a chat model: the provider gets placeholders, and the reply is checked before anyone sees it."""

import copy
import inspect
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import aclosing, closing, suppress
from functools import lru_cache, partial, reduce
from itertools import takewhile
from operator import add
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForLLMRun, CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

from sixrail import Channel, Guard, PolicyError, SixrailError
from sixrail.conversation import ABANDONED, PLACEHOLDER, Retry, matches, may_change, reading_once
from sixrail_adapters.langgraph import private
from sixrail_adapters.langgraph.chunks import ReplyStream, whole_chunk
from sixrail_adapters.langgraph.entrance import admit_messages, check_system
from sixrail_adapters.langgraph.errors import MaskedErrors
from sixrail_adapters.langgraph.messages import channel_of, map_items, mask_message, rewrite, updated
from sixrail_adapters.langgraph.reply import ReplyCheck, refusal, unchecked, with_originals, without_edited
from sixrail_adapters.langgraph.run import Place, Run, Within, asteps, steps
from sixrail_adapters.wires.wire import provider_features

TWIN = "sixrail_twin"
_SCHEMA_KEYS = frozenset({"function", "input_schema", "parameters", "properties", "function_declarations", "toolSpec"})
_OPEN_TAG = re.compile(r"<(?:[A-Z][\w@.-]{0,150})?\Z")
_RUN_BY_CLIENT = re.compile("function|custom|object|bash_|text_editor_|memory_|computer|apply_patch|local_").match


class Request:
    """LangChain is handed the `twin`: a copy of the model that reports as usual, but generates through this object."""

    def __init__(self, run: Run, model: BaseChatModel, options: dict[str, Any], config: Any) -> None:
        self._run, self._model, self._options, self._tools = run, model, options, options.get("tools") or ()
        refuse_provider_tools(run.guard, self._tools, options, model)
        self._source = ((config or {}).get("metadata") or {}).get("lc_source")  # names a helper of LangChain's own
        self._channel = Channel.REASONING
        self._refusal: str | None = None
        self._has_placeholders = False
        self._waiting: list[ChatGenerationChunk] = []
        self.reporting = run.but(place=Place.GRAPH, real=False)
        self._providing = run.but(place=Place.PROVIDER)

    def twin(self) -> BaseChatModel:
        """It is not kept here: such a cycle would keep each prompt alive until the collector came."""
        run, model = self._run, self._model
        twin = copy.copy(model)
        if hasattr(type(model), "__del__"):  # which would close the client that they share
            object.__setattr__(twin, "__class__", _undying(type(model)))
        vars(twin).update(
            _generate=self._generate, _agenerate=self._agenerate, _stream=self._stream, _astream=self._astream
        )
        vars(twin).update(private.quiet_fields(model, run.thread.mask_now), **{TWIN: True})
        if not run.shadow:  # a cache would hold replies unchecked
            vars(twin).update(cache=False, disable_streaming=model.disable_streaming or not run.thread.may_stream)
        return twin

    def prepared(self, messages: list[BaseMessage]) -> list[BaseMessage]:
        """The prompt as callbacks and the provider may see it. It is empty if the guard answers instead."""
        run, self._channel = self._run, self._channel_of(messages)
        answers = self._channel is Channel.ANSWER
        try:
            with reading_once(run.session):
                masked = [] if answers and run.refusal is not None else self._instructed(_masked(run, messages))
            self._refusal = run.refusal if answers else None
        except SixrailError as error:
            if not answers and not run.shadow:  # a refusal would be taken for a summary or a verdict
                raise
            self._refusal = f"[Withheld. The guard could not check this conversation. {error}]"
        if run.shadow:
            self._refusal = None
            self._has_placeholders = any(PLACEHOLDER.search(str(each.content)) for each in messages)
            return messages
        return masked if self._refusal is None else []

    def _channel_of(self, messages: list[BaseMessage]) -> Channel:
        """Unless the host has said, a model speaks for the agent if it gets the agent's request, or its tools."""
        run, asked = self._run, self._run.request
        if self._source:
            return Channel.SUMMARY if self._source == "summarization" else Channel.REASONING
        if run.channel:
            return run.channel
        if asked and messages == [*filter(None, [asked.system_message]), *asked.messages]:
            return Channel.ANSWER
        has_tools = self._tools and "ls_structured_output_format" not in self._options
        return Channel.ANSWER if has_tools and (asked or run.place is Place.NODE) else Channel.REASONING

    def _instructed(self, messages: list[BaseMessage]) -> list[BaseMessage]:
        """Add to the system prompt of this request alone."""
        if self._channel is Channel.ANSWER:
            names = [each.get("function", each).get("name") for each in self._tools if isinstance(each, dict)]
            text = self._run.thread.turn().instructions(names if names and all(names) else None)
        else:
            text = self._run.session.explanation() if any(may_change(str(each.content)) for each in messages) else ""
        if not text:
            return messages
        if not messages or not isinstance(system := messages[0], SystemMessage):
            return [SystemMessage(text), *messages]
        content = system.content
        longer = f"{content}\n\n{text}" if isinstance(content, str) else [*content, {"type": "text", "text": text}]
        return [updated(system, content=longer), *messages[1:]]

    def _begin(self, messages: list[BaseMessage]) -> tuple[list[BaseMessage], ReplyCheck, Any]:
        """What the provider is sent, the check of its reply, and the result if the guard answers instead."""
        check = ReplyCheck(self._run, self._channel, structured="response_format" in self._options)
        result = _result(refusal(self._refusal)) if self._refusal is not None and not messages else None
        return with_originals(self._run.thread, messages), check, result

    def _generate(self, messages: list[BaseMessage], **options: Any) -> Any:
        (messages, check, result), generate = self._begin(messages), self._model._generate
        while result is None:
            with MaskedErrors(self._run.thread), Within(self._providing):
                raw = generate(messages, **options, **_unheard(generate, CallbackManagerForLLMRun))
            messages, result = self._checked(check, raw, messages=messages)
        return result

    async def _agenerate(self, messages: list[BaseMessage], **options: Any) -> Any:
        (messages, check, result), generate = self._begin(messages), self._model._agenerate
        while result is None:
            async with MaskedErrors(self._run.thread):
                with Within(self._providing):
                    raw = await generate(messages, **options, **_unheard(generate, AsyncCallbackManagerForLLMRun))
            messages, result = await self._run.session.run(self._checked, check, raw, messages=messages)
        return result

    def _checked(self, check: ReplyCheck, raw: ChatResult, messages: list[BaseMessage]) -> tuple[Any, Any]:
        """The result; or None, with the messages for one more try."""
        try:
            generations = map_items(raw.generations, partial(_generation, check))
            output = raw.llm_output and check.metadata(raw.llm_output, edited=False)
            result = updated(raw, generations=generations, llm_output=output)
        except Retry as retry:
            return [*messages, AIMessage(retry.draft), HumanMessage(retry.complaint)], None
        except SixrailError as error:
            if check.channel is Channel.SUMMARY and not self._run.shadow:
                raise
            result = _result(unchecked(error))
        return messages, raw if self._run.shadow else result

    def _stream(self, messages: list[BaseMessage], run_manager: Any = None, **options: Any) -> Iterator[Any]:
        messages, check, result = self._begin(messages)
        if result:
            yield whole_chunk(result.generations[0].message)
            return
        reply, source = ReplyStream(check), _generator(self._model._stream, messages, options)
        with MaskedErrors(self._run.thread), closing(steps(self._providing, source)) as chunks:
            for chunk in chunks:
                yield from self._passed(reply.take(chunk), chunk)
        yield from self._passed(reply.close())

    async def _astream(
        self, messages: list[BaseMessage], run_manager: Any = None, **options: Any
    ) -> AsyncIterator[Any]:
        messages, check, result = self._begin(messages)
        if result:
            yield whole_chunk(result.generations[0].message)
            return
        reply, source, off_loop = ReplyStream(check), self._model._astream(messages, **options), self._run.session.run
        async with MaskedErrors(self._run.thread), aclosing(asteps(self._providing, source)) as chunks:
            async for chunk in chunks:
                checked = await off_loop(reply.take, chunk) if reply.may_wait(chunk) else reply.take(chunk)
                for each in self._passed(checked, chunk):
                    yield each
        for each in self._passed(await off_loop(reply.close)):
            yield each

    def _passed(self, checked: list[ChatGenerationChunk], *raw: ChatGenerationChunk) -> Any:
        if not self._run.shadow:
            return checked
        if not self._has_placeholders:
            return raw
        # A thread that was enforced before: a placeholder can be revealed only if one chunk holds all of it.
        self._waiting += raw
        if not self._waiting or (raw and _OPEN_TAG.search("".join(each.text for each in self._waiting))):
            return []
        waiting, self._waiting = self._waiting, []
        return [reduce(add, waiting)]


def note_request(run: Run, original: Any, request: Any, *args: Any, **fields: Any) -> None:
    """The hook on an agent's requests, which LangSmith traces before the model has had the system prompt masked."""
    if run.traced and not run.shadow and (system := fields.pop("system_message", None)):
        with suppress(SixrailError):  # the model's own check meets it too, and answers with it
            fields["system_message"] = check_system(run, system)
    original(request, *args, **fields)
    run.request = request


def refuse_provider_tools(guard: Guard, tools: Iterable[Any], options: Mapping[str, Any], model: Any = None) -> None:
    """Tools that a provider executes never pass the guard, so they need the policy's consent."""
    fields = getattr(model, "__dict__", {})
    body = {"model": fields.get("model_name"), **fields, **(fields.get("model_kwargs") or {}), **options}
    found = [each.names for each in provider_features(body | (body.get("extra_body") or {}))]
    for tool in (each for each in tools if isinstance(each, dict) and _SCHEMA_KEYS.isdisjoint(each)):
        kind, name = str(tool.get("type", "")), tool.get("name")
        if not _RUN_BY_CLIENT(kind) and (kind or not name):
            found.append(tuple(filter(None, (kind, name))) or tuple(tool))
    for names in found if guard.policy.mode != "shadow" else ():
        if not any(matches(name, guard.policy.provider_tools) for name in names):
            raise PolicyError(
                f"The model's provider would execute the tool {names[-1]}, out of the guard's sight. "
                f"To allow that, add `provider_tools: [{names[-1]}]` to the policy."
            )


def _masked(run: Run, messages: list[BaseMessage]) -> list[BaseMessage]:
    """Messages are masked on their way into the state, but nodes add their own, and subjects are forgotten later."""
    run.thread.refresh()
    if run.loose:
        return admit_messages(run, messages, new_turn=True)

    def change(index: int) -> list[BaseMessage] | None:
        message = messages[index]
        is_system = channel_of(message) is Channel.SYSTEM and not run.real  # a tool may fill one with anything
        masked = without_edited(message, check_system(run, message) if is_system else mask_message(run.thread, message))
        closings = _closings(messages, index)
        return None if masked is message and not closings else [masked, *closings]

    return rewrite(run.thread.memo.prompts, messages, change)


def _closings(messages: list[BaseMessage], index: int) -> list[BaseMessage]:
    """Errors for calls that new input left without a result, which providers reject."""
    if not (calls := vars(messages[index]).get("tool_calls")) or index == len(messages) - 1:
        return []
    following = (messages[later] for later in range(index + 1, len(messages)))
    answered = {vars(each).get("tool_call_id") for each in takewhile(lambda m: not isinstance(m, AIMessage), following)}
    left = [call for call in calls if call["id"] and call["id"] not in answered]
    return [ToolMessage(ABANDONED, tool_call_id=call["id"], name=call["name"], status="error") for call in left]


def _generation(check: ReplyCheck, given: Any) -> Any:
    reply = check.whole(given.message)
    is_edited = reply.content is not given.message.content or reply.tool_calls is not given.message.tool_calls
    info = given.generation_info and check.metadata(given.generation_info, edited=is_edited)
    text = given.text if reply.text == given.text else str(reply.text)
    return updated(given, message=reply, text=text, generation_info=info)


def _result(reply: AIMessage) -> ChatResult:
    return ChatResult(generations=[ChatGeneration(message=reply)])


def _generator(stream: Any, messages: list[BaseMessage], options: dict[str, Any]) -> Iterator[Any]:
    yield from stream(messages, **options)


def _unheard(generate: Any, manager: Any) -> dict[str, Any]:
    """A run manager that reports to nobody, for a model that expects one."""
    expects = _expects_manager(getattr(generate, "__func__", generate))
    return {"run_manager": manager.get_noop_manager()} if expects else {}


@lru_cache(maxsize=256)
def _expects_manager(function: Any) -> bool:
    return "run_manager" in inspect.signature(function).parameters


@lru_cache(maxsize=256)
def _undying(kind: type) -> type:
    return type(kind.__name__, (kind,), {"__module__": kind.__module__, "__del__": lambda _: None})
