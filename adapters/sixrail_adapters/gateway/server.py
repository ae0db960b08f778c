"""Start the gateway's processes, and stop them without cutting a reply short."""

import gc
import json
import multiprocessing
import os
import signal
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import uvicorn
from starlette.responses import RedirectResponse

from sixrail import Guard, SixrailError
from sixrail.audit import AuditLog
from sixrail.policy.load import PolicySource, built_in
from sixrail.stores import open_durable
from sixrail.telemetry import Traces, otlp_provider
from sixrail.telemetry.metrics import WORKERS_FOLDER, forget_dead_workers
from sixrail_adapters.gateway.app import review_app
from sixrail_adapters.gateway.reload import Reloading, publish, read_published, watch
from sixrail_adapters.gateway.settings import Keys, Settings, is_loopback

_OPTIONS = "SIXRAIL_WORKER_OPTIONS"  # how a worker process learns them
_SWITCH_SECONDS = 0.001  # a request waits this long, many times over, behind a thread that checks a large result
# There is no access log, since a path or query may hold a session id or content.
_QUIET: dict[str, Any] = {"access_log": False, "server_header": False, "proxy_headers": False, "ws": "none"}
_IDLE_SECONDS = 75  # longer than the 60 for which load balancers keep a connection


@dataclass(frozen=True, repr=False)
class Options:
    upstream: str
    host: str
    port: int
    policy: str | None
    store: str | None
    audit_log: str | None
    workers: int
    timeout: float
    max_body: int
    drain: int
    cache_bytes: int
    lane: str | None = None

    def settings(self) -> Settings:
        return Settings(self.upstream, Keys.from_environment(), self.timeout, self.max_body, self.lane)

    def guard(self, policy: PolicySource) -> Guard:
        log, provider = self.audit_log, otlp_provider()
        observers: list[Any] = [*([AuditLog(log)] if log else []), *([Traces(provider)] if provider else [])]
        return Guard(policy, store=self.store, observers=observers, cache_bytes=self.cache_bytes)

    def app(self, guard: Guard, published: Path) -> Reloading:
        app = Reloading(published, guard, self.settings())
        gc.freeze()  # or each full collection stalls every request while it walks all that was imported
        sys.setswitchinterval(_SWITCH_SECONDS)
        return app


def run(options: Options) -> None:
    if not options.settings().keys.client and not is_loopback(options.host):
        raise SixrailError("Set SIXRAIL_API_KEY to listen on an address other than loopback.")
    # Uvicorn drains and then raises the signal again. This makes that a clean exit.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with tempfile.TemporaryDirectory(prefix="sixrail-") as folder:
        published = Path(folder, "policy.json")
        # Also with several workers, so that a bad policy or store is reported once.
        with options.guard(options.policy) as guard:
            publish(guard.policy, published)
            if options.policy and options.policy not in built_in():
                watch(options.policy, published)
            if options.workers == 1:
                return _serve(options.app(guard, published), options)
            if not guard.store.durable:
                raise SixrailError("Several workers must share their sessions: give a --store.")
        os.environ.setdefault(WORKERS_FOLDER, folder)
        lane = f"{folder}/lane"
        os.environ[_OPTIONS] = json.dumps(asdict(options) | {"policy": str(published), "lane": lane})
        # As a daemon, it is stopped when this process ends.
        spawn = multiprocessing.get_context("spawn")
        spawn.Process(target=_serve_lane, args=[lane, options.drain], daemon=True).start()
        return _serve(f"{__name__}:worker_app", options)


def _serve_lane(socket: str, drain: int) -> None:
    """If this process dies, the workers check large requests themselves."""
    os.nice(10)
    uvicorn.run(worker_app(lane=None), uds=socket, log_level="warning", timeout_graceful_shutdown=drain, **_QUIET)


def worker_app(**changed: Any) -> Reloading:
    options = Options(**json.loads(os.environ[_OPTIONS]) | changed)
    forget_dead_workers()  # this one may be replacing one
    published = Path(options.policy or "")
    return options.app(options.guard(read_published(published)), published)


def run_review(store: str, policy: str | None, audit_log: str | None, host: str, port: int) -> None:
    keys = Keys(admin=Keys.from_environment().admin)
    if not keys.admin:
        raise SixrailError("Set SIXRAIL_ADMIN_KEY: reviewers sign in with it. `openssl rand -hex 24` makes one.")
    logs = [AuditLog(audit_log)] if audit_log else []
    with Guard(policy, store=open_durable(store, create=False), observers=logs) as guard:
        app = review_app(guard, keys)
        app.add_route("/", lambda _: RedirectResponse("review"))
        uvicorn.run(app, host=host, port=port, **_QUIET)


def _serve(app: Reloading | str, options: Options) -> None:
    uvicorn.run(
        app,
        factory=isinstance(app, str),
        host=options.host,
        port=options.port,
        workers=options.workers,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=options.drain,
        **_QUIET,
    )
