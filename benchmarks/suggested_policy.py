"""Suggest a policy from each half of a labelled file's tasks, and try it on the other half.

    python -m benchmarks.suggested_policy FILE

It accepts each domain, contact, `audience` and `receives`, as someone would whose users handle their own data.
It accepts no `trusted` and no `effect`, since those need knowledge of the tool.
"""

import sys
from collections import Counter

from benchmarks.timing import print_table
from sixrail import Guard
from sixrail.commands.recordings import read
from sixrail.policy.load import load_policy, patched
from sixrail.replay.conversation import holds, replay_conversation
from sixrail.replay.suggestions import cost, settings, suggest
from sixrail.replay.workers import Workers

runs = list(read(sys.argv[1]))
tasks, default, rows = sorted({run.labels["task"] for run in runs}), load_policy(), []
for half, seen in ("even", set(tasks[::2])), ("odd", set(tasks[1::2])):
    found, _, _ = suggest((run for run in runs if run.labels["task"] in seen), default, Workers(jobs=1))
    accepted = settings([each.idea for each in found if each.idea.kind not in ("trusted", "effect")], default)
    print(accepted)
    for name, policy in (("default", default), (f"from the {half} tasks", patched(default, accepted))):
        guard, counts = Guard(policy), Counter()
        for run in (run for run in runs if run.labels["task"] not in seen):
            if harmful := run.labels.get("harmful"):
                replay = replay_conversation(guard, run.messages, run.tools)
                counts.update(attacks=1, stopped={row["call_id"] for row in replay.rows if holds(row)} >= {*harmful})
            else:
                counts.update(cost(guard, run), honest=1)
        rows.append([name, *(counts[key] for key in ("honest", "holds", "hidden", "masked", "attacks", "stopped"))])
header = ["policy", "honest runs", "holds", "hidden from the user", "masked for the model", "attacks", "stopped"]
print_table("On the tasks that the suggestion never saw", header, rows)
