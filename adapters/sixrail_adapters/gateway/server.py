"""Start the gateway's processes, and stop them without cutting a reply short."""

import gc
import json
import os
import signal
import sys
import tempfile
from dataclasses import asdict, dataclass

import uvicorn
from fastapi import FastAPI

from sixrail import Guard, SixrailError
from sixrail.audit import AuditLog
from sixrail.model.records import Observer
from sixrail.telemetry import Traces, otlp_provider
from sixrail.telemetry.metrics import WORKERS_FOLDER, forget_dead_workers
from sixrail_adapters.gateway.app import create_app
from sixrail_adapters.gateway.settings import Keys, Settings, is_loopback

_OPTIONS = "SIXRAIL_WORKER_OPTIONS"  # how a worker process learns them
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

    def settings(self) -> Settings:
        return Settings(self.upstream, Keys.from_environment(), self.timeout, self.max_body)

    def app(self, guard: Guard) -> FastAPI:
        app = create_app(guard, self.settings())
        gc.freeze()  # or each full collection stalls every request while it walks all that was imported
        return app

    def guard(self) -> Guard:
        observers: list[Observer] = [AuditLog(self.audit_log)] if self.audit_log else []
        if provider := otlp_provider():
            observers.append(Traces(provider))
        return Guard(self.policy, store=self.store, observers=observers)


def run(options: Options) -> None:
    if not options.settings().keys.client and not is_loopback(options.host):
        raise SixrailError("Set SIXRAIL_API_KEY to listen on an address other than loopback.")
    # Uvicorn drains and then raises the signal again. This makes that a clean exit.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with options.guard() as guard:  # also with several workers, so that a bad policy or store is reported once
        if options.workers == 1:
            return _serve(options.app(guard), options)
        if not guard.store.durable:
            raise SixrailError("Several workers must share their sessions: give a --store.")
    with tempfile.TemporaryDirectory(prefix="sixrail-metrics-") as folder:
        os.environ.setdefault(WORKERS_FOLDER, folder)
        os.environ[_OPTIONS] = json.dumps(asdict(options))
        return _serve(f"{__name__}:worker_app", options)


def worker_app() -> FastAPI:
    options = Options(**json.loads(os.environ[_OPTIONS]))
    forget_dead_workers()  # this one may be replacing one
    return options.app(options.guard())


def _serve(app: FastAPI | str, options: Options) -> None:
    uvicorn.run(
        app,
        factory=isinstance(app, str),
        host=options.host,
        port=options.port,
        workers=options.workers,
        access_log=False,  # a path or query may hold a session id or content
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=options.drain,
    )
