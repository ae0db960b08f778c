"""/docs: the OpenAPI document as a page, with a request to copy for each route."""

import json
from html import escape
from typing import Any

from starlette.responses import HTMLResponse

from sixrail_adapters.gateway.pages import page

_HELLO = [{"role": "user", "content": "Mail the report to ana@example.com"}]
_PROTECT, _FORGET = {"values": ["ZX-4471-QP"], "tenant": "acme"}, {"subject": "Robert Gill"}
EXAMPLES: dict[str, Any] = {
    "/v1/chat/completions": {"model": "gpt-4.1-mini", "messages": _HELLO},
    "/v1/responses": {"model": "gpt-4.1-mini", "input": _HELLO},
    "/v1/messages": {"model": "claude-haiku-4-5", "max_tokens": 200, "messages": _HELLO},
    "/v1/embeddings": {"model": "text-embedding-3-small", "input": "Orders of ana@example.com"},
    "/v1/check": {"channel": "input", "content": _HELLO[0]["content"]},
    "/v1/check/call": {"tool": "send_email", "arguments": {"to": "ana@example.com"}, "call_id": "call_1"},
    "/v1/check/result": {"call_id": "call_1", "content": "Sent."},
    "/admin/sessions": {"principal": {"user": "ana", "roles": ["support"], "tenant": "acme"}},
    "/admin/sessions/{session}/grants": {"tool": "send_email", "recipient": "*@example.com", "ttl": 600},
    "/admin/sessions/{session}/approvals/{approval}/approve": {"arguments": {"amount": 50}},
    "/admin/sessions/{session}/reveal": {"content": "Sent to <EMAIL_k7q2@example.com>"},
    "/admin/review/answer": {"session": "thread-1", "approval": "3b9a21501eef4cd07c1d52aa", "answer": "approve"},
    "/admin/protect": _PROTECT,
    "/admin/unprotect": _PROTECT,
    "/admin/forget": _FORGET,
    "/admin/unforget": _FORGET,
    "/admin/erase": {"user": "ana", "tenant": "acme"},
}


def add_examples(document: dict[str, Any]) -> dict[str, Any]:
    for path, operations in document["paths"].items():
        if path in EXAMPLES and (body := operations["post"].get("requestBody")):
            body["content"]["application/json"]["example"] = EXAMPLES[path]
    return document


def reference(document: dict[str, Any]) -> HTMLResponse:
    groups: dict[str, list[str]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            section = _operation(method.upper(), path, operation, document["components"]["schemas"])
            groups.setdefault(operation.get("tags", ["Other"])[0], []).append(section)
    sections = "".join(f"<h2>{escape(name)}</h2>{''.join(each)}" for name, each in groups.items())
    intro = (
        "<p>The same as <a href=openapi.json>openapi.json</a>. In the requests, <code>$GATEWAY</code> is this "
        "gateway's address, and <code>$SESSION</code> an id from <code>POST /v1/sessions</code>.</p>"
    )
    head = "<header><h1>sixrail <span>gateway API</span></h1><a href=review>Review</a></header>"
    return page("API", f"{head}<main class=narrow>{intro}{sections}</main>")


def _operation(method: str, path: str, operation: dict[str, Any], schemas: dict[str, Any]) -> str:
    parameters, content = operation.get("parameters", []), operation.get("requestBody", {}).get("content", {})
    body = content.get("application/json", {})
    schema = body.get("schema", {})
    schema = schema.get("anyOf", [schema])[0]
    schema = schemas.get(schema.get("$ref", "").rpartition("/")[2], schema)
    fields = [(each["name"], each["in"], each.get("required"), each) for each in parameters]
    fields += [(n, "body", n in schema.get("required", ()), each) for n, each in schema.get("properties", {}).items()]
    rows = "".join(
        f"<dt><code>{escape(name)}</code></dt><dd>{place}{', required' * bool(required)}. {escape(_about(each))}</dd>"
        for name, place, required, each in fields
    )
    needed = [(each["in"], each["name"]) for each in parameters if each.get("required")]
    query = "".join(f"?{name}=${name.upper()}" for place, name in needed if place == "query")
    url = "/".join(f"${step[1:-1].upper()}" if step.startswith("{") else step for step in path.split("/"))
    lines = [f'curl -X {method} "$GATEWAY{url}{query}"']
    if "security" in operation:
        lines.append(f'-H "Authorization: Bearer $SIXRAIL_{"ADMIN" if path.startswith("/admin") else "API"}_KEY"')
    lines += [f'-H "{name}: $SESSION"' for place, name in needed if place == "header"]
    if "example" in body:
        lines.append(f"--json '{json.dumps(body['example'])}'")
    command = " \\\n  ".join(lines)
    return (
        f"<details class=card><summary><b>{method}</b> <code>{escape(path)}</code> "
        f"<p class=quiet>{escape(operation.get('description') or operation['summary'])}</p></summary>"
        f"<dl>{rows}</dl><pre>{escape(command)}</pre></details>"
    )


def _about(field: dict[str, Any]) -> str:
    return str(field.get("description", "")) + (f" One of: {', '.join(field['enum'])}." if "enum" in field else "")
