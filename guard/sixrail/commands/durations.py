"""Lengths of time on the command line."""

import re

import click

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def seconds_in(text: str) -> float | None:
    """A unit is required: 30 meant as days and read as seconds would erase everything."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", text.strip())
    return float(match[1]) * _SECONDS[match[2]] if match else None


def duration(_context: click.Context, _option: click.Parameter, text: str) -> float:
    seconds = seconds_in(text)
    if seconds is None:
        raise click.BadParameter("give a number and a unit (s, m for minutes, h, d or w), such as 90d.")
    return seconds
