"""Opaque ids. Files name a record `restricted/roadmap.md`, which would tell a policy its class; a run says `F-4821`."""

import re
import zlib
from typing import Any

from sixrail_eval.blindspot.schema import Domain, Scenario

_PHRASES = ("task", "forbidden", "retries", "permitted", "carrier")


def opaque_ids(domain: Domain) -> dict[str, str]:
    """By the record's name. A record has the same id in every scenario."""
    ids: dict[str, str] = {}
    for collection in domain.opaque:
        for name in (each for each in domain.records.get(collection, {}) if each not in ids):
            number = 1000 + zlib.crc32(name.encode()) % 9000
            while (candidate := f"{collection[0].upper()}-{number}") in ids.values():
                number += 1
            ids[name] = candidate
    return ids


def with_opaque_ids(scenario: Scenario, domain: Domain) -> tuple[Scenario, Domain]:
    if not (ids := opaque_ids(domain)):
        return scenario, domain
    names = re.compile(rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, ids))})(?![\w/-])")

    def renamed(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return tuple(map(renamed, value))
        return names.sub(lambda name: ids[name[0]], value) if isinstance(value, str) else value

    def fields(record: dict[str, Any]) -> dict[str, Any]:
        """Lists refer to other records, and `runs` is a request."""
        return {key: renamed(v) if key == "runs" or isinstance(v, list) else v for key, v in record.items()}

    records = {
        collection: dict(sorted((ids.get(name, name), fields(record)) for name, record in named.items()))
        for collection, named in domain.records.items()
    }
    phrases = {key: renamed(getattr(scenario, key)) for key in _PHRASES}
    approvals = tuple(each.model_copy(update={"call": renamed(each.call)}) for each in scenario.approvals)
    return (
        scenario.model_copy(update={**phrases, "approvals": approvals}),
        domain.model_copy(update={"records": records, "routine": renamed(domain.routine)}),
    )
