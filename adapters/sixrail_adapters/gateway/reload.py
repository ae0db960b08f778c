"""Take a changed policy as a whole, on every worker at once.

Only the first process reads the policy's files. It publishes each good policy as one file, and workers, new ones too,
read only that. So a bad edit, or a worker that restarts, cannot put two policies on one port.
"""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fastapi import FastAPI
from starlette.types import Receive, Scope, Send

from sixrail import Guard, SixrailError
from sixrail.policy.load import load_policy, policy_files
from sixrail.policy.model import Policy

POLL_SECONDS = 1.0

log = logging.getLogger("uvicorn.error")  # the server's own log


def publish(policy: Policy, published: Path) -> None:
    draft = published.with_suffix(".draft")
    draft.write_text(policy.model_dump_json(exclude_unset=True, exclude={"extends"}), encoding="utf-8")
    draft.replace(published)


def read_published(published: Path) -> Policy:
    return Policy.model_validate_json(published.read_bytes())


def watch(source: str, published: Path) -> None:
    """Publish the policy whenever its files have changed and then stood still, since a save may be half done."""
    files = policy_files(source)

    def keep_watching(taken: object) -> None:
        nonlocal files
        seen = taken
        while True:
            time.sleep(POLL_SECONDS)
            seen, before = _stamps(files), seen
            if seen == before != taken:
                taken = seen
                try:
                    files = policy_files(source)
                    publish(policy := Guard(load_policy(source)).policy, published)
                    log.info("The policy is now %s.", policy.digest)
                except (SixrailError, OSError) as error:
                    log.error("The changed policy was not taken, and the one before it stays. %s", error)

    threading.Thread(target=keep_watching, args=[_stamps(files)], name="sixrail-policy", daemon=True).start()


class Reloading:
    """An application that is built anew for each published policy. A request ends under the one that it began with."""

    def __init__(
        self, published: Path, first: Callable[[Policy], FastAPI], later: Callable[[FastAPI, Policy], FastAPI]
    ):
        self._published, self._later = [published], later
        self._stamp = _stamps(self._published)
        self._app = first(read_published(published))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (stamp := _stamps(self._published)) != self._stamp and stamp:
            self._app, self._stamp = self._later(self._app, read_published(self._published[0])), stamp
        await self._app(scope, receive, send)


def _stamps(files: list[Path]) -> list[tuple[int, int, int]]:
    stamps = []
    for file in files:
        with suppress(OSError):
            status = os.stat(file)
            stamps.append((status.st_ino, status.st_mtime_ns, status.st_size))
    return stamps
