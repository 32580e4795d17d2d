"""The DFA of what a language model can generate, and an audit of it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from nerode import _native
from nerode._input import Data, FilePath, is_instance, job_of, read
from nerode.models import Dfa, Model, Pdfa
from nerode.options import RunOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from nerode._job import Job
    from nerode.huggingface import HuggingFaceTeacher

Function: TypeAlias = Callable[[list[list[str]]], Iterable[Mapping[str, Any]]]
Teacher: TypeAlias = "Function | Pdfa | HuggingFaceTeacher | FilePath"

_MODEL_OPTIONS = ("prompt", "chat", "device", "dtype", "trust_remote_code")


class QueryOptions(RunOptions, total=False):
    """The options that `extract` and `audit` share. `None` stands for the default."""

    model: FilePath | None
    """In place of a teacher, a Hugging Face causal model by name or folder. For a model that is
    loaded, pass a `nerode.huggingface.HuggingFaceTeacher` as the teacher."""
    prompt: str | None
    """The text that the model goes on from."""
    chat: bool | None
    """Put the prompt in the model's chat template, as a user's message."""
    device: str | None
    """Where the model runs; by default a GPU, if there is one."""
    dtype: str | None
    """The model's precision ("float32")."""
    trust_remote_code: bool | None
    """Run the Python code that comes with the model."""
    stop: str | Sequence[str] | None
    """The text ends where one of these would begin."""
    top_k: int | None
    """Keep so many of the likeliest symbols, and any that tie with the last; 0 keeps all."""
    top_p: float | None
    """Keep the fewest symbols whose probabilities add up to this."""
    min_p: float | None
    """Keep the symbols that are at least this many times as likely as the likeliest."""
    temperature: float | None
    """Divide the logits by this, before anything is cut."""
    max_length: int | None
    """Ask about no prefix of more symbols (200)."""
    max_queries: int | None
    """Ask about at most so many prefixes, those in the cache included (20,000)."""
    samples: int | None
    """Sequences to draw from the teacher, as far as the budget allows (300)."""
    seed: int | None
    """The seed of the samples and the tests (0)."""
    cache: FilePath | None
    """Keep the teacher's answers in this file, and reuse those that are there."""
    timeout: float | None
    """The seconds that a program may take over one reply (60)."""


class Audit(dict[str, Any]):
    """What `nerode audit --json` prints, by key or attribute. It prints as a report."""

    violations: list[dict[str, Any]]
    """What the teacher allows and should not, each with `symbols`, `text` and `log_prob`."""
    missing: list[dict[str, Any]]
    """Valid strings that it cannot produce, each with `symbols` and `text`."""
    groups: list[dict[str, Any]]
    """The points where the specification is left."""
    lower_bound: float
    """The probability of a violation is at least this."""
    upper_bound: float
    """It is at most this."""
    exhaustive: bool
    """Whether the search left nothing out."""
    queries: int
    """The prefixes that the teacher was asked about."""

    def __init__(self, findings: dict[str, Any], report: str) -> None:
        super().__init__(findings)
        vars(self).update(findings)
        self._report = report

    def __repr__(self) -> str:
        return self._report.rstrip("\n")


def extract(
    teacher: Teacher | None = None,
    *,
    method: Literal["active", "passive"] = "active",
    strings: Data | None = None,
    save_examples: FilePath | None = None,
    test_samples: int | None = None,
    delta: float | None = None,
    **options: Unpack[QueryOptions],
) -> Dfa:
    """The DFA of what a teacher can generate. Its `info()` says whether it is complete.

    Args:
        teacher: A function from a list of prefixes to a list of answers, each
            `{"next": {symbol: probability}, "end": probability}`; a `Pdfa` or its file; a
            `HuggingFaceTeacher`; or a shell command, as for `--teacher`.
        method: "active" chooses its questions; "passive" only samples and merges states.
        strings: Sequences to label and learn from beside the samples, in any form that `learn`
            takes. The teacher may reject them.
        save_examples: Write those and the samples here, with their next-symbol labels.
        test_samples: Fresh samples on which to measure the error; by default as many as `samples`.
        delta: The chance that the bound on the error fails (0.05).
        options: `model` and `prompt`, the truncation and the budget. See `QueryOptions`.

    >>> def pairs(prefixes):
    ...     odd, even = {"next": {"a": 1.0}}, {"next": {"a": 0.5}, "end": 0.5}
    ...     return [odd if len(prefix) % 2 else even for prefix in prefixes]
    >>> extract(pairs).states
    2
    """
    with job_of(options, QueryOptions) as job:
        given, keywords = _teacher(teacher, options, job), _keywords(options)
        keywords |= {"method": method, "test_samples": test_samples, "delta": delta}
        reading = {"format": "chars"} if "network" in given else {}
        data = None if strings is None else read(strings, reading, None, job)
        return Dfa(_native.extract_dfa(given, data, save_examples, keywords, job))


