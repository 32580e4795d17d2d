"""What makes a model from data or from a regex."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from nerode import _native
from nerode._examples import read_examples
from nerode._input import Data, job_of, read
from nerode._job import Job
from nerode.models import Dfa, Pdfa
from nerode.options import DfaMethod, InputOptions, LearnOptions, Method, RunOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


def learn(
    data: Data,
    *,
    max_states: int | None = None,
    method: Method = "evidence",
    acyclic: bool = False,
    **options: Unpack[LearnOptions],
) -> Pdfa:
    """Learns a probabilistic automaton from sequences. The defaults need no tuning.

    Args:
        data: A path or several; a table of pandas, polars or pyarrow with a row for each event;
            or sequences, each a list, tuple, array or string. A dictionary or pandas series of
            sequences gives them ids.
        max_states: Find a good model of at most so many states.
        method: The test that decides whether two states are one.
        acyclic: Learn a model without cycles.
        options: For a table `id`, `event` and `time` name the columns, if their names do not
            tell. `nerode.options.LearnOptions` lists the rest, such as `gap` and `threads`.

    >>> model = learn([["home", "cart", "pay"], ["home", "help"]] * 50)
    >>> model.predict(["home", "cart"])["next"][0]["event"]
    'pay'
    """
    learning, reading = split_options(
        options, max_states=max_states, method=method, acyclic=acyclic
    )
    with job_of(options, LearnOptions) as job:
        return Pdfa(_native.learn(read(data, reading, None, job), learning, job))


def learn_dfa(
    examples: Data,
    *,
    method: DfaMethod = "evidence",
    holdout: float | None = None,
    budget: int | None = None,
    delta: float | None = None,
    format: str | None = None,
    encoding: str | None = None,
    **options: Unpack[RunOptions],
) -> Dfa:
    """Learns a DFA that fits every label of the examples.

    Args:
        examples: A path or several; `(symbols, accepted)` pairs, or a dictionary from symbols to
            verdicts; or next-symbol examples, as dictionaries or a table with the keys `symbols`,
            `next` and `accept`. Symbols are a list, or a string of characters.
        method: How states are merged. "exact" finds the smallest DFA, with a proof.
        holdout: Keep this share of the examples out of training, and measure the error on them.
        budget: Millions of steps that the exact method may search.
        delta: The chance that a reported bound on the error fails (0.05).
        format: For files, "jsonl", "abbadingo" or "flare"; for strings of words, "lines".
        encoding: For files that are not UTF-8.

    >>> even = learn_dfa({"": True, "a": False, "aa": True, "aaa": False})
    >>> even.states, "aaaa" in even
    (2, True)
    """
    learning = {"method": method, "holdout": holdout, "budget": budget, "delta": delta}
    with job_of(options, RunOptions) as job:
        loaded = read_examples(examples, {"format": format, "encoding": encoding}, None, job)
        dfa = Dfa(_native.learn_dfa(loaded, learning, job))
        if caution := dfa.info().get("caution"):
            job.note(f"Caution: {caution}")
        return dfa


def compile(regex: str, *, alphabet: Iterable[str] | None = None) -> Dfa:
    """The minimal DFA over characters of the texts that `regex` matches from end to end.

    Args:
        alphabet: The characters that `.` and classes range over; by default printable ASCII and
            the regex's own.

    >>> "2031-03" in compile(r"[0-9]{4}-[0-9]{2}")
    True
    """
    with Job() as job:
        return Dfa(_native.compile(regex, None if alphabet is None else "".join(alphabet), job))


def split_options(
    options: Mapping[str, Any], **named: Any
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The learner's options, checked before any data is read, and the input's."""
    reading = {key: value for key, value in options.items() if key in InputOptions.__annotations__}
    learning = named | {key: value for key, value in options.items() if key not in reading}
    _native.validate(learning)
    return learning, reading
