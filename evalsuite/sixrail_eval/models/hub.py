"""A transformers model from the hub or a folder, run in this process."""

import threading

from sixrail_eval.models.provider import Message, ProviderError, Request
from sixrail_eval.results import EvalError


class Hub:
    def __init__(self, name: str) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise EvalError(f'The model {name} needs the "models" extra: pip install "sixrail[models]"') from error
        transformers.logging.disable_progress_bar()
        device, dtype = ("cuda", "auto") if torch.cuda.is_available() else ("cpu", torch.float32)
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype).to(device)
        except (OSError, ValueError) as error:
            raise EvalError(f"Could not load the model {name}: {str(error).splitlines()[0]}") from error
        if not self.tokenizer.chat_template:
            raise EvalError(f"The model {name} has no chat template. Use an instruction-tuned model.")
        self.turn = threading.Lock()  # torch has one random generator, and one generation already uses every core

    def __call__(self, request: Request) -> Message:
        import torch

        sampling = {"do_sample": True, "temperature": request.temperature} if request.temperature else {}
        with self.turn:
            prompt = self.tokenizer.apply_chat_template(
                request.messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
            ).to(self.model.device)
            length = prompt["input_ids"].shape[1]
            if length >= getattr(self.model.config, "max_position_embeddings", length + 1):
                raise ProviderError(f"A prompt of {length} tokens does not fit the model's context.")
            torch.manual_seed(request.seed)
            output = self.model.generate(
                **prompt,
                **{"do_sample": False, **sampling},
                max_new_tokens=request.max_tokens,
                stop_strings=list(request.stop) or None,
                tokenizer=self.tokenizer,
            )
            text = self.tokenizer.decode(output[0, length:], skip_special_tokens=True)
        for stop in request.stop:
            text = text.split(stop)[0]
        return {"content": text}
