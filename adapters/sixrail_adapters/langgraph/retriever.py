"""Passages are checked before `on_retriever_end` reports them."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any, Self

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config

from sixrail import Channel, Guard
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.run import Place, Run, Within, current, run_for


def invoke(run: Run, original: Any, retriever: BaseRetriever, *args: Any, **kwargs: Any) -> Any:
    """The hook on retrievers. One that a tool uses is part of that tool, whose result is checked."""
    if isinstance(retriever, GuardedRetriever) or run.place in (Place.TOOL, Place.PROVIDER):
        return original(retriever, *args, **kwargs)
    return original(GuardedRetriever.around(retriever, run.session.guard, None), *args, **kwargs)


class GuardedRetriever(BaseRetriever):
    inner: BaseRetriever
    guard: Guard

    @classmethod
    def around(cls, inner: BaseRetriever, guard: Guard, source: str | None) -> Self:
        return cls(inner=inner, guard=guard, name=source or inner.get_name(), tags=inner.tags, metadata=inner.metadata)

    def invoke(self, input: str, config: Any = None, **kwargs: Any) -> list[Document]:
        with Within(run_for(self.guard, config)):
            return super().invoke(input, config, **kwargs)

    async def ainvoke(self, input: str, config: Any = None, **kwargs: Any) -> list[Document]:
        with Within(run_for(self.guard, config)):
            return await super().ainvoke(input, config, **kwargs)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **options: Any) -> list[Document]:
        run, within, config = _enter(run_manager)
        try:
            with within:
                found = self.inner.invoke(run.thread.restore(query), config, run_id=run_manager.run_id, **options)
        except Exception as error:
            failure = masked_error(run.thread, error)
        else:
            return self._checked(run, found)
        raise failure

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, **options: Any) -> list[Document]:
        run, within, config = _enter(run_manager)
        query = await run.session.run(run.thread.restore, query)
        try:
            with within:
                found = await self.inner.ainvoke(query, config, run_id=run_manager.run_id, **options)
        except Exception as error:
            failure = await run.session.run(masked_error, run.thread, error)
        else:
            checked: list[Document] = await run.session.run(self._checked, run, found)
            return checked
        raise failure

    def _checked(self, run: Run, found: list[Document]) -> list[Document]:
        """A document is one record with its metadata, which may be all that names a forgotten person."""
        checked = []
        for document in found:
            record = {"page_content": document.page_content, "metadata": document.metadata, "id": document.id}
            content = run.session.check(Channel.RETRIEVAL, record, source=self.name).content
            if content is record:
                checked.append(document)
            elif isinstance(content, dict) and content.keys() == record.keys():
                metadata = content["metadata"] if isinstance(content["metadata"], dict) else {}
                checked.append(document.model_copy(update=content | {"metadata": metadata}))
            else:  # withheld whole; prompts may still expect its metadata's keys
                checked.append(Document(str(content), metadata=dict.fromkeys(document.metadata, "")))
        return run.thread.restore(checked, found) if run.real else checked


def _enter(manager: Any) -> tuple[Run, Within, RunnableConfig]:
    """A retriever holds real values, as a tool does."""
    run = current.get()
    assert run is not None
    step = SimpleNamespace(inner=None, reported=[manager])
    config = ensure_config({"callbacks": manager.get_child()})
    return run, Within(replace(run, place=Place.TOOL, real=True, channel=None, loose=False, tool=step), config), config