def audit(
    teacher: Teacher | None = None,
    spec: FilePath | Dfa | None = None,
    *,
    max_listed: int | None = None,
    **options: Unpack[QueryOptions],
) -> Audit:
    """Finds what a teacher can generate and should not, and the reverse.

    Args:
        teacher: As for `extract`.
        spec: A regex for the whole text, a `Dfa`, or its file, whose name ends in `.json`.
        max_listed: List at most so many violations and missing strings (100).
        options: `model` and `prompt`, the truncation and the budget. See `QueryOptions`.

    >>> def coin(prefixes):
    ...     toss = {"next": {"heads": 0.99, "edge": 0.01}}
    ...     return [{"end": 1.0} if prefix else toss for prefix in prefixes]
    >>> [violation["text"] for violation in audit(coin, spec="heads|tails").violations]
    ['edge']
    """
    if isinstance(spec, os.PathLike):
        native: str | _native.Model = _native.Model.load(spec)
    elif isinstance(spec, str | Model):
        native = spec if isinstance(spec, str) else spec._native
    else:
        raise TypeError("spec must be a regex, a Dfa or the path of one")
    with job_of(options, QueryOptions) as job:
        keywords = _keywords(options) | {"max_listed": max_listed}
        return Audit(*_native.audit(_teacher(teacher, options, job), native, keywords, job))


def _keywords(options: Mapping[str, Any]) -> dict[str, Any]:
    handled = {"model", *_MODEL_OPTIONS, *RunOptions.__annotations__}
    keywords = {key: value for key, value in options.items() if key not in handled}
    if isinstance(keywords.get("stop"), str):
        keywords["stop"] = [keywords["stop"]]
    if keywords.get("cache") is not None:
        keywords["cache"] = os.fspath(keywords["cache"])
    return keywords


def _teacher(teacher: Any, options: Mapping[str, Any], job: Job) -> dict[str, Any]:
    """The teacher under the key that gives its kind."""
    model = options.get("model")
    loading = {key: options[key] for key in _MODEL_OPTIONS if options.get(key) is not None}
    if (teacher is None) == (model is None):
        raise TypeError("give either a teacher or model=")
    if loading and model is None:
        raise TypeError(f"{min(loading)}= goes with model=, which names a Hugging Face model")
    if model is not None or is_instance(teacher, "nerode.huggingface", "HuggingFaceTeacher"):
        _native.check_truncation(_keywords(options))
        from nerode.huggingface import HuggingFaceTeacher

        network = teacher if model is None else HuggingFaceTeacher(model, **loading)
        for note in network.notes():
            job.note(f"note: {note}")
        return {"network": network}
    if isinstance(teacher, Model):
        return {"pdfa": teacher._native}
    if isinstance(teacher, str | os.PathLike):
        command = os.fspath(teacher)
        if not (" " in command or command.endswith(".json") or shutil.which(command)):
            raise ValueError(f"{command} is not a program; give a Hugging Face model as model=")
        return {"command": command}
    if not callable(teacher):
        raise TypeError("a teacher is a function, a Pdfa, a HuggingFaceTeacher or a command")

    def answer(prefixes: list[list[str]]) -> Any:
        return _plain(teacher(prefixes))

    return {"function": answer, "name": getattr(teacher, "__name__", type(teacher).__name__)}


def _plain(reply: Any) -> Any:
    """A reply as a list of dictionaries of floats, from any iterable and any kind of number."""
    if isinstance(reply, Mapping):
        return _plain(reply["answers"]) if "answers" in reply else _numbers(reply)
    return [_numbers(answer) for answer in reply] if isinstance(reply, Iterable) else reply


def _numbers(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _numbers(item) for key, item in value.items()}
    return float(value) if hasattr(value, "__float__") else value
