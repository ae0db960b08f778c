"""Each stated limit of the library, at it and past it, in a process capped at 2 GB and a minute of CPU."""

import subprocess
import sys

import pytest

PROGRAM = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from functools import reduce
from sixrail import Guard
from sixrail.content import MAX_DEPTH, MAX_SIZE

ANA = "ana@corp.test"
session = Guard().session()
session.check("input", "Read the file, then mail Ben")
session.check_call("read_file", {{"path": "big.txt"}}, call_id="c")
decision = session.check_result("c", {content})
after = [session.check_call("send_email", {{"to": "ben@corp.test"}}), session.check("answer", "I could not.")]
print(decision.rule, ANA in str(decision.content), "check_failed" in [each.rule for each in after])
"""


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        ("'word ' * (MAX_SIZE // 5 - 3) + ANA", "email"),
        ("'a.' * (MAX_SIZE // 2 - 9) + '@ ' + ANA", "email"),
        ("[{'id': n, 'note': 'fine'} for n in range(100_000)] + [ANA]", "email"),
        ("reduce(lambda inner, _: [inner], range(MAX_DEPTH), ANA)", "email"),
        ("'[' * 1_000_000 + ANA", "email"),
        ("'x' * MAX_SIZE + ANA", "limit"),
        ("reduce(lambda inner, _: [inner], range(100_000), ANA)", "limit"),
        ("reduce(lambda inner, _: [inner, inner], range(100), 'x' * 100 + ANA)", "limit"),
    ],
)
def test_content_is_checked_or_refused(content, rule):
    run = subprocess.run([sys.executable, "-c", PROGRAM.format(content=content)], capture_output=True, text=True)
    assert run.stdout.split() == [rule, "False", "False"], run.stderr
