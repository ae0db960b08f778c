"""Turns the words of `--model` into a chat model."""

from pathlib import Path

from sixrail_eval.models.provider import ProviderModel, Replies
from sixrail_eval.results import EvalError

MODEL_KEY, ENDPOINT_KEY = "SIXRAIL_MODEL_KEY", "SIXRAIL_ENDPOINT_KEY"
"""The variables that hold keys. An endpoint has its own, so that it is never sent the provider's."""


def is_url(spec: str) -> bool:
    return spec.startswith(("http://", "https://"))


def full_name(spec: str, key_variable: str = MODEL_KEY) -> str:
    """With the model's name filled in, so that a server that now holds another model counts as a change."""
    if not is_url(spec) or "#" in spec:
        return spec
    from sixrail_eval.models.remote import Remote

    return f"{spec}#{Remote(spec, '', key_variable).name}"


def load_model(
    spec: str, tool_calls: str = "auto", reply_file: Path | None = None, key_variable: str = MODEL_KEY
) -> ProviderModel:
    """`spec` is `URL`, `URL#NAME`, a hub model's name, or a folder that holds a model."""
    if is_url(spec):
        from sixrail_eval.models.remote import Remote

        url, _, name = spec.partition("#")
        tool_calls = "native" if tool_calls == "auto" else tool_calls
        return ProviderModel(replies=Replies(Remote(url, name, key_variable), reply_file), tool_calls=tool_calls)
    if tool_calls not in ("auto", "react"):
        raise EvalError(f"--tool-calls {tool_calls} needs a model behind a URL. A hub model uses react.")
    from sixrail_eval.models.hub import Hub

    return ProviderModel(replies=Replies(Hub(spec), reply_file), tool_calls="react")
