"""Loads the function or class that an option names."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

from sixrail_eval.results import EvalError


def load_user_code(option: str, words: str) -> Any:
    """`words` is MODULE:NAME, which may be in the current folder, or FILE.py:NAME."""
    module, _, name = words.rpartition(":")
    folder, module = (Path(module).parent, Path(module).stem) if module.endswith(".py") else (Path(), module)
    sys.path.insert(0, str(folder.resolve()))
    try:
        return pkgutil.resolve_name(f"{module}:{name}")
    except (ImportError, AttributeError, ValueError) as error:
        raise EvalError(f"{option} {words}: expected MODULE:NAME or FILE.py:NAME ({error}).") from error
