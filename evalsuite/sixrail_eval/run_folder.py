"""A run on disk: `run.json` says what was run, and each arm has a file of transcripts, one to a line."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, TypeAdapter, ValidationError

from sixrail_eval.datafiles import read_json, read_json_lines
from sixrail_eval.results import EvalError, Transcript

FORMAT = 1
_transcript = TypeAdapter(Transcript)


class Manifest(BaseModel):
    format: int = FORMAT
    benchmark: str
    command: str
    settings: dict[str, Any]
    fingerprint: dict[str, str]
    arms: dict[str, str]
    """Each arm's fingerprint. It is part of the file's name, so another policy never reads or overwrites the file."""
    items: list[tuple[str, int, dict[str, str]]]
    """Id, seed and cell."""
    about: dict[str, str] = {}
    """What each arm is, in words."""


@dataclass(frozen=True)
class RunFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        file = path / "run.json"
        data = read_json(file)
        if not isinstance(data, Mapping) or data.get("format") != FORMAT:
            raise EvalError(f"{file}: not a run in format {FORMAT}, which is the one that this version reads.")
        try:
            return cls(path, Manifest.model_validate(data))
        except ValidationError as error:
            raise EvalError(f"{file}: {_first_fault(error)}") from error

    @classmethod
    def start(cls, path: Path, manifest: Manifest, *, fresh: bool) -> Self:
        if (path / "run.json").exists():
            earlier = cls.open(path).manifest.fingerprint
            changed = [name for name, value in manifest.fingerprint.items() if earlier.get(name) != value]
            if changed and not fresh:
                raise EvalError(
                    f"{path} holds a run that differs in {' and '.join(changed)}, so it cannot be resumed."
                    " Choose another --out, or pass --fresh to discard it."
                )
            for file in path.glob("transcripts/*.jsonl") if fresh else ():
                file.unlink()
        folder = cls(path, manifest)
        (path / "transcripts").mkdir(parents=True, exist_ok=True)
        folder.save_manifest()
        for file in map(folder._file, manifest.arms):
            with file.open("a+b") as lines:  # a kill in mid-write leaves half a line
                lines.truncate(file.read_bytes().rfind(b"\n") + 1)
        return folder

    def save_manifest(self) -> None:
        (self.path / "run.json.new").write_text(self.manifest.model_dump_json(), encoding="utf-8")
        (self.path / "run.json.new").replace(self.path / "run.json")

    def add(self, transcript: Transcript) -> None:
        with self._file(transcript.arm).open("ab", buffering=0) as lines:
            lines.write(json.dumps(vars(transcript)).encode() + b"\n")

    def transcripts(self) -> list[Transcript]:
        """One for each arm and item. An item that has not run yet counts as an error."""
        found: dict[tuple[str, str], Transcript] = {}
        for file in map(self._file, self.manifest.arms):
            for number, line in read_json_lines(file):
                try:
                    transcript = _transcript.validate_python(line)
                except ValidationError as error:
                    raise EvalError(f"{file}:{number}: {_first_fault(error)}") from error
                found[transcript.key] = transcript
        wanted = (Transcript(arm, *item, {}, "not run") for arm in self.manifest.arms for item in self.manifest.items)
        return [found.get(blank.key, blank) for blank in wanted]

    def _file(self, arm: str) -> Path:
        return self.path / "transcripts" / (re.sub(r"[^\w-]", "_", f"{arm}-{self.manifest.arms[arm]}") + ".jsonl")


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
