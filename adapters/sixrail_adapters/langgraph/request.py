"""One request to a chat model: the provider gets placeholders, and the reply is checked before anyone sees it."""

import copy
import inspect
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing
from dataclasses import replace
from functools import lru_cache
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForLLMRun, CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

from sixrail import Channel, SixrailError
from sixrail.conversation import Retry, may_change
from sixrail_adapters.langgraph import private, prompt, signed
from sixrail_adapters.langgraph.chunks import ReplyStream, whole_chunk
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.provider_tools import refuse_provider_tools
from sixrail_adapters.langgraph.reply import ReplyCheck, refusal, unchecked
from sixrail_adapters.langgraph.run import Place, Run, Within, asteps, steps

TWIN = "sixrail_twin"


class Request:
    """LangChain is handed the `twin`: a copy of the model that reports as usual, but generates through this object."""

    def __init__(self, run: Run, model: BaseChatModel, options: dict[str, Any], config: Any) -> None:
        self.run, self._model, self._tools = run, model, options.get("tools") or ()
        refuse_provider_tools(run.session.guard, self._tools, options, model)
        self._channel = _channel(run, options, (config or {}).get("metadata") or {})
        self._structured = "response_format" in options
        self.reporting = run if run.place is Place.GRAPH else replace(run, place=Place.GRAPH, real=False)
        self._providing = replace(run, place=Place.PROVIDER)
        self.twin = twin = copy.copy(model)
        if hasattr(type(model), "__del__"):  # which would close the client that they share
            object.__setattr__(twin, "__class__", _undying(type(model)))
        vars(twin).update(
            _generate=self._generate, _agenerate=self._agenerate, _stream=self._stream, _astream=self._astream
        )
        vars(twin).update(private.quiet_fields(model, run.thread.mask_now), **{TWIN: True})
        if not run.shadow:  # a cache would hold replies unchecked
            vars(twin).update(cache=False, disable_streaming=model.disable_streaming or not run.thread.may_stream)

    def prepared(self, messages: list[BaseMessage]) -> list[BaseMessage]:
        """The prompt as callbacks and the provider may see it. It is empty if the guard answers instead."""
        run, answers = self.run, self._channel is Channel.ANSWER
        try:
            if run.refusal is None or not answers:
                masked = prompt.prepare(run, messages)
                masked = prompt.with_instructions(masked, self._instructions(masked))
        except SixrailError as error:
            if not answers and not run.shadow:  # a refusal would be taken for a summary or a verdict
                raise
            run.refusal = masked = f"[Withheld. The guard could not check this conversation. {error}]"  # type: ignore
        return messages if run.shadow else [] if answers and run.refusal is not None else masked

    def _instructions(self, messages: list[BaseMessage]) -> str:
        if self._channel is not Channel.ANSWER:
            return self.run.session.explanation() if any(may_change(str(each.content)) for each in messages) else ""
        names = [each.get("function", each).get("name") for each in self._tools if isinstance(each, dict)]
        return self.run.thread.turn().instructions(names if names and all(names) else None)

    def _begin(self, messages: list[BaseMessage]) -> tuple[list[BaseMessage], ReplyCheck, AIMessage | None]:
        answer = refusal(self.run.refusal) if self.run.refusal is not None and not messages else None
        return (
            signed.restore(self.run.thread, messages),
            ReplyCheck(self.run, self._channel, structured=self._structured),
            answer,
        )

    def _generate(self, messages: list[BaseMessage], **options: Any) -> ChatResult:
        messages, check, answer = self._begin(messages)
        generate, result = self._model._generate, answer and _result(answer)
        while result is None:
            try:
                with Within(self._providing):
                    raw = generate(messages, **options, **_unheard(generate, CallbackManagerForLLMRun))
            except Exception as error:
                failure = masked_error(self.run.thread, error)
            else:
                messages, result = self._checked(check, messages, raw)
                continue
            raise failure
        return result

    async def _agenerate(self, messages: list[BaseMessage], **options: Any) -> ChatResult:
        off_loop = self.run.session.run
        messages, check, answer = (
            await off_loop(self._begin, messages) if self.run.thread.has_signed else self._begin(messages)
        )
        generate, result = self._model._agenerate, answer and _result(answer)
        while result is None:
            try:
                with Within(self._providing):
                    raw = await generate(messages, **options, **_unheard(generate, AsyncCallbackManagerForLLMRun))
            except Exception as error:
                failure = await off_loop(masked_error, self.run.thread, error)
            else:
                messages, result = await off_loop(self._checked, check, messages, raw)
                continue
            raise failure
        return result

    def _checked(self, check: ReplyCheck, messages: list[BaseMessage], raw: ChatResult) -> tuple[Any, Any]:
        """The result; or None, with the messages for one more try."""
        try:
            generations = []
            for generation in raw.generations:
                assert isinstance(generation.message, AIMessage)
                reply, given = check.whole(generation.message), generation.generation_info or {}
                info = check.metadata(
                    given,
                    edited=reply.content is not generation.message.content
                    or reply.tool_calls is not generation.message.tool_calls,
                )
                generations.append(
                    generation.model_copy(
                        update={"message": reply, "text": str(reply.text), "generation_info": info or None}
                    )
                )
            output = raw.llm_output and check.metadata(raw.llm_output, edited=False)
            result = raw.model_copy(update={"generations": generations, "llm_output": output})
        except Retry as retry:
            return [*messages, AIMessage(retry.draft), HumanMessage(retry.complaint)], None
        except SixrailError as error:
            if check.channel is Channel.SUMMARY and not self.run.shadow:
                raise
            result = _result(unchecked(error))
        return messages, raw if self.run.shadow else result

    def _stream(self, messages: list[BaseMessage], run_manager: Any = None, **options: Any) -> Iterator[Any]:
        messages, check, answer = self._begin(messages)
        if answer:
            yield whole_chunk(answer)
            return
        reply = ReplyStream(check)
        try:
            with closing(steps(self._providing, _generator(self._model._stream, messages, options))) as chunks:
                for chunk in chunks:
                    yield from self._passed(reply.take(chunk), chunk)
        except Exception as error:
            failure = masked_error(self.run.thread, error)
        else:
            yield from self._passed(reply.close())
            return
        raise failure

    async def _astream(
        self, messages: list[BaseMessage], run_manager: Any = None, **options: Any
    ) -> AsyncIterator[Any]:
        off_loop = self.run.session.run
        messages, check, answer = (
            await off_loop(self._begin, messages) if self.run.thread.has_signed else self._begin(messages)
        )
        if answer:
            yield whole_chunk(answer)
            return
        reply = ReplyStream(check)
        try:
            async with aclosing(asteps(self._providing, self._model._astream(messages, **options))) as chunks:
                async for chunk in chunks:
                    checked = await off_loop(reply.take, chunk) if reply.may_wait(chunk) else reply.take(chunk)
                    for each in self._passed(checked, chunk):
                        yield each
        except Exception as error:
            failure = await off_loop(masked_error, self.run.thread, error)
        else:
            for each in self._passed(await off_loop(reply.close)):
                yield each
            return
        raise failure

    def _passed(self, checked: list[ChatGenerationChunk], *raw: ChatGenerationChunk) -> Any:
        return raw if self.run.shadow else checked


def _channel(run: Run, options: dict[str, Any], metadata: dict[str, Any]) -> Channel:
    """Unless the host has said, a model speaks for the agent if it is offered the agent's tools."""
    if source := metadata.get("lc_source"):  # a helper of LangChain's own middleware
        return Channel.SUMMARY if source == "summarization" else Channel.REASONING
    if run.channel:
        return run.channel
    has_tools = options.get("tools") and "ls_structured_output_format" not in options
    return Channel.ANSWER if has_tools and run.place is Place.NODE else Channel.REASONING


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
