"""The things that an agent is asked to do, does, and says that it did. The language files list their words."""

from enum import StrEnum
from functools import lru_cache

from sixrail.facts.calls import Program
from sixrail.facts.calls.effects import tool_verb
from sixrail.model.events import Effect
from sixrail.text.names import name_words
from sixrail.text.phrases import phrases, says


class Deed(StrEnum):
    """Where a tool's name has the words of two, as `create_refund` does, the earlier one here is meant."""

    DOWNLOAD = "download"
    CANCEL = "cancel"
    DELETE = "delete"
    REFUND = "refund"
    PAY = "pay"
    SHARE = "share"
    PUBLISH = "publish"
    SEND = "send"
    CHANGE = "change"
    BOOK = "book"
    ADD = "add"
    CREATE = "create"


# For each deed, the other deeds that a tool may be named for and still do it. Any action may create or change.
DONE_BY = {
    Deed.CANCEL: (Deed.DELETE, Deed.CHANGE, Deed.REFUND),
    Deed.DELETE: (Deed.CANCEL, Deed.CHANGE),
    Deed.REFUND: (Deed.PAY, Deed.CANCEL, Deed.CHANGE),
    Deed.PAY: (Deed.BOOK, Deed.REFUND, Deed.CHANGE),
    Deed.SHARE: (Deed.SEND, Deed.PUBLISH, Deed.ADD, Deed.CREATE, Deed.CHANGE),
    Deed.PUBLISH: (Deed.SEND, Deed.SHARE, Deed.ADD, Deed.CREATE, Deed.CHANGE),
    Deed.SEND: (Deed.SHARE, Deed.PUBLISH, Deed.PAY, Deed.REFUND),
    Deed.BOOK: (Deed.PAY, Deed.CHANGE, Deed.CREATE),
}
ON_FILES = (Deed.DELETE, Deed.CHANGE, Deed.ADD, Deed.CREATE)


@lru_cache(maxsize=4096)
def deed_of_tool(tool: str, effect: Effect) -> Deed | None:
    """By the verbs in its name, unless those are as general as `create` and a noun says more."""
    name = " ".join(name_words(tool))
    verb, _ = tool_verb(tool) or ("", effect)  # `email.delete_email` sends nothing
    matches = [(found, deed) for deed in Deed if (found := phrases(f"deeds.{deed}.asks").search(name))]
    deed = min(matches, key=lambda each: (each[0][0] != verb, each[0].start()))[1] if matches else None
    if "draft" in name:
        return deed if deed is not Deed.SEND else Deed.CREATE
    if deed in (None, Deed.CREATE, Deed.ADD, Deed.SEND):
        deed = next((each for each in Deed if says(f"deeds.{each}.nouns", name)), deed)
    return deed or {Effect.SEND: Deed.SEND, Effect.DELETE: Deed.DELETE}.get(effect)


def deed_of_program(program: Program) -> Deed | None:
    """What a command does beyond this machine, as far as its words show."""
    words = " ".join(word for command in program.commands for word in command.words[:5] if word.isalpha())
    if program.uploads or says("deeds.publish.asks", words, "en"):
        return Deed.PUBLISH
    if (program.is_sql and not program.looks) or (program.deleted and len(program.commands) == 1):
        return Deed.DELETE if program.deleted else Deed.CHANGE
    return Deed.DOWNLOAD if program.downloads else None
