"""A model run in this process by transformers, held to the JSON schema token by token."""

from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, LogitsProcessor, LogitsProcessorList

from pagemill.models.language.protocol import CallError, Messages


class _FitsSchema(LogitsProcessor):
    def __init__(self, vocabulary: llguidance.LLTokenizer, schema: dict[str, Any]) -> None:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema, overrides={"whitespace_flexible": False})
        self.matcher = llguidance.LLMatcher(vocabulary, grammar)
        self._mask = llguidance.numpy.allocate_token_bitmask(1, vocabulary.vocab_size)
        self._started = False

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        if self._started:
            self.matcher.consume_token(int(input_ids[0, -1]))
        self._started = True
        llguidance.numpy.fill_next_token_bitmask(self.matcher, self._mask)
        allowed = np.unpackbits(self._mask.view(np.uint8), count=scores.shape[1], bitorder="little")
        return scores.masked_fill(torch.from_numpy(allowed == 0).to(scores.device), -torch.inf)


class LocalModel:
    def __init__(self, name: str, answer_tokens: int, seconds: float) -> None:
        on_gpu = torch.cuda.is_available()
        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name)
            self._model: Any = AutoModelForCausalLM.from_pretrained(name, dtype="auto" if on_gpu else torch.float32)
        except (OSError, ValueError) as error:
            raise CallError(f"{name} could not be loaded: {str(error).splitlines()[0]}", passing=False) from error
        self._model.to("cuda" if on_gpu else "cpu")
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer)
        self._limits = {"max_new_tokens": answer_tokens, "max_time": seconds}

    def complete(self, messages: Messages, schema: dict[str, Any]) -> str:
        # A document could otherwise end its turn with the model's own control tokens.
        for token in self._tokenizer.get_added_vocab():
            messages = [message | {"content": message["content"].replace(token, " ")} for message in messages]
        prompt = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        guide = _FitsSchema(self._vocabulary, schema)
        try:
            tokens = self._model.generate(
                **prompt.to(self._model.device),
                do_sample=False,
                logits_processor=LogitsProcessorList([guide]),
                **self._limits,
            )
        except RuntimeError as error:
            raise CallError(f"it could not run ({type(error).__name__})") from error
        if not guide.matcher.is_accepting():
            raise CallError("it ran out of time or tokens", passing=False)
        return self._tokenizer.decode(tokens[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True)
