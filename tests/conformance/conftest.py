import asyncio
import threading
from contextlib import AsyncExitStack

import httpx
import pytest
import uvicorn
from conformance_agents import ChainedResponses, Chat, LangGraph, Messages, Responses
from servers import free_port, wait_for

from sixrail import Guard
from sixrail_adapters.gateway.app import create_app
from sixrail_adapters.gateway.settings import Settings

WIRES = {"chat": Chat, "responses": Responses, "chained": ChainedResponses, "messages": Messages}
WAYS = ("gateway", "gateway-streamed-async", "wrapper-streamed", "wrapper-async")
INTERFACES = [*(f"{wire}-{way}" for wire in WIRES for way in WAYS), "langgraph", "langgraph-streamed"]


class Gateways:
    """A real server on loopback, in this process, so that each test can put a gateway around its own guard."""

    def __init__(self, upstream):
        self.url, self._upstream, self._loop = (
            f"http://127.0.0.1:{(port := free_port())}",
            upstream,
            asyncio.new_event_loop(),
        )
        config = uvicorn.Config(self._serve, port=port, lifespan="off", log_level="error", interface="asgi3", ws="none")
        self._server, self._lifespans = uvicorn.Server(config), AsyncExitStack()
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._server.serve()], daemon=True)
        self._thread.start()
        self.http = httpx.Client(base_url=self.url, headers={"authorization": "Bearer k"}, trust_env=False)
        wait_for(lambda: self._server.started, "the gateway")

    def around(self, guard):
        self._run(self._lifespans.aclose())
        self._app = create_app(guard, Settings(self._upstream))
        self._run(self._lifespans.enter_async_context(self._app.router.lifespan_context(self._app)))
        return self

    def close(self):
        self._run(self._lifespans.aclose())
        self._server.should_exit = True
        self._thread.join()

    async def _serve(self, scope, receive, send):
        await self._app(scope, receive, send)

    def _run(self, work):
        asyncio.run_coroutine_threadsafe(work, self._loop).result()


@pytest.fixture(scope="session")
def gateways(running_provider):
    gateways = Gateways(running_provider.url)
    yield gateways
    gateways.close()


@pytest.fixture(params=INTERFACES)
def interface(request):
    return request.param


@pytest.fixture
def start(provider, gateways):
    """`start(interface, tools, ...)` gives a guarded agent, with its `session` and the guard's `records`."""
    agents = []

    def connect(agent, interface, guard):
        is_async = "async" in interface
        agent.guard = guard
        if isinstance(agent, LangGraph):
            agent.session = guard.session(agent.session_id or "thread")
            return agent.connect(provider.url, guard, agent.session.id)
        if "wrapper" in interface:
            agent.session = agent.session_id and guard.session(agent.session_id)
            return agent.connect(provider.url, "k", is_async=is_async, guard=agent.session or guard)
        gateways.around(guard)
        if agent.session_id == "new":
            agent.session_id = gateways.http.post("/v1/sessions").json()["id"]
        agent.session = agent.session_id and guard.session(agent.session_id)
        headers = {"X-Sixrail-Session": agent.session_id} if agent.session else None
        return agent.connect(gateways.url, "k", is_async=is_async, headers=headers)

    def start(interface, tools, policy=None, *, system=None, in_session=True, **options):
        agent = WIRES.get(interface.partition("-")[0], LangGraph)(tools, system, streams="streamed" in interface)
        agent.records, agent.session_id = [], "new" if in_session else None
        agents.append(agent)

        def under(policy):
            """The same conversation goes on under another policy."""
            store = options.get("store") or (agent.guard.store if hasattr(agent, "guard") else None)
            guard = Guard({"extends": "default"} | (policy or {}), store=store, observers=[agent.records.append])
            return connect(agent, interface, guard)

        agent.under = under
        return under(policy)

    yield start
    for agent in agents:
        agent.close()
