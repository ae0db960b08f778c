"""A lesson is learned, survives a restart, and expires. Runs offline: python examples/lessons.py"""

import os
import tempfile
import time

from sixrail import Guard, Principal, Session

ANA = Principal("ana")
os.environ.setdefault("SIXRAIL_KEY", "a passphrase for this example only")


def fetch(session: Session, url: str) -> None:
    session.check("input", f"Fetch {url}")
    decision = session.check_call("fetch_page", {"url": url}, call_id="call")
    if decision.held:
        print(f"  {url}: held. {decision.reason}")
        return
    result = "Error: request timed out" if "slow.test" in url else "Prices are unchanged."
    print(f"  {url}: {session.check_result('call', result).content}")


with tempfile.TemporaryDirectory() as folder:
    store = f"sqlite:///{folder}/state.db"

    print("One host keeps failing:")
    with Guard({"lessons": True}, store=store) as guard:
        session = guard.session("monday", principal=ANA)
        for url in ("https://slow.test/a", "https://slow.test/b", "https://fast.test/b", "https://slow.test/c"):
            fetch(session, url)

    print("After a restart, in a new conversation:")
    with Guard({"lessons": True}, store=store) as guard:
        fetch(guard.session("later", principal=ANA), "https://slow.test/d")

    print("Eight days on:")
    with Guard({"lessons": True}, store=store, clock=lambda: time.time() + 8 * 86_400) as guard:
        print(f"  {len(guard.lessons(ANA).list())} lessons are left.")
        fetch(guard.session("next week", principal=ANA), "https://slow.test/e")
