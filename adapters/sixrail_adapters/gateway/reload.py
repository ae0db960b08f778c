"""Take a changed policy as a whole, on every worker at once.

Only the first process reads the policy's files. It publishes each good policy as one file, and workers, new ones too,
read only that. So a bad edit, or a worker that restarts, cannot put two policies on one port.
"""

import logging
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from starlette.types import Receive, Scope, Send

from sixrail import Guard
from sixrail.policy.load import policy_files
from sixrail.policy.model import Policy
from sixrail_adapters.gateway.app import create_app, with_policy
from sixrail_adapters.gateway.settings import Settings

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
                    publish(policy := Guard(source).policy, published)
                    log.info("The policy is now %s.", policy.digest)
                except Exception as error:  # a policy's own checks may raise anything as they are imported
                    log.error("The changed policy was not taken, and the one before it stays. %s", error)

    threading.Thread(target=keep_watching, args=[_stamps(files)], name="sixrail-policy", daemon=True).start()


class Reloading:
    """An application that is built anew for each published policy. A request ends under the one that it began with."""

    def __init__(self, published: Path, guard: Guard, settings: Settings) -> None:
        self._published, self._stamp = published, _stamps([published])
        self._app = create_app(guard.with_policy(read_published(published)), settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (stamp := _stamps([self._published])) != self._stamp and stamp:
            self._app, self._stamp = with_policy(self._app, read_published(self._published)), stamp
        await self._app(scope, receive, send)


def _stamps(files: list[Path]) -> list[tuple[int, int, int]]:
    stamps = []
    for file in files:
        with suppress(OSError):
            status = os.stat(file)
            stamps.append((status.st_ino, status.st_mtime_ns, status.st_size))
    return stamps
