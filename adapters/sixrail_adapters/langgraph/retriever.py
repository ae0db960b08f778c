"""The retriever wrapper: passages are checked before `on_retriever_end` reports them."""

from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from sixrail import Channel, Guard
from sixrail_adapters.langgraph import internals
from sixrail_adapters.langgraph.errors import masked_error
from sixrail_adapters.langgraph.run import Run, run_for


def guard_retriever(retriever: BaseRetriever, guard: Guard, *, source: str | None = None) -> BaseRetriever:
    """Guard a retriever. `source` is its name in the policy's `tools` and `flows`; by default, the retriever's own."""
    if not isinstance(retriever, BaseRetriever):
        raise TypeError(
            f"guard_retriever takes a retriever, such as store.as_retriever(), not a {type(retriever).__name__}."
        )
    name = source or retriever.get_name()
    return _GuardedRetriever(inner=retriever, guard=guard, name=name, tags=retriever.tags, metadata=retriever.metadata)


class _GuardedRetriever(BaseRetriever):
    inner: BaseRetriever
    guard: Guard

    def invoke(self, input: str, config: Any = None, **kwargs: Any) -> list[Document]:
        return super().invoke(input, config, sixrail_run=run_for(self.guard, config), **kwargs)

    async def ainvoke(self, input: str, config: Any = None, **kwargs: Any) -> list[Document]:
        return await super().ainvoke(input, config, sixrail_run=run_for(self.guard, config), **kwargs)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **options: Any) -> list[Document]:
        run = options.pop(internals.RUN_ARGUMENT)
        query = run.session.reveal(query)
        try:
            with internals.unobserved(run.shadow):
                found = internals.retrieve(self.inner, query, options)
        except Exception as error:
            failure = masked_error(run, error)
        else:
            return self._checked(run, found)
        raise failure

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, **options: Any) -> list[Document]:
        run = options.pop(internals.RUN_ARGUMENT)
        query = await run.session.areveal(query)
        try:
            with internals.unobserved(run.shadow):
                found = await internals.aretrieve(self.inner, query, options)
        except Exception as error:
            failure = await run.session.run(masked_error, run, error)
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
        return checked
