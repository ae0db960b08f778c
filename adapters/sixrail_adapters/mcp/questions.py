"""Put a question to the client's user in the middle of a request, in either era of the protocol.

Up to 2025-11-25 a server sends a request of its own. From 2026-07-28 it answers `input_required`, and the client sends
its request again with the reply. The work then waits here under a random token, which can be used once.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

Asker = Callable[[types.ElicitRequestParams], Awaitable[types.ElicitResult]]
Work = Callable[[Asker], Coroutine[Any, Any, Any]]

_PATIENCE = 3600  # seconds
_NO_ANSWER = types.ElicitResult(action="cancel")


class _Errand:
    """Work that runs on between a client's requests."""

    def __init__(self, work: Work) -> None:
        self.answer: asyncio.Future[types.ElicitResult] = asyncio.Future()
        self._question: asyncio.Future[types.ElicitRequestParams] = asyncio.Future()
        self._one_at_a_time = asyncio.Lock()
        self.task = asyncio.create_task(work(self._ask))

    async def _ask(self, question: types.ElicitRequestParams) -> types.ElicitResult:
        async with self._one_at_a_time:
            self.answer = asyncio.Future()
            self._question.set_result(question)
            return await self.answer

    async def next_question(self) -> types.ElicitRequestParams | None:
        """None once the work is done."""
        try:
            await asyncio.wait([self.task, self._question], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self.task.cancel()
            raise
        asked, self._question = self._question, asyncio.Future()
        return None if self.task.done() else asked.result()


class Questions:
    def __init__(self) -> None:
        self._waiting: dict[str, tuple[_Errand, asyncio.TimerHandle]] = {}

    async def run(self, context: ServerRequestContext[Any], params: Any, work: Work) -> Any:
        """The work's result, or an `InputRequiredResult`. A client that cannot ask its user cancels each question."""
        capabilities = context.session.client_capabilities
        if not capabilities or capabilities.elicitation is None:
            return await work(_cancel)
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            return await work(lambda question: _send(context, question))
        errand = _Errand(work) if params.request_state is None else self._resume(params)
        if (question := await errand.next_question()) is None:
            return errand.task.result()
        token = secrets.token_urlsafe()
        timer = asyncio.get_running_loop().call_later(_PATIENCE, lambda: self._waiting.pop(token)[0].task.cancel())
        self._waiting[token] = errand, timer
        request = types.ElicitRequest(params=question)
        return types.InputRequiredResult(input_requests={"question": request}, request_state=token)

    def _resume(self, params: Any) -> _Errand:
        if params.request_state not in self._waiting:
            raise MCPError(types.INVALID_PARAMS, "That question was answered already, or has lapsed.")
        errand, timer = self._waiting.pop(params.request_state)
        timer.cancel()
        answer = (params.input_responses or {}).get("question")
        if not errand.answer.done():
            errand.answer.set_result(answer if isinstance(answer, types.ElicitResult) else _NO_ANSWER)
        return errand


async def _cancel(question: types.ElicitRequestParams) -> types.ElicitResult:
    return _NO_ANSWER


async def _send(context: ServerRequestContext[Any], question: types.ElicitRequestParams) -> types.ElicitResult:
    session, request = context.session, context.request_id
    try:
        if isinstance(question, types.ElicitRequestURLParams):
            return await session.elicit_url(question.message, question.url, question.elicitation_id or "", request)
        return await session.elicit_form(question.message, question.requested_schema, request)
    except MCPError:
        return _NO_ANSWER
