"""The model wrapper: providers get placeholders, and replies are checked before anyone sees them."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextvars import copy_context
from typing import Any

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableConfig, RunnableLambda

from sixrail import Channel, Guard, SixrailError
from sixrail_adapters.langgraph import prompt, signed
from sixrail_adapters.langgraph.chunks import ReplyStream, whole_chunk
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.internals import RUN_ARGUMENT, ModelShell, RunnableModel, ToolShell, unobserved
from sixrail_adapters.langgraph.outlets import with_direct_callbacks
from sixrail_adapters.langgraph.provider_tools import refuse_provider_tools
from sixrail_adapters.langgraph.reply import check_reply, mask_metadata, refusal, unchecked
from sixrail_adapters.langgraph.run import Run, run_for
from sixrail_adapters.langgraph.runnables import map_models, models_in

_SHARED = ("name", "callbacks", "tags", "metadata", "verbose", "rate_limiter", "output_version", "profile")


def guard_model(model: Any, guard: Guard, *, channel: Channel | str = Channel.ANSWER) -> Any:
    """Guard a chat model: by name, as an object, or inside `bind_tools`, `with_fallbacks` or a chain.

    `channel` says what its replies are: `answer`, `summary`, or `reasoning` for a router or a grader.
    """
    return wrap_models(init_chat_model(model) if isinstance(model, str) else model, guard, Channel(channel))


def wrap_models(runnable: Any, guard: Guard, channel: Channel, answer_tools: frozenset[str] = frozenset()) -> Any:
    found = []

    def wrap(model: BaseChatModel) -> BaseChatModel:
        found.append(model)
        if isinstance(model, GuardedModel):
            if (model.guard, model.channel, model.answer_tools) == (guard, channel, answer_tools):
                return model
            model = model.inner
        refuse_provider_tools(guard, (), vars(model) | (getattr(model, "model_kwargs", None) or {}))
        shared = {name: getattr(model, name) for name in _SHARED}
        cache = model.cache if guard.engine.shadow else False  # a cache would hold replies unmasked, or unchecked
        return GuardedModel.model_construct(
            inner=model, guard=guard, channel=channel, answer_tools=answer_tools, cache=cache, **shared
        )

    wrapped = map_models(runnable, wrap)
    if not found:
        raise TypeError(f"No chat model to guard was found in this {type(runnable).__name__}. Pass the model itself.")
    return wrapped


class GuardedModel(ModelShell):
    guard: Guard
    channel: Channel
    answer_tools: frozenset[str]  # a call to one of these is a structured answer

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Any:
        refuse_provider_tools(self.guard, tools, kwargs)
        plain = [tool.inner if isinstance(tool, ToolShell) else tool for tool in tools]
        bound = self.inner.bind_tools(plain, **kwargs)
        return self._around(bound if models_in(bound) else RunnableModel(runnable=bound))

    def with_structured_output(self, *args: Any, **kwargs: Any) -> Any:
        chain = self.inner.with_structured_output(*args, **kwargs)
        if models_in(chain):
            return self._around(chain)

        def masked(given: Any) -> Any:
            run = run_for(self.guard)
            with unobserved(run.shadow):
                return run.mask(chain.invoke(prompt.prepare(run, self.to_messages(given))))

        return RunnableLambda(masked)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Any:
        return self._around(self.inner.model_copy(update=update, deep=deep))

    def _around(self, runnable: Any) -> Any:
        def wrap(model: BaseChatModel) -> Any:
            return self if model is self.inner else wrap_models(model, self.guard, self.channel, self.answer_tools)

        return map_models(runnable, wrap)

    def may_stream(self) -> bool:
        """An answer that may be denied or retried cannot be shown before it is whole."""
        return self.guard.engine.shadow or not self.guard.policy.honesty.may_withhold

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AIMessage:
        run = kwargs.pop(RUN_ARGUMENT, None) or run_for(self.guard, config)
        messages, config = self._start(run, input, config, kwargs)
        reply = super().invoke(messages, config, **kwargs)
        run.memo.transcripts.note_reply(run.lineage, reply)
        return reply

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AIMessage:
        run = kwargs.pop(RUN_ARGUMENT, None) or run_for(self.guard, config)
        messages, config = await run.session.run(self._start, run, input, config, kwargs)
        reply = await super().ainvoke(messages, config, **kwargs)
        run.memo.transcripts.note_reply(run.lineage, reply)
        return reply

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[AIMessageChunk]:
        messages, config = self._start(run_for(self.guard, config), input, config, kwargs)
        yield from super().stream(messages, config, **kwargs)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[AIMessageChunk]:
        run = run_for(self.guard, config)
        messages, config = await run.session.run(self._start, run, input, config, kwargs)
        async for chunk in super().astream(messages, config, **kwargs):
            yield chunk

    def _start(self, run: Run, given: Any, config: RunnableConfig | None, kwargs: dict[str, Any]) -> Any:
        """Mask the prompt here, since callbacks are shown it before `_generate` is."""
        kwargs[RUN_ARGUMENT] = run
        messages = given if run.sealed and type(given) is list else self.to_messages(given)
        messages = self._prepared(run, messages, kwargs.get("tools"))
        return self.as_prompt(messages), with_direct_callbacks(config)

    def _prepared(self, run: Run, messages: list[BaseMessage], tools: Any) -> list[BaseMessage]:
        if run.refusal is not None and self.channel is Channel.ANSWER and not run.shadow:
            return []
        try:
            prepared = prompt.prepare(run, messages)
            return prompt.with_reminders(run, prepared, tools) if self.channel is Channel.ANSWER else prepared
        except SixrailError as error:
            if run.shadow:
                return messages
            if self.channel is not Channel.ANSWER:  # a refusal would be taken for a summary or a verdict
                raise
            run.refusal = f"[Withheld. The guard could not check this conversation. {error}]"
            return []

    def _request(self, messages: list[BaseMessage], stop: Any, options: dict[str, Any]) -> _Request:
        run = options.pop(RUN_ARGUMENT, None)
        if run is None:  # `generate` was called directly
            run = run_for(self.guard)
            messages = self._prepared(run, messages, options.get("tools"))
        refuse_provider_tools(self.guard, options.get("tools") or (), options)
        return _Request(self, run, messages, {"stop": stop, **options})

    def _generate(self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kw: Any) -> Any:
        request = self._request(messages, stop, kw)
        while request.result is None:
            try:
                with unobserved(request.run.shadow):
                    raw = self.inner_generate(request.messages, request.options)
            except Exception as error:
                failure = masked_error(request.run, error)
            else:
                request.take(raw)
                continue
            raise failure
        return request.result

    async def _agenerate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kw: Any
    ) -> Any:
        request = self._request(messages, stop, kw)
        off_loop = request.run.session.run
        while request.result is None:
            try:
                with unobserved(request.run.shadow):
                    raw = await self.inner_agenerate(request.messages, request.options)
            except Exception as error:
                failure = await off_loop(masked_error, request.run, error)
            else:
                await off_loop(request.take, raw)
                continue
            raise failure
        return request.result

    def _stream(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kw: Any
    ) -> Iterator[ChatGenerationChunk]:
        request = self._request(messages, stop, kw)
        if request.result:
            yield whole_chunk(request.result.generations[0].message)
            return
        reply, shadow = request.reply_stream(), request.run.shadow
        source = self.inner_stream(request.messages, request.options)
        with unobserved(shadow):
            hidden = copy_context()
        while True:
            try:
                chunk = hidden.run(next, source, None)
            except Exception as error:
                failure = masked_error(request.run, error)
                break
            if chunk is None:
                last = reply.close()
                yield from () if shadow else last
                return
            checked = []
            for piece in reply.split(chunk):
                checked += reply.turn(piece) if reply.turns(piece) else []
                checked += filter(None, [reply.feed(piece)])
            yield from [chunk] if shadow else checked
        raise failure

    async def _astream(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kw: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        request = self._request(messages, stop, kw)
        if request.result:
            yield whole_chunk(request.result.generations[0].message)
            return
        off_loop, shadow = request.run.session.run, request.run.shadow
        reply = request.reply_stream()
        source, hidden = self.inner_astream(request.messages, request.options), unobserved(shadow)
        while True:
            try:
                with hidden:
                    chunk = await anext(source, None)
            except Exception as error:
                failure = await off_loop(masked_error, request.run, error)
                break
            checked = await off_loop(reply.close) if chunk is None else []
            for piece in reply.split(chunk) if chunk else ():
                checked += await off_loop(reply.turn, piece) if reply.turns(piece) else []
                checked += filter(None, [reply.feed(piece)])
            for each in filter(None, [chunk]) if shadow else checked:
                yield each
            if chunk is None:
                return
        raise failure


class _Request:
    """One request to a provider, and the one more that the honesty check may ask for."""

    def __init__(self, model: GuardedModel, run: Run, messages: list[BaseMessage], options: dict[str, Any]) -> None:
        self.run, self.options, self._answer_tools = run, options, model.answer_tools
        self.messages = signed.restore(run, messages)
        # A sub-agent answers to its parent, whose own answer is judged against the same ledger.
        self._channel = Channel.REASONING if run.in_tool and model.channel is Channel.ANSWER else model.channel
        self._structured = "response_format" in options
        self._retried = False
        self.result: ChatResult | None = None
        if run.refusal is not None and not messages:
            self.result = ChatResult(generations=[ChatGeneration(message=refusal(run.refusal))])

    def reply_stream(self) -> ReplyStream:
        return ReplyStream(self.run, self._channel, self._answer_tools, structured=self._structured)

    def take(self, raw: ChatResult) -> None:
        try:
            self._take(raw)
        except SixrailError as error:
            if self._channel is Channel.SUMMARY and not self.run.shadow:
                raise
            self.result = raw if self.run.shadow else ChatResult(generations=[ChatGeneration(message=unchecked(error))])

    def _take(self, raw: ChatResult) -> None:
        generations = []
        for generation in raw.generations:
            reply = generation.message
            assert isinstance(reply, AIMessage)
            checked, decision = check_reply(
                self.run, reply, self._channel, self._answer_tools, structured=self._structured
            )
            if decision and decision.check == "guard" and self._channel is Channel.SUMMARY:
                raise SixrailError(decision.reason)  # or the notice would take the place of the history
            if decision and decision.rule == "retry" and decision.held and not self._retried:
                self._retried = True
                draft = AIMessage(self.run.mask(str(reply.text) or str([call["args"] for call in reply.tool_calls])))
                self.messages = [*self.messages, draft, HumanMessage(decision.content)]
                return
            given = generation.generation_info or {}
            info = mask_metadata(self.run, given, edited=checked is not reply)
            if checked is not reply or info is not given:
                generation = ChatGeneration(message=checked, generation_info=info or None)
            generations.append(generation)
        output = raw.llm_output and mask_metadata(self.run, raw.llm_output, edited=False)
        self.result = (
            raw if self.run.shadow else raw.model_copy(update={"generations": generations, "llm_output": output})
        )
