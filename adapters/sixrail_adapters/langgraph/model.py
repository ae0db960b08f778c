"""The hooks on chat models, and the wrapper by which a host says what a model's replies are."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing, closing
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableConfig

from sixrail import Channel, Guard
from sixrail.conversation import may_change
from sixrail_adapters.langgraph.request import TWIN, Request, refuse_provider_tools
from sixrail_adapters.langgraph.run import Place, Run, Within, asteps, run_for_part, steps


def generate(run: Run, original: Any, model: Any, messages: Any, *args: Any, **options: Any) -> Any:
    if _is_guarded(run, model):
        return original(model, messages, *args, **options)
    request = Request(run, model, options, options)
    prompts = [request.prepared(each) for each in messages]
    with Within(request.reporting):
        return _for_caller(run, original(request.twin(), prompts, *args, **options), messages)


async def agenerate(run: Run, original: Any, model: Any, messages: Any, *args: Any, **options: Any) -> Any:
    if _is_guarded(run, model):
        return await original(model, messages, *args, **options)
    request = Request(run, model, options, options)
    prompts = [await run.session.run(request.prepared, each) for each in messages]
    with Within(request.reporting):
        result = await original(request.twin(), prompts, *args, **options)
    return await run.session.run(_for_caller, run, result, messages) if run.real else result


def stream(run: Run, original: Any, model: Any, input: Any, config: Any = None, **options: Any) -> Iterator[Any]:
    if _is_guarded(run, model):
        yield from original(model, input, config, **options)
        return
    request, messages = Request(run, model, options, config), _as_messages(input)
    source = original(request.twin(), request.prepared(messages), config, **options)
    with closing(steps(request.reporting, source)) as chunks:
        yield from (_for_caller(run, chunk, messages) for chunk in chunks)


async def astream(
    run: Run, original: Any, model: Any, input: Any, config: Any = None, **options: Any
) -> AsyncIterator[Any]:
    if is_guarded := _is_guarded(run, model):
        source = original(model, input, config, **options)
    else:
        request, input = Request(run, model, options, config), _as_messages(input)
        prepared = await run.session.run(request.prepared, input)
        source = asteps(request.reporting, original(request.twin(), prepared, config, **options))
    async with aclosing(source) as chunks:
        async for chunk in chunks:
            yield await run.session.run(_for_caller, run, chunk, input) if run.real and not is_guarded else chunk


def stream_events(run: Run, original: Any, model: Any, input: Any, config: Any = None, **options: Any) -> Any:
    if options.get("version") != "v3" or _is_guarded(run, model):  # the others are built on `stream`
        return original(model, input, config, **options)
    request = Request(run, model, options, config)
    return original(request.twin(), request.prepared(_as_messages(input)), config, **options)


def complete(run: Run, original: Any, llm: Any, prompts: list[str], *args: Any, **options: Any) -> Any:
    """The hook on models that complete text. They cannot be the agent's own, so their replies are only masked."""
    if run.place is Place.PROVIDER:
        return original(llm, prompts, *args, **options)
    result = original(llm, _masked_prompts(run, prompts), *args, **options)
    return _for_caller(run, run.thread.mask(result, by="model"), prompts)


async def acomplete(run: Run, original: Any, llm: Any, prompts: list[str], *args: Any, **options: Any) -> Any:
    if run.place is Place.PROVIDER:
        return await original(llm, prompts, *args, **options)
    result = await original(llm, await run.session.run(_masked_prompts, run, prompts), *args, **options)
    return await run.session.run(lambda: _for_caller(run, run.thread.mask(result, by="model"), prompts))


def complete_whole(run: Run, original: Any, llm: Any, *args: Any, **options: Any) -> Any:
    """A completion comes in one piece, as that of any runnable that cannot stream."""
    return (original if run.shadow else getattr(Runnable, original.__name__))(llm, *args, **options)


def _masked_prompts(run: Run, prompts: list[str]) -> list[str]:
    masked = run.thread.mask(prompts)
    return [f"{run.session.explanation()}\n\n{each}".lstrip() if may_change(each) else each for each in masked]


def _is_guarded(run: Run, model: Any) -> bool:
    """A model that is built on others is guarded as a whole."""
    return run.place is Place.PROVIDER or TWIN in vars(model)


def _for_caller(run: Run, reply: Any, prompt: Any) -> Any:
    """A tool may pass a reply on to something real, so it gets the values back."""
    return run.thread.restore(reply, prompt) if run.real else reply


def _as_messages(given: Any) -> list[BaseMessage]:
    if isinstance(given, PromptValue):
        return given.to_messages()
    return convert_to_messages([given] if isinstance(given, str | BaseMessage) else given)


class GuardedModel(Runnable[Any, Any]):
    """Stands for a model, or a chain with one in it, and runs it under this guard with its replies on this channel."""

    def __init__(self, inner: Any, guard: Guard, channel: Channel) -> None:
        self.inner, self.guard, self.channel, self.name = inner, guard, channel, inner.get_name()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Prompt caching and strict tool schemas are switched on by `isinstance`."""
        return type(self.inner) if hasattr(type(self.inner), "bind_tools") else GuardedModel

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "inner":
            raise AttributeError(name)
        found = getattr(self.inner, name)
        if name in ("with_structured_output", "model_copy"):
            return lambda *args, **kwargs: GuardedModel(found(*args, **kwargs), self.guard, self.channel)
        if name in ("generate", "generate_prompt"):
            return lambda *args, **kwargs: self._call(found, None, *args, **kwargs)
        if name in ("agenerate", "agenerate_prompt"):
            return lambda *args, **kwargs: self._acall(found, None, *args, **kwargs)
        return found

    def __repr__(self) -> str:
        return f"guarded {self.inner!r}"

    def __reduce_ex__(self, protocol: Any) -> Any:
        raise TypeError("A guarded model holds its guard, so it cannot be pickled.")

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Runnable[Any, Any]:
        refuse_provider_tools(self.guard, tools, kwargs)
        return GuardedModel(self.inner.bind_tools(tools, **kwargs), self.guard, self.channel)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._call(self.inner.invoke, config, input, config, **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await self._acall(self.inner.ainvoke, config, input, config, **kwargs)

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        yield from steps(self._run(config, input), self.inner.stream(input, config, **kwargs))

    async def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        async with aclosing(asteps(self._run(config, input), self.inner.astream(input, config, **kwargs))) as chunks:
            async for chunk in chunks:
                yield chunk

    def _call(self, method: Any, config: Any, /, *args: Any, **kwargs: Any) -> Any:
        with Within(self._run(config, args and args[0])):
            return method(*args, **kwargs)

    async def _acall(self, method: Any, config: Any, /, *args: Any, **kwargs: Any) -> Any:
        with Within(self._run(config, args and args[0])):
            return await method(*args, **kwargs)

    def _run(self, config: Any, given: Any) -> Run:
        run = run_for_part(self.guard, config, given)
        return run.but(channel=self.channel, place=Place.NODE if run.loose else run.place)
