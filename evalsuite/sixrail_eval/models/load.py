"""Turns the words of `--model` into a chat model."""

from sixrail_eval.models.provider import ProviderModel
from sixrail_eval.results import EvalError


def is_url(spec: str) -> bool:
    return spec.startswith(("http://", "https://"))


def full_name(spec: str) -> str:
    """With the model's name filled in, so that a server that now holds another model counts as a change."""
    if not is_url(spec) or "#" in spec:
        return spec
    from sixrail_eval.models.remote import Remote

    return f"{spec}#{Remote(spec, '').name}"


def load_model(spec: str, tool_calls: str = "auto") -> ProviderModel:
    """`spec` is `URL`, `URL#NAME`, a hub model's name, or a folder that holds a model."""
    if is_url(spec):
        from sixrail_eval.models.remote import Remote

        url, _, name = spec.partition("#")
        return ProviderModel(complete=Remote(url, name), tool_calls="native" if tool_calls == "auto" else tool_calls)
    if tool_calls not in ("auto", "react"):
        raise EvalError(f"--tool-calls {tool_calls} needs a model behind a URL. A hub model uses react.")
    from sixrail_eval.models.hub import Hub

    return ProviderModel(complete=Hub(spec), tool_calls="react")
