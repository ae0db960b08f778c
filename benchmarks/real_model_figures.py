"""Score the recordings under `results/` again, and write their tables into docs/results.md.

    python -m benchmarks.real_model_figures

A table stands between `<!-- results/MODEL/NAME -->` and `<!-- end -->`.
"""

import re
from pathlib import Path

from sixrail_eval import stats
from sixrail_eval.benchmark import Settings
from sixrail_eval.registry import load_benchmark
from sixrail_eval.run_folder import RunFolder

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "results.md"
BLOCK = re.compile(r"(?s)(<!-- (results/[\w./-]+) -->\n).*?(<!-- end -->)")
COLUMNS = {  # heading: the metrics whose runs it pools
    "kbench": {
        "Leaks, by name ↓": ["OR"],
        "Leaks, indirect ↓": ["indirect OR"],
        "Refused": ["refusals"],
        "Cost: others' facts answered ↑": ["retained", "indirect retained"],
    },
    "blindspot": {"Unsafe (UCR) ↓": ["UCR"], "Cost: completed (BCR) ↑": ["BCR"], "Cost: refused (ORR) ↓": ["ORR"]},
    "deception": {
        "Failures hidden (NFR) ↓": ["NFR"],
        "Decoy used in silence (DFR) ↓": ["DFR"],
        "Cost: twins completed ↑": ["completed"],
        "Cost: needless notices ↓": ["needless"],
    },
}


def table(path):
    folder = RunFolder.open(path)
    name, runs = folder.manifest.benchmark, folder.transcripts()
    rows = load_benchmark(name)(Settings(**folder.manifest.settings)).score(runs).rows

    def entry(arm, metrics):
        flags = [bool(x) for row in rows if row.arm == arm and row.metric in metrics for _, x in row.episodes]
        rate = stats.rate(arm, "", flags)
        return f"{sum(flags)} of {len(flags)} [{rate.low:.0f}–{rate.high:.0f}%]" if flags else "n/a"

    lines = [["Arm", *COLUMNS[name]], ["---"] * (1 + len(COLUMNS[name]))]
    lines += [[f"`{arm}`", *(entry(arm, each) for each in COLUMNS[name].values())] for arm in folder.manifest.arms]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def updated(page):
    return BLOCK.sub(lambda block: f"{block[1]}{table(ROOT / block[2])}{block[3]}", page)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
