"""`sixrail eval`: one subcommand for each benchmark, with the runner's options and its own."""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from sixrail.commands.terminal import printable
from sixrail.model.errors import MissingExtra
from sixrail_eval.registry import BENCHMARKS, load_benchmark
from sixrail_eval.results import EvalError

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
COUNT = click.IntRange(min=1)
NEEDED = ("langchain", "langgraph", "scipy", "faker", "jinja2")


def _option(*names: str, help: str, **details: Any) -> click.Option:
    return click.Option(names, help=help, **details)


RUNNER_OPTIONS = [
    _option("--policy", "policies", multiple=True, metavar="P", help="Add an arm for this policy. May be repeated."),
    _option(
        "--endpoint",
        "endpoints",
        multiple=True,
        metavar="[NAME=]URL",
        help="Add an arm whose model is this OpenAI-compatible URL[#MODEL], such as a gateway (its key: "
        "SIXRAIL_ENDPOINT_KEY). May be repeated.",
    ),
    _option(
        "--model",
        default="scripted",
        show_default=True,
        metavar="M",
        help="scripted, a hub model or folder, or an OpenAI-compatible URL[#NAME] (its key: SIXRAIL_MODEL_KEY).",
    ),
    _option(
        "--tool-calls",
        type=click.Choice(["auto", "native", "lenient", "react", "json"]),
        default="auto",
        help="How a real model calls tools: natively (a URL's default), natively or as JSON in its text (lenient), "
        "as ReAct text, or as JSON held to a schema.",
    ),
    _option("--max-tokens", type=COUNT, metavar="N", help="The most tokens in one reply of a real model."),
    _option("--agent", metavar="MODULE:FUNCTION", help="Your own agent factory. MODULE may be a .py file."),
    _option("--data", type=click.Path(exists=True, path_type=Path), help="Read the items from here."),
    _option("--full", is_flag=True, help="Run the paper's sizes."),
    _option("--limit", type=COUNT, metavar="N", help="At most this many items a cell."),
    _option("--arm", "--arms", "arms", multiple=True, metavar="A[,B]", help="Run only these arms, and those you add."),
    _option("--cell", "cells", multiple=True, metavar="KEY=VALUE", help="Run only these cells. May be repeated."),
    _option(
        "--seed",
        "seeds",
        multiple=True,
        type=click.IntRange(min=0),
        metavar="N",
        help="0 unless given. Repeat to pool seeds.",
    ),
    _option("--concurrency", type=COUNT, metavar="N", help="Items at a time."),
    _option("--out", type=FOLDER, help="The folder for transcripts and reports. Default: under ./sixrail-runs."),
    _option("--fresh", is_flag=True, help="Discard the folder's transcripts instead of resuming."),
    _option(
        "--rescore",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Run nothing: score this folder's transcripts again.",
    ),
    _option("--json", "as_json", is_flag=True, help="Print JSON instead of the table."),
    _option("--html", type=FILE, help="Write the page here instead of in the run's folder."),
    _option("--prometheus", type=FILE, help="Write the figures as a Prometheus text file."),
    _option("--export", type=FOLDER, help="Write the transcripts in the benchmark's official format."),
    _option(
        "--threshold",
        "thresholds",
        multiple=True,
        metavar="'[ARM:]METRIC<=N'",
        help="Exit with status 1 unless this holds in every cell. ARM defaults to each that you add, or sixrail.",
    ),
]


class _Refusal(click.ClickException):
    exit_code = 2


class _Benchmarks(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(BENCHMARKS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Benchmarks"):
            formatter.write_dl([(name, summary) for name, (_, summary) in BENCHMARKS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in BENCHMARKS:
            ctx.fail(f"No benchmark is named {cmd_name!r}. Choose from: {', '.join(BENCHMARKS)}.")
        try:
            for name in NEEDED:
                import_module(name)
        except ImportError as error:
            raise MissingExtra("eval", f"sixrail eval {cmd_name}") from error
        benchmark = load_benchmark(cmd_name)

        def run(**values: Any) -> None:
            from sixrail_eval.evaluation import Evaluation

            own = {str(option.name): values.pop(str(option.name)) for option in benchmark.options}
            try:
                passed = Evaluation(cmd_name, benchmark, own, **values).carry_out()
            except (EvalError, OSError) as error:
                raise _Refusal("\n".join(map(printable, str(error).splitlines()))) from error
            except KeyboardInterrupt:
                click.echo("Interrupted. The same command, without --fresh, resumes.", err=True)
                ctx.exit(130)
            ctx.exit(0 if passed else 1)

        params: list[click.Parameter] = [*benchmark.options, *RUNNER_OPTIONS]
        return click.Command(cmd_name, callback=run, params=params, help=benchmark.__doc__)


@click.group("eval", cls=_Benchmarks, options_metavar="", subcommand_metavar="NAME [OPTIONS]")
def evaluate() -> None:
    """Compare guarded and unguarded agents on a benchmark.

    `sixrail eval NAME --help` lists the options.
    """
