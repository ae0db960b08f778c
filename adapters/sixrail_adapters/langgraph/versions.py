"""The refusal of a LangChain that the hooks do not fit. It imports none of it, so it works whatever is broken."""

from importlib.metadata import version

from sixrail import SixrailError


def unsupported(cause: str) -> SixrailError:
    installed = ", ".join(f"{name} {version(name)}" for name in ("langchain", "langchain-core", "langgraph"))
    return SixrailError(
        f"sixrail cannot guard this version of LangChain ({installed}): {cause}. "
        "Upgrade sixrail, or go back to the versions that you had."
    )
