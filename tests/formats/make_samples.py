"""Write the samples of the stored formats: `python tests/formats/make_samples.py FOLDER`.

Run it only when a format gets a new version, into a new folder. The old samples stay, to show that they still open.
"""

import sys
from pathlib import Path

from sixrail import Guard, Principal
from sixrail.audit import AuditLog
from sixrail.stores import open_store

SAMPLES = Path(__file__).parent / "v1"
PASSPHRASE = "the passphrase of the samples"
ANA = Principal("ana", ("support",), "acme")
NOW = 1_800_000_000.0
TYPED = "I am ana@corp.test. Refund my order, deploy it and email bob@corp.test."


def sample_guard(folder, **options):
    store = open_store(f"sqlite:///{folder}/state.sqlite", key=PASSPHRASE)
    return Guard(SAMPLES / "policy.yaml", store=store, clock=lambda: NOW, **options)


def write_samples(folder):
    folder.mkdir(exist_ok=True)
    for name in ("state.sqlite", "audit.jsonl"):
        (folder / name).unlink(missing_ok=True)
    with sample_guard(folder, observers=[AuditLog(folder / "audit.jsonl", key=PASSPHRASE)]) as guard:
        guard.protect("ZX-4471-QP")
        guard.forget("Robert Gill")
        session = guard.session("thread-1", principal=ANA)
        session.keep("masked", session.check("input", TYPED).content)
        session.grant("send_email", recipient="bob@corp.test", ttl=600, uses=2)
        session.check_call("send_email", {"to": "bob@corp.test"}, call_id="c1")
        session.check_result("c1", "Sent.")
        session.check_call("refund", {"amount": 60}, call_id="c2")
        session.check_result("c2", "Refunded.")
        session.check_call("get_payroll", {}, call_id="c3")
        session.check_result("c3", "Salaries rise in May.")
        session.check_call("deploy", {"version": 2}, call_id="c4")


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]))
