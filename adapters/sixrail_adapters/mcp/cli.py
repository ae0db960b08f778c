"""The `sixrail mcp` command."""

import os
from importlib.util import find_spec
from pathlib import Path

import click

from sixrail import Guard, MissingExtra
from sixrail.audit import AuditLog

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--url", help="A server to reach over streamable HTTP.")
@click.option("--config", type=_FILE, help="A JSON file with `mcpServers`. They share one session.")
@click.option("--policy", metavar="P", envvar="SIXRAIL_POLICY", help="A built-in policy or a file.")
@click.option("--store", metavar="URL", envvar="SIXRAIL_STORE", help="sqlite:///FILE or postgresql://...")
@click.option("--session", metavar="ID", help="Go on with this session of the store. By default a new one starts.")
@click.option("--audit-log", type=_FILE, help="Append a record of each decision to this file.")
@click.option("--port", type=click.IntRange(1, 65535), help="Serve http://127.0.0.1:PORT/mcp in place of stdio.")
@click.option(
    "--pins",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="SIXRAIL_PINS",
    default=lambda: Path(click.get_app_dir("sixrail"), "pins"),
    help="The folder for the descriptions first seen. By default it is among your settings.",
)
@click.option("--accept", is_flag=True, help="Show the descriptions that have changed, ask about each, and exit.")
def mcp(
    command: tuple[str, ...],
    url: str | None,
    config: Path | None,
    policy: str | None,
    store: str | None,
    session: str | None,
    audit_log: Path | None,
    port: int | None,
    pins: Path,
    accept: bool,
) -> None:
    """Guard any MCP client: be its server, in front of the real ones.

    Give one server as a COMMAND or a --url, or several in a --config.
    """
    if not find_spec("mcp_types"):
        raise MissingExtra("mcp", "`sixrail mcp`")
    import asyncio

    from sixrail_adapters.mcp import serve
    from sixrail_adapters.mcp.config import ServerEntry, read_config

    if bool(command) + bool(url) + bool(config) != 1:
        raise click.UsageError("Give one of `-- COMMAND`, --url and --config.")
    if config:
        entries = read_config(config)
    elif url:
        entries = {"server": ServerEntry(url=url)}
    else:  # the client chose this environment for the server, but the guard's keys are not the server's
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("SIXRAIL_")}
        entries = {"server": ServerEntry(command=command[0], args=list(command[1:]), env=inherited)}
    if accept:
        asyncio.run(serve.review_changes(entries, pins))
        return
    with Guard(policy, store=store, observers=[AuditLog(audit_log)] if audit_log else []) as guard:
        asyncio.run(serve.run(guard.session(session), entries, pins, port))
