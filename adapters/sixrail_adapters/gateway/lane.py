"""Send the requests that bring a very large text to a process of their own.

A thread would not do: Python runs one at a time, so seconds of checking would slow every other request of the worker.
State is in the store, so any process can serve any request.
"""

import aiohttp
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

LARGE = 500_000  # bytes
_LATEST = 8  # messages. Earlier ones were checked already, so a long conversation stays with the workers
_PICTURES = b'"image/', b'"data:image/'  # they are large, but are not read
_OWN_HEADERS = frozenset({"connection", "content-length", "transfer-encoding", "date", "expect"})


async def sent_to_lane(socket: str, body: bytes, scope: Scope, receive: Receive, send: Send) -> bool:
    """False if the request is not for that process, or it is gone. Then the client has been sent nothing."""
    if len(body) <= LARGE or not _brings_large_text(scope["path"], body):
        return False
    given = [(name.decode(), value.decode(errors="replace")) for name, value in scope["headers"]]
    headers = [(name, value) for name, value in given if name not in _OWN_HEADERS]
    url = f"http://localhost{scope['raw_path'].decode()}?{scope['query_string'].decode()}"
    connector, unlimited = aiohttp.UnixConnector(socket), aiohttp.ClientTimeout()
    async with aiohttp.ClientSession(connector=connector, timeout=unlimited, auto_decompress=False) as http:
        try:
            reply = await http.request(scope["method"], url, data=body, headers=headers, allow_redirects=False)
        except aiohttp.ClientConnectionError:
            return False
        passed = {name: value for name, value in reply.headers.items() if name.lower() not in _OWN_HEADERS}
        await StreamingResponse(reply.content.iter_any(), reply.status, passed)(scope, receive, send)
    return True


def _brings_large_text(path: str, body: bytes) -> bool:
    """Messages are counted by a key that each has, since to parse megabytes would stall the worker too."""
    start, key = len(body), b'"call_id"' if "/responses" in path else b'"role"'
    for _ in range(_LATEST):
        start = max(body.rfind(key, 0, start), 0)
    return len(body) - start > LARGE and all(body.find(mark, start) < 0 for mark in _PICTURES)
