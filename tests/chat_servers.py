"""A scripted provider, and a real gateway process in front of it, both on loopback."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

import httpx
import openai
import wire_servers
from aiohttp import web
from chat_messages import chunk, deltas, say, sse
from servers import free_port, wait_for

API_KEY, ADMIN_KEY, UPSTREAM_KEY = "client-key", "admin-key", "upstream-key"
USAGE = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}


class Provider:
    """Each reply is a message, a list of them (one to a choice), a `web.Response`, or a function of the request.

    A stream stops before its last delta while `flowing` is clear, and breaks off there if `breaks` is set.
    """

    def __init__(self):
        self.port, self.flowing = free_port(), threading.Event()
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self._loop = asyncio.new_event_loop()
        self.reset()

    def __enter__(self):
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def reset(self):
        self.requests, self.headers, self.replies, self.always = [], [], [], say("Fine.")
        self.size, self.breaks, self.waiting, self.hang_ups, self.choice_fields = 3, False, 0, 0, {}
        self.urls, self.stored = [], {}
        self.flowing.set()

    def start(self):
        async def start():
            app = web.Application(client_max_size=2**26)
            routes = {"chat/completions": self._chat, "responses": self._responses, "messages": self._messages}
            app.add_routes([web.post(f"/{{base:.*}}/{path}", handler) for path, handler in routes.items()])
            app.add_routes([web.get("/v1/models{one:.*}", self._models), web.post("/{path:.*}", self._other)])
            self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01, access_log=None)
            await self._runner.setup()
            await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()

        asyncio.run_coroutine_threadsafe(start(), self._loop).result()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()

    def will(self, *replies):
        self.replies += replies

    @property
    def seen(self):
        return json.dumps(self.requests, ensure_ascii=False)

    async def _models(self, request):
        model = {"id": "m", "object": "model", "created": 1, "owned_by": "tests"}
        return web.json_response(model if request.match_info["one"] else {"object": "list", "data": [model]})

    async def _take(self, request):
        self.requests.append(await request.json())
        self.headers.append(request.headers)
        self.urls.append(request.path_qs)
        return self.requests[-1]

    def _next(self, body):
        reply = self.replies.pop(0) if self.replies else self.always
        return reply(body) if callable(reply) else reply

    async def _other(self, request):
        """Embeddings, token counts and the routes that are not guarded."""
        await self._take(request)
        data = [{"object": "embedding", "index": 0, "embedding": [0.5]}]
        return web.json_response({"object": "list", "data": data, "model": "m", "input_tokens": 7})

    async def _messages(self, request):
        body = await self._take(request)
        said = wire_servers.refused(fault) if (fault := wire_servers.anthropic_fault(body)) else self._next(body)
        if isinstance(said, web.Response):
            return said
        return await self._send(request, body, wire_servers.anthropic_message(said), wire_servers.anthropic_events)

    async def _responses(self, request):
        body = await self._take(request)
        items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
        items = [*self.stored[body["previous_response_id"]], *items] if body.get("previous_response_id") else items
        fault = wire_servers.response_fault(items)
        said = wire_servers.refused(fault) if fault else self._next(body | {"input": items})
        if isinstance(said, web.Response):
            return said
        reply = wire_servers.response(said, body)
        self.stored[reply["id"]] = [*items, *reply["output"]]
        return await self._send(request, body, reply, wire_servers.response_events)

    async def _send(self, request, body, reply, events_of):
        if not body.get("stream"):
            await self._pause()
            return web.json_response(reply)
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        *events, last = map(wire_servers.named, events_of(reply, self.size))
        with suppress(ConnectionError):
            for event in events:
                await response.write(event)
            await self._pause()
            await response.write_eof(b"" if self.breaks else last)
        return response

    async def _chat(self, request):
        body = await self._take(request)
        reply = self._next(body)
        if isinstance(reply, web.Response):
            return reply
        messages = reply if isinstance(reply, list) else [reply]
        if body.get("stream"):
            with suppress(ConnectionError):
                return await self._stream(request, body, messages)
            return web.Response()
        await self._pause()
        choices = [{"index": index, "message": each, **self._ending(each)} for index, each in enumerate(messages)]
        return web.json_response(chunk({}) | {"object": "chat.completion", "choices": choices, "usage": USAGE})

    def _ending(self, message):
        reason = "tool_calls" if "tool_calls" in message else "function_call" if "function_call" in message else "stop"
        return {"finish_reason": reason, **self.choice_fields}

    async def _stream(self, request, body, messages):
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        pieces = [(at, index, d) for index, each in enumerate(messages) for at, d in enumerate(deltas(each, self.size))]
        for number, (_, index, delta) in enumerate(sorted(pieces, key=lambda piece: piece[:2]), 1):
            if number == len(pieces):
                await self._pause()
                if self.breaks:
                    return response
            await response.write(sse(chunk(delta, index)))
        for index, message in enumerate(messages):
            await response.write(sse(chunk({}, index, **self._ending(message))))
        if (body.get("stream_options") or {}).get("include_usage"):
            await response.write(sse(chunk({}) | {"choices": [], "usage": USAGE}))
        await response.write_eof(b"data: [DONE]\n\n")
        return response

    async def _pause(self):
        self.waiting += not self.flowing.is_set()
        try:
            while not self.flowing.is_set():
                await asyncio.sleep(0.01)
        except asyncio.CancelledError:
            self.hang_ups += 1
            raise


class Gateway:
    """`sixrail serve`, as a process of its own."""

    COMMAND = (sys.executable, "-c", "from sixrail.commands.main import main; main()", "serve")

    def __init__(self, upstream, folder, *options, **environment):
        port = free_port()
        self.url, self._log = f"http://127.0.0.1:{port}", folder / f"gateway-{port}.log"
        keys = {"SIXRAIL_API_KEY": API_KEY, "SIXRAIL_ADMIN_KEY": ADMIN_KEY, "SIXRAIL_UPSTREAM_KEY": UPSTREAM_KEY}
        command = [*self.COMMAND, "--port", str(port), "--upstream", upstream, *map(str, options)]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, env=os.environ | keys | environment, stdout=log, stderr=log)
        self.http, self.admin = self._http(API_KEY), self._http(ADMIN_KEY)
        self._client = openai.OpenAI(base_url=f"{self.url}/v1", api_key=API_KEY, max_retries=0)

    def __enter__(self):
        wait_for(self._is_up, "the gateway")
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text()

    def client(self, session=None, **headers):
        return self._client.copy(default_headers=headers | ({"X-Sixrail-Session": session} if session else {}))

    def session(self):
        return self.http.post("/v1/sessions").raise_for_status().json()["id"]

    def grant(self, session, tool, **limits):
        reply = self.admin.post(f"/admin/sessions/{session}/grants", json={"tool": tool, **limits})
        return reply.raise_for_status().json()

    def _http(self, key):
        return httpx.Client(base_url=self.url, headers={"authorization": f"Bearer {key}"}, timeout=60, trust_env=False)

    def _is_up(self):
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError):
            return self.http.get("/healthz").is_success


def ask(client, messages, *, stream=False, **options):
    """One completion as plain data, gathered by the SDK itself if it was streamed."""
    from openai.lib.streaming.chat import ChatCompletionStreamState

    reply = client.chat.completions.create(model="m", messages=messages, stream=stream, **options)
    if not stream:
        return reply.model_dump(exclude_none=True)
    state, extras = ChatCompletionStreamState(), {}
    for each in reply:
        state.handle_chunk(each)
        extras |= each.model_extra
    return state.current_completion_snapshot.model_dump(exclude_none=True) | extras


def message_of(completion, index=0):
    return completion["choices"][index]["message"]


def arguments_of(completion, index=0):
    return [json.loads(each["function"]["arguments"]) for each in message_of(completion, index).get("tool_calls", [])]


def decisions_of(completion, **wanted):
    return [row for row in completion.get("sixrail", {}).get("decisions", []) if wanted.items() <= row.items()]
