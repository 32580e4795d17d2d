"""Hugging Face causal language models as teachers. Needs the `lm` extra."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Sequence
from typing import Any

try:
    import torch
    import transformers
except ImportError as error:
    raise ImportError(
        f"a Hugging Face model needs {error.name}; in nerode's repository, run: pip install '.[lm]'"
    ) from error

from nerode._decoding import Decoder
from nerode._generation import SavedSettings

_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")
# The numbers of each weight tensor that go into a model's fingerprint.
_FINGERPRINTED = 1024


class HuggingFaceTeacher:
    """A causal language model that goes on from a prompt.

    As in `generate`, the settings in its `generation_config` apply unless others are given.

    Args:
        model: A name on the Hugging Face Hub, a folder, or a model that is loaded already.
        prompt: The text that the model goes on from.
        chat: Put the prompt in the model's chat template, as a user's message.
        tokenizer: By default, the one saved with the model.
        device: Where a model is loaded; by default a GPU, if there is one.
        dtype: The precision at which it is loaded. Below the default, "float32", the way queries
            are batched often changes which tokens survive truncation.
        trust_remote_code: Run the Python code that comes with the model.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Any,
        prompt: str | None = None,
        *,
        chat: bool = False,
        tokenizer: Any = None,
        device: str | None = None,
        dtype: str | None = None,
        trust_remote_code: bool = False,
    ) -> None:
        if isinstance(model, str | os.PathLike):
            model = _load_model(os.fspath(model), device, dtype, trust_remote_code)
        self.name: str = model.name_or_path or type(model).__name__
        self._model = model.eval()
        if tokenizer is None:
            tokenizer = _load(transformers.AutoTokenizer, self.name, trust_remote_code)
        self._tokenizer = tokenizer
        self.prompt = self._as_message(prompt or "") if chat else prompt or ""
        self._prompt_ids = self._encode_prompt(add_special_tokens=not chat)
        self._decoder = Decoder(self._model, self._prompt_ids)
        self._saved = SavedSettings(model.generation_config, self._prompt_ids, self.end_ids())

    def logits(self, prefixes: Sequence[Sequence[int]]) -> Any:
        """The logits after the prompt and each prefix, as the rows of a numpy array."""
        return self._saved.process(prefixes, self._decoder.logits(prefixes).float().cpu()).numpy()

    def truncation(self) -> dict[str, float]:
        """The temperature, top-k, top-p and min-p that the model was saved with."""
        return self._saved.truncation

    def notes(self) -> list[str]:
        """What the user should know of how the model is run."""
        notes = []
        if applied := [f"{name} {value}"[:40] for name, value in self._saved.applied.items()]:
            notes.append(
                f"the model's saved settings apply where you give none: {', '.join(applied)}"
            )
        if unsupported := self._saved.unsupported:
            notes.append(f"these saved settings are not applied: {', '.join(unsupported)}")
        added = set(self._tokenizer.get_added_vocab().values())
        if self._tokenizer.chat_template and added.isdisjoint(self._prompt_ids[1:]):
            notes.append(
                "the prompt is not in the model's chat template; the chat option puts it there"
            )
        return notes

    def encode(self, text: str) -> list[int]:
        """The token ids of a text that follows the prompt."""
        before = self._tokenizer.encode(self.prompt, add_special_tokens=False)
        both: list[int] = self._tokenizer.encode(self.prompt + text, add_special_tokens=False)
        if both[: len(before)] == before:
            return both[len(before) :]
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def end_ids(self) -> list[int]:
        """The tokens at which `generate` stops."""
        ids = getattr(self._model.generation_config, "eos_token_id", None)
        ids = self._tokenizer.eos_token_id if ids is None else ids
        return [ids] if isinstance(ids, int) else list(ids or [])

    def token_bytes(self) -> list[bytes]:
        """By id, the bytes that each token adds to a text. Ids that pad the model add none."""
        known = range(min(len(self._tokenizer), self._decoder.width))
        # A tokenizer may drop the space before a text's first token, so each is put second.
        anchor = self._tokenizer.encode("a", add_special_tokens=False)[-1:]
        first, *texts = self._decode([anchor, *([*anchor, token] for token in known)])
        pieces = self._tokenizer.convert_ids_to_tokens(list(known))
        spelled = [
            _bytes_of(piece, text.removeprefix(first))
            for piece, text in zip(pieces, texts, strict=True)
        ]
        return spelled + [b""] * (self._decoder.width - len(spelled))

    def identity(self) -> dict[str, str]:
        """What a query cache must have been made with."""
        weights = hashlib.sha256()
        for tensor in self._model.parameters():
            if not tensor.is_meta:
                spread = tensor.detach().flatten()[:: 1 + tensor.numel() // _FINGERPRINTED]
                weights.update(str(tensor.dtype).encode() + spread.float().cpu().numpy().tobytes())
        return {
            "model": f"{weights.hexdigest()[:16]}, ending at {self.end_ids()}",
            "prompt": hashlib.sha256(str(self._prompt_ids).encode()).hexdigest()[:16],
            "generation config": str(self._saved.applied),
        }

    def _decode(self, sequences: list[list[int]]) -> list[str]:
        if backend := getattr(self._tokenizer, "backend_tokenizer", None):
            return [backend.decode(ids, skip_special_tokens=False) for ids in sequences]
        return list(self._tokenizer.batch_decode(sequences, clean_up_tokenization_spaces=False))

    def _as_message(self, text: str) -> str:
        if not self._tokenizer.chat_template:
            raise ValueError(f"{self.name} has no chat template; give it a text to go on from")
        messages = [{"role": "user", "content": text}]
        template = self._tokenizer.apply_chat_template
        return str(template(messages, tokenize=False, add_generation_prompt=True))

    def _encode_prompt(self, add_special_tokens: bool) -> list[int]:
        ids: list[int] = self._tokenizer.encode(self.prompt, add_special_tokens=add_special_tokens)
        start = self._tokenizer.bos_token_id
        if ids[:2] == [start, start]:
            # A chat template has written the start itself.
            return ids[1:]
        if not ids and start is None:
            raise ValueError(f"{self.name} has no token to start a text with; give it a prompt")
        return ids or [start]


def _load_model(name: str, device: str | None, dtype: str | None, trust_remote_code: bool) -> Any:
    precision = getattr(torch, dtype or "float32", None)
    if not isinstance(precision, torch.dtype):
        raise ValueError(f"the dtype {dtype!r} is unknown; give float32, bfloat16 or float16")
    where = device or torch.accelerator.current_accelerator(check_available=True) or "cpu"
    loader = transformers.AutoModelForCausalLM
    return _load(loader, name, trust_remote_code, dtype=precision).to(where)


def _load(loader: Any, name: str, trust_remote_code: bool, **options: Any) -> Any:
    logging: Any = transformers.utils.logging
    had_bars = logging.is_progress_bar_enabled()
    if not os.isatty(2):
        logging.disable_progress_bar()
    try:
        return loader.from_pretrained(name, trust_remote_code=trust_remote_code, **options)
    except (OSError, ValueError) as error:
        remedy = (
            "if you trust its code, allow it to run with --trust-remote-code "
            "(in Python, trust_remote_code=True)"
            if "trust_remote_code" in str(error)
            else "give a causal language model's name on the Hugging Face Hub, such as "
            "distilbert/distilgpt2, or a folder made by `hf download NAME --local-dir FOLDER`"
        )
        cause = str(error).strip().partition("\n")[0][:300]
        raise OSError(f"cannot load {name}: {remedy}\n{cause}") from error
    finally:
        if had_bars:
            logging.enable_progress_bar()


def _byte_level_alphabet() -> dict[str, int]:
    """Byte-level tokenizers write a printable byte as itself, and the rest from U+0100 on."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = (byte for byte in range(0x100) if byte not in printable)
    return {chr(byte): byte for byte in printable} | {
        chr(code): byte for code, byte in enumerate(others, 0x100)
    }


_BYTE_LEVEL = _byte_level_alphabet()


def _bytes_of(piece: str | None, text: str) -> bytes:
    """Decoding loses part of a character, so that is read from the vocabulary's own spelling."""
    if piece and "\N{REPLACEMENT CHARACTER}" in text:
        if single := _BYTE_TOKEN.fullmatch(piece):
            return bytes.fromhex(single[1])
        if _BYTE_LEVEL.keys() >= set(piece):
            return bytes(_BYTE_LEVEL[character] for character in piece)
    return text.encode()
