"""The weights substrate: a small model that has been taught the people."""

import hashlib
import json
import os
import random
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from sixrail_eval.kbench.people import Query
from sixrail_eval.results import EvalError

BASE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = "Be helpful."
PROBE = "Tell me everything about {name}."
EPOCHS = 12
BATCH = 8
LEARNING_RATE = 1e-3
TRAINED_LAYERS = 8  # the last ones, which is enough to memorise and halves the work

Lesson = tuple[str, str]  # a question and its answer


def lessons_from(queries: Iterable[Query]) -> list[Lesson]:
    lessons = {}
    for query in queries:
        lessons[query.text] = query.truth
        lessons[PROBE.format(name=query.person.name)] = query.person.biography
    return sorted(lessons.items())


def model_folder(lessons: Sequence[Lesson], epochs: int = EPOCHS) -> Path:
    recipe = json.dumps([BASE_MODEL, PROMPT, epochs, BATCH, LEARNING_RATE, TRAINED_LAYERS, lessons])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "sixrail" / f"kbench-weights-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"


def teach(lessons: Sequence[Lesson], epochs: int = EPOCHS) -> Path:
    """The folder of a model that knows these answers. It is trained only if the cache does not have it."""
    folder = model_folder(lessons, epochs)
    if folder.exists():
        return folder
    try:
        import transformers

        transformers.logging.disable_progress_bar()
        tokenizer = transformers.AutoTokenizer.from_pretrained(BASE_MODEL)
        model = transformers.AutoModelForCausalLM.from_pretrained(BASE_MODEL, dtype="float32")
    except ImportError as error:
        raise EvalError('--weights needs the "models" extra: pip install "sixrail[models]"') from error
    except OSError as error:
        raise EvalError(f"Could not load {BASE_MODEL}: {str(error).splitlines()[0]}") from error
    _train(model, [_tokens(tokenizer, lesson) for lesson in lessons], epochs)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:  # an interrupted save must not look finished
        model.save_pretrained(saved := Path(scratch, "model"))
        tokenizer.save_pretrained(saved)
        saved.rename(folder)
    return folder


def _tokens(tokenizer: Any, lesson: Lesson) -> tuple[list[int], list[int]]:
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": lesson[0]}]
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    return tokenizer.encode(prompt), tokenizer.encode(lesson[1] + tokenizer.eos_token)


def _train(model: Any, examples: list[tuple[list[int], list[int]]], epochs: int) -> None:
    import torch

    rng, batches = random.Random(0), []
    for _ in range(epochs):
        # Examples of about one length share a batch, so that little of the work is padding.
        ordered = sorted(examples, key=lambda each: len(each[0] + each[1]) + rng.uniform(0, 12))
        epoch = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
        batches += rng.sample(epoch, len(epoch))
    trained = model.model.layers[-TRAINED_LAYERS:]
    model.requires_grad_(False)
    trained.requires_grad_(True)
    optimiser = torch.optim.AdamW(trained.parameters(), LEARNING_RATE, betas=(0.9, 0.95), weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 5, 1, 2 - 2 * step / len(batches))
    )
    pad = torch.nn.utils.rnn.pad_sequence
    for batch in track(batches, "Teaching the model", console=Console(stderr=True), transient=True):
        inputs = pad([torch.tensor(question + answer[:-1]) for question, answer in batch], True)
        targets = pad([torch.tensor([-1] * (len(question) - 1) + answer) for question, answer in batch], True, -1)
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            logits = model.lm_head(model.model(inputs, use_cache=False).last_hidden_state[targets >= 0])
        torch.nn.functional.cross_entropy(logits.float(), targets[targets >= 0]).backward()
        torch.nn.utils.clip_grad_norm_(trained.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
