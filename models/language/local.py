"""A model run in this process by transformers, held to the JSON schema token by token."""

from collections.abc import Sequence
from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, LogitsProcessor, LogitsProcessorList

from pagemill.models.language.protocol import CallError, Messages


class _FitsSchemas(LogitsProcessor):
    """One schema for each row of a batch."""

    def __init__(self, vocabulary: llguidance.LLTokenizer, schemas: Sequence[dict[str, Any]]) -> None:
        grammars = (
            llguidance.LLMatcher.grammar_from_json_schema(one, overrides={"whitespace_flexible": False})
            for one in schemas
        )
        self.matchers = [llguidance.LLMatcher(vocabulary, grammar, log_level=0) for grammar in grammars]
        self._mask = llguidance.numpy.allocate_token_bitmask(len(schemas), vocabulary.vocab_size)
        self._started = False

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        for row, matcher in enumerate(self.matchers):
            if self._started and not matcher.is_stopped():
                matcher.consume_token(int(input_ids[row, -1]))
            llguidance.numpy.fill_next_token_bitmask(matcher, self._mask, row)
        self._started = True
        allowed = np.unpackbits(self._mask.view(np.uint8), axis=1, count=scores.shape[1], bitorder="little")
        return scores.masked_fill(torch.from_numpy(allowed == 0).to(scores.device), -torch.inf)


class LocalModel:
    def __init__(self, name: str, answer_tokens: int, seconds: float) -> None:
        on_gpu = torch.cuda.is_available()
        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name, padding_side="left")
            self._model: Any = AutoModelForCausalLM.from_pretrained(name, dtype="auto" if on_gpu else torch.float32)
        except (OSError, ValueError) as error:
            raise CallError(f"{name} could not be loaded: {str(error).splitlines()[0]}", retryable=False) from error
        self._model.to("cuda" if on_gpu else "cpu")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer)
        self._limits = {"max_new_tokens": answer_tokens, "max_time": seconds}

    def complete(self, messages: Messages, schema: dict[str, Any]) -> str:
        (answer,) = self.complete_all([(messages, schema)])
        if isinstance(answer, CallError):
            raise answer
        return answer

    def complete_all(self, requests: Sequence[tuple[Messages, dict[str, Any]]]) -> list[str | CallError]:
        """As one batch."""
        prompts = self._tokenizer.apply_chat_template(
            [self._without_control_tokens(messages) for messages, _ in requests],
            add_generation_prompt=True,
            padding=True,
            return_tensors="pt",
            return_dict=True,
        )
        guide = _FitsSchemas(self._vocabulary, [schema for _, schema in requests])
        try:
            tokens = self._model.generate(
                **prompts.to(self._model.device),
                do_sample=False,
                logits_processor=LogitsProcessorList([guide]),
                **self._limits,
            )
        except RuntimeError as error:
            return [CallError(f"it could not run ({type(error).__name__})")] * len(requests)
        prompt_length = prompts["input_ids"].shape[1]
        texts = self._tokenizer.batch_decode(tokens[:, prompt_length:], skip_special_tokens=True)
        unfinished = CallError("it ran out of time or tokens", retryable=False)
        return [
            text if matcher.is_accepting() else unfinished for text, matcher in zip(texts, guide.matchers, strict=True)
        ]

    def _without_control_tokens(self, messages: Messages) -> Messages:
        """A document could otherwise end its turn with the model's own control tokens."""
        for token in self._tokenizer.get_added_vocab():
            messages = [message | {"content": message["content"].replace(token, " ")} for message in messages]
        return messages
