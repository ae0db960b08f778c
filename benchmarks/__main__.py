"""Run the speed benchmarks: all of them, or those named. Each gets a fresh process, so none warms another."""

import subprocess
import sys

BENCHMARKS = (
    "scan",
    "scaling",
    "agent_step",
    "long_threads",
    "honesty_cost",
    "telemetry_cost",
    "turns",
    "gateway",
    "mcp_proxy",
    "interfaces",
    "protected_values",
    "load",
)

names = sys.argv[1:] or BENCHMARKS
if unknown := set(names) - set(BENCHMARKS):
    sys.exit(f"No benchmark is called {', '.join(sorted(unknown))}. There are: {', '.join(BENCHMARKS)}.")
failed = [name for name in names if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
