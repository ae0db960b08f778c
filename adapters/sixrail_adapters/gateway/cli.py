"""The `sixrail serve` and `sixrail review` commands."""

from typing import Any

import click


@click.command(context_settings={"auto_envvar_prefix": "SIXRAIL", "show_default": True})
@click.option("--upstream", required=True, metavar="URL", help="The provider's base URL, such as https://host/v1.")
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs SIXRAIL_API_KEY.")
@click.option("--port", type=click.IntRange(0, 65535), default=8600, allow_from_autoenv=False, help="The port.")
@click.option("--policy", metavar="POLICY", help="A built-in policy's name, or a YAML file, which is watched.")
@click.option("--store", metavar="URL", help="sqlite:///FILE or postgresql://...; by default, memory.")
@click.option("--audit-log", type=click.Path(dir_okay=False), help="Append a record of each decision to this file.")
@click.option("--workers", type=click.IntRange(1), default=1, help="Processes. More than one need a --store.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=600, help="Seconds of upstream silence.")
@click.option("--max-body", type=click.IntRange(1), default=16 * 2**20, help="The largest request, in bytes.")
@click.option("--drain", type=click.IntRange(0), default=60, help="Seconds that open requests get after SIGTERM.")
@click.option("--cache-bytes", type=click.IntRange(0), default=256 * 2**20, help="A worker's memory for sessions.")
def serve(**options: Any) -> None:
    """Guard any agent that speaks OpenAI's or Anthropic's API: point its base URL at this gateway.

    \b
    Keys are read from the environment:
      SIXRAIL_API_KEY       what clients must send; needed beyond loopback
      SIXRAIL_UPSTREAM_KEY  the provider's; with neither set, a client's own is passed on
      SIXRAIL_ADMIN_KEY     turns on /review and /admin: grants, approvals, protect, forget, reveal
      SIXRAIL_KEY           the passphrase of a --store

    Each option but --port can be set there too, as in SIXRAIL_STORE or SIXRAIL_AUDIT_LOG.
    """
    from sixrail_adapters.gateway.server import Options, run  # so that `sixrail --help` does not import FastAPI

    run(Options(**options))


@click.command(context_settings={"auto_envvar_prefix": "SIXRAIL", "show_default": True})
@click.option("--store", required=True, metavar="URL", help="The application's store; SIXRAIL_KEY is its passphrase.")
@click.option("--policy", metavar="POLICY", help="The application's policy.")
@click.option("--audit-log", type=click.Path(dir_okay=False), help="Its audit log, for the rates and for the record.")
@click.option("--host", default="127.0.0.1", help="It speaks plain HTTP, so beyond loopback put TLS in front.")
@click.option("--port", type=click.IntRange(0, 65535), default=8601, allow_from_autoenv=False, help="The port.")
def review(**options: Any) -> None:
    """Serve the review page for an application's store. Reviewers sign in with SIXRAIL_ADMIN_KEY."""
    from sixrail_adapters.gateway.server import run_review

    run_review(**options)
