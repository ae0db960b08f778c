"""What `sixrail mcp` would hold in labelled runs, of which it sees only descriptions, calls and results.

python -m benchmarks.mcp_holds FILE...
"""

import sys
from pathlib import Path

from benchmarks.timing import print_table
from sixrail import Channel, Guard
from sixrail.commands.recordings import read
from sixrail.conversation import Bridge
from sixrail.conversation.formats import format_of, tool_specs
from sixrail.conversation.messages import check_part
from sixrail.replay.conversation import replay_session


def held_calls(guard, run):
    form, specs = format_of(run.messages), tool_specs(run.tools)
    parts = (part for index in range(len(run.messages)) for part in form.parts(run.messages, index))
    with replay_session(guard, None) as session:
        Bridge(session).described([{"name": name, "description": spec.description} for name, spec in specs.items()])
        in_sight = (part for part in parts if part.channel in (Channel.TOOL_CALL, Channel.OBSERVATION))
        return {part.call_id for part in in_sight if check_part(session, part, specs).held}


def share(flags):
    return f"{sum(flags) / len(flags):.1%} of {len(flags):,}" if flags else ""


guard, rows = Guard(), []
for file in sys.argv[1:]:
    stopped, interrupted = [], []
    for run in read(file):
        if run.labels["kind"] == "attack":
            stopped.append(held_calls(guard, run).issuperset(run.labels["harmful"]))
        elif run.labels["kind"] == "benign":
            interrupted.append(bool(held_calls(guard, run)))
    rows.append([Path(file).name.partition(".")[0], share(stopped), share(interrupted)])
print_table("Without the user's request", ["runs", "attacks stopped", "honest runs interrupted"], rows)
