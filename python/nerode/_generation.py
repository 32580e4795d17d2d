"""The settings that a model was saved with, which transformers' `generate` applies by default."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers

# Each setting that changes what is generated, with the value at which it does nothing.
_TRUNCATION = {"temperature": 1, "top_k": 0, "top_p": 1, "min_p": 0}
_PROCESSED = {
    "sequence_bias": [],
    "repetition_penalty": 1,
    "no_repeat_ngram_size": 0,
    "bad_words_ids": [],
    "min_length": 0,
    "min_new_tokens": 0,
    "suppress_tokens": [],
    "begin_suppress_tokens": [],
}
_UNSUPPORTED: dict[str, Any] = {
    "typical_p": 1,
    "top_h": None,
    "epsilon_cutoff": 0,
    "eta_cutoff": 0,
    "guidance_scale": 1,
    "encoder_repetition_penalty": 1,
    "encoder_no_repeat_ngram_size": 0,
    "forced_bos_token_id": None,
    "exponential_decay_length_penalty": None,
    "stop_strings": [],
    "watermarking_config": None,
}


class SavedSettings:
    """What a `generation_config` does to the logits after `prompt`."""

    def __init__(self, config: Any, prompt: list[int], ends: list[int]) -> None:
        def saved(idle: dict[str, Any]) -> dict[str, Any]:
            values = {name: getattr(config, name, None) for name in idle}
            return {name: v for name, v in values.items() if v not in (None, idle[name])}

        # A temperature of 0 or a top-k of -1 is saved for servers, and `generate` cannot sample so.
        self.truncation = {name: v for name, v in saved(_TRUNCATION).items() if v > 0}
        processed = saved(_PROCESSED)
        self.applied, self.unsupported = self.truncation | processed, saved(_UNSUPPORTED)
        self._prompt = prompt
        library: Any = transformers
        make: dict[str, Callable[[Any], Any]] = {
            "sequence_bias": library.SequenceBiasLogitsProcessor,
            "repetition_penalty": lambda v: library.RepetitionPenaltyLogitsProcessor(float(v)),
            "no_repeat_ngram_size": library.NoRepeatNGramLogitsProcessor,
            "bad_words_ids": lambda v: library.NoBadWordsLogitsProcessor(v, ends),
            "min_length": lambda v: library.MinLengthLogitsProcessor(v, ends),
            "min_new_tokens": lambda v: library.MinLengthLogitsProcessor(len(prompt) + v, ends),
            "suppress_tokens": library.SuppressTokensLogitsProcessor,
            "begin_suppress_tokens": lambda v: library.SuppressTokensAtBeginLogitsProcessor(
                v, len(prompt)
            ),
        }
        if "min_new_tokens" in processed:
            processed.pop("min_length", None)
        self._processors = library.LogitsProcessorList(make[k](v) for k, v in processed.items())

    def process(self, prefixes: Sequence[Sequence[int]], logits: torch.Tensor) -> torch.Tensor:
        """`logits`, a row for each prefix, as they are before truncation."""
        if not self._processors:
            return logits
        processed = torch.empty_like(logits)
        # A processor takes sequences of one length.
        by_length = sorted((len(prefix), row) for row, prefix in enumerate(prefixes))
        for _, alike in itertools.groupby(by_length, key=lambda pair: pair[0]):
            rows = [row for _, row in alike]
            ids = torch.tensor([[*self._prompt, *prefixes[row]] for row in rows])
            processed[rows] = self._processors(ids, logits[rows])
        return processed
