"""Load a policy and the policies that it extends."""

import os
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from sixrail.model.errors import PolicyError
from sixrail.policy.documents import Document, Location, read_document, suggest, validate
from sixrail.policy.model import Policy

PolicySource = str | os.PathLike[str] | Mapping[str, Any] | Policy | None

BUILT_IN_FOLDER = Path(str(files("sixrail_policies")))
_ACCUMULATED = {("secrets", "rules"), ("secrets", "allow")}


@cache
def built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUILT_IN_FOLDER.glob("*.yaml")) if "." not in path.stem}


def policy_path(name: str | os.PathLike[str], folder: Path = Path()) -> Path:
    """The file that a built-in's name or a path stands for."""
    if isinstance(name, str) and name in built_in():
        return built_in()[name]
    path = folder / name
    if not path.exists():
        known = [*built_in(), *(each.name for each in path.parent.glob("*.y*ml") if each.stem == path.name)]
        hint = "" if path.suffix else f", and no built-in policy has that name; {suggest(path.name, known)}"
        raise PolicyError(f"{path}: no such policy file{hint}")
    return path


def load_policy(source: PolicySource = None) -> Policy:
    """Load a built-in policy by name, a YAML file, or a mapping with the same keys."""
    if isinstance(source, Policy):
        return source
    if isinstance(source, Mapping):
        return _build(Document("policy", dict(source), {}), Path())
    if source is None or (isinstance(source, str) and source in built_in()):
        return _load_built_in(source or "default")
    path = policy_path(source)
    return _build(read_document(path), path.parent)


def policy_files(source: str) -> list[Path]:
    """The files that a policy is read from: its own, and those that it extends."""
    path = policy_path(source)
    return [Path(each.name) for each in _lineage(read_document(path), path.parent)]


def patched(policy: Policy, settings: Mapping[str, Any]) -> Policy:
    """The policy that extends this one with these settings."""
    return Policy.model_validate(_merge(policy.model_dump(exclude_unset=True), dict(settings), ()))


@cache
def _load_built_in(name: str) -> Policy:
    return _build(read_document(built_in()[name]), BUILT_IN_FOLDER)


def _build(document: Document, folder: Path) -> Policy:
    documents = _lineage(document, folder)
    data: dict[str, Any] = {}
    for each in documents:
        data = _merge(data, each.data, ())
    policy = validate(Policy, data, documents)
    kinds = set(policy.detect.kinds)
    for each in documents:
        for location, kind in _named_kinds(each.data):
            if kind not in kinds:
                raise each.error(location, f"nothing detects the kind `{kind}`; {suggest(kind, kinds)}")
    return policy


def _lineage(document: Document, folder: Path) -> list[Document]:
    """The document and its ancestors, oldest first."""
    documents, seen = [document], set()
    while True:
        child = documents[0]
        if not isinstance(child.data, dict):
            raise child.error((), "a policy holds `key: value` pairs; start it with `extends: default`")
        if isinstance(weights := child.data.get("weights"), dict):
            child.data["weights"] = {key: folder / at if isinstance(at, str) else at for key, at in weights.items()}
        parent = child.data.get("extends")
        if not isinstance(parent, str):
            return documents
        try:
            path = policy_path(parent, folder)
        except PolicyError as error:
            raise child.error(("extends",), str(error)) from None
        if path.resolve() in seen:
            raise child.error(("extends",), f"extending `{parent}` makes a circle; extend another policy")
        seen.add(path.resolve())
        documents.insert(0, read_document(path))
        folder = path.parent


def _merge(parent: Any, child: Any, location: Location) -> Any:
    """Mappings merge, and a section that is left empty changes nothing."""
    if isinstance(child, dict):
        base = parent if isinstance(parent, dict) else {}
        given = {key: value for key, value in child.items() if value is not None or key not in Policy.model_fields}
        return base | {key: _merge(base.get(key), value, (*location, key)) for key, value in given.items()}
    if location in _ACCUMULATED:
        return _listed(child) + _listed(parent)
    return child


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _named_kinds(data: dict[str, Any]) -> Iterator[tuple[Location, str]]:
    secrets = data.get("secrets") or {}
    for kind in secrets.get("kinds") or ():
        yield ("secrets", "kinds", kind), kind
    for index, rule in enumerate(_listed(secrets.get("rules"))):
        for kind in _listed(rule.get("kind")):
            yield ("secrets", "rules", index, "kind"), kind
    for tool, rule in (data.get("tools") or {}).items():
        for kind in _listed((rule or {}).get("receives")):
            yield ("tools", tool, "receives"), kind
