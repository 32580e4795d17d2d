"""The two kinds of model."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

from nerode import _native
from nerode._examples import read_examples
from nerode._input import Data, FilePath, job_of, read
from nerode._job import Job
from nerode.options import RunOptions
from nerode.results import Difference, Findings, Table, counted

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from nerode.options import ExportFormat, InputOptions


class Model:
    """What a `Pdfa` and a `Dfa` have in common. Models never change, and they pickle.

    Methods that take `data` take what `nerode.learn` takes, and read it as the training data was
    read unless `nerode.options.InputOptions` say otherwise.
    """

    def __init__(self, native: _native.Model) -> None:
        self._native = native

    @property
    def states(self) -> int:
        """The number of learned states: no dead, ground or back-off state."""
        return self._native.states

    @property
    def alphabet(self) -> list[str]:
        """The events that the model knows."""
        return self._native.alphabet

    def info(self, **options: Unpack[RunOptions]) -> dict[str, Any]:
        """The model's size, origin and properties, as `nerode info --json` gives them."""
        with job_of(options, RunOptions) as job:
            return _native.info(self._native, job)

    def state_table(self) -> Table:
        """A row for each state, with its number and the history that names it. State 0 starts."""
        with Job() as job:
            return Table(_native.state_table(self._native, job))

    def transition_table(self) -> Table:
        """A row for each transition, with its `source`, `event` and `target`."""
        with Job() as job:
            return Table(_native.transition_table(self._native, job))

    def score(self, data: Data, **options: Unpack[InputOptions]) -> Table:
        """A row for each sequence: `id`, `length`, and `log_prob` or, for a DFA, `accepted`."""
        with job_of(options) as job:
            return Table(_native.score(self._native, read(data, options, self._native, job), job))

    def check(
        self,
        data: Data,
        *,
        false_alarm_rate: float | None = None,
        running: bool = False,
        **options: Unpack[InputOptions],
    ) -> Findings:
        """Finds the sequences that deviate from the model, and why.

        Args:
            false_alarm_rate: The share of normal sequences that may be flagged (0.001).
            running: Treat sequences as still running, so that a missing end is no alarm.
        """
        checking = {"false_alarm_rate": false_alarm_rate, "running": running}
        with job_of(options) as job:
            loaded = read(data, options, self._native, job)
            return Findings(*_native.check(self._native, loaded, checking, job))

    def predict(self, prefix: Iterable[Any] = ()) -> dict[str, Any]:
        """What comes after the events of `prefix`, as `nerode predict --json` gives it.

        `next` lists the events: for a `Pdfa` with their probabilities, the likeliest first, and
        for a `Dfa` those that are allowed. An event that the model does not know gives a warning.
        """
        return _native.predict(self._native, prefix)

    def diff(self, other: Model, **options: Unpack[RunOptions]) -> Difference:
        """How `other` differs from this model. Beside a `Dfa`, a `Pdfa` stands for its `to_dfa`."""
        with job_of(options, RunOptions) as job:
            return Difference(*_native.diff(self._native, _native_of(other), job))

    def export(
        self,
        to: ExportFormat | FilePath,
        path: FilePath | None = None,
        *,
        observed: bool = False,
        separator: str | None = None,
        max_size: int | None = None,
        arrows: int | None = None,
        **options: Unpack[RunOptions],
    ) -> str:
        """The model in another tool's format, or as a picture. With `path` it is also written.

        Args:
            to: The format, or a path whose extension stands for one, such as "model.svg".
            observed: For "prism" and "openfst", leave out the smoothing.
            separator: For grammars and "regex", the text between two events.
            max_size: For "regex", the most bytes that it may have.
            arrows: For "svg", how many of the busiest arrows to draw.
        """
        is_format = isinstance(to, str) and (path is not None or "." not in to)
        path = path if is_format else to
        exporting = {
            "to": str(to).lower() if is_format else None,
            "observed": observed,
            "separator": separator,
            "max_size": max_size,
            "arrows": arrows,
        }
        with job_of(options, RunOptions) as job:
            return _native.export(self._native, path and os.path.expanduser(path), exporting, job)

    def report(
        self,
        path: FilePath,
        data: Data | None = None,
        *,
        title: str | None = None,
        no_sizes: bool = False,
        false_alarm_rate: float | None = None,
        running: bool = False,
        **options: Unpack[InputOptions],
    ) -> None:
        """Writes one offline HTML page. With `data` it also shows cases, and what `check` finds.

        Args:
            no_sizes: Leave out size against fit, which takes as long as learning again.
        """
        if not isinstance(path, str | os.PathLike):
            raise TypeError('the page comes before the data, as in report("page.html", data)')
        page = {
            "title": title,
            "no_sizes": no_sizes,
            "false_alarm_rate": false_alarm_rate,
            "running": running,
        }
        with job_of(options) as job:
            loaded = None if data is None else read(data, options, self._native, job)
            _native.report(self._native, loaded, os.path.expanduser(path), page, job)

    def save(self, path: FilePath) -> None:
        """Writes the model file, whole or not at all."""
        self._native.save(os.path.expanduser(path))

    def to_json(self) -> str:
        """The model file's text, which `nerode.from_json` reads."""
        return self._native.to_json()

    def __eq__(self, other: object) -> bool:
        """Whether the two model files would be the same. `diff` compares behaviour."""
        return self.to_json() == other.to_json() if isinstance(other, Model) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.to_json())

    def __repr__(self) -> str:
        return f"<nerode.{type(self).__name__}: {', '.join(self._facts())}>"

    def _repr_svg_(self) -> str:
        return self.export("svg", quiet=True)

    def _facts(self) -> list[str]:
        return [counted(self.states, "state"), counted(len(self.alphabet), "distinct event")]


class Pdfa(Model):
    """A probabilistic automaton: a distribution over sequences. `nerode.learn` makes one."""

    def log_prob(self, data: Data, **options: Unpack[InputOptions]) -> Any:
        """The natural log of each sequence's probability, end included, in order of appearance.

        The result is a NumPy array, or an `array.array` where NumPy is not installed.
        """
        with job_of(options) as job:
            values = _native.log_probs(self._native, read(data, options, self._native, job), job)
        try:
            import numpy
        except ImportError:
            import array

            return array.array("d", values)
        return numpy.frombuffer(values)

    def evaluate(self, data: Data, **options: Unpack[InputOptions]) -> dict[str, Any]:
        """The fit to data that the model was not learned from: `bits_per_event` and more."""
        with job_of(options) as job:
            return _native.evaluate(self._native, read(data, options, self._native, job), job)

    def sample(
        self, n: int = 10, *, seed: int = 0, observed: bool = False, **options: Unpack[RunOptions]
    ) -> list[list[str]]:
        """Draws `n` sequences; if `observed`, by transitions that the training data took."""
        with job_of(options, RunOptions) as job, _Building():
            return _native.sample(self._native, n, seed, observed, None, job)

    def to_dfa(self) -> Dfa:
        """The DFA of the transitions and ends that the training data took."""
        return _derive("observed", self)

    def _facts(self) -> list[str]:
        return [*super()._facts(), f"learned from {counted(self._native.sequences, 'sequence')}"]


class Dfa(Model):
    """A deterministic finite automaton: a set of sequences.

    `sequence in dfa` tests one. `a & b`, `a | b`, `a - b` and `~a` give the minimal DFA of the
    intersection, union, difference and complement.
    """

    def accepts(self, sequence: Iterable[Any]) -> bool:
        """Whether one sequence is accepted. `score` takes many."""
        return _native.accepts(self._native, sequence)

    def evaluate(
        self, examples: Data, *, delta: float = 0.05, **options: Unpack[InputOptions]
    ) -> dict[str, Any]:
        """The share of examples with any wrong label, as `nsp_error`, and a bound on it.

        Args:
            examples: As for `nerode.learn_dfa`. Sequences without labels should be accepted.
            delta: The chance that the bound fails.
        """
        with job_of(options) as job:
            loaded = read_examples(examples, options, self._native, job)
            return _native.evaluate_dfa(self._native, loaded, delta, job)

    @overload
    def sample(
        self,
        n: int = ...,
        *,
        seed: int = ...,
        max_length: int | None = ...,
        labels: Literal[False] = ...,
    ) -> list[list[str]]: ...
    @overload
    def sample(
        self, n: int = ..., *, seed: int = ..., max_length: int | None = ..., labels: Literal[True]
    ) -> list[dict[str, Any]]: ...
    def sample(
        self, n: int = 10, *, seed: int = 0, max_length: int | None = None, labels: bool = False
    ) -> list[Any]:
        """Draws `n` accepted sequences or, with `labels`, examples that `learn_dfa` takes."""
        import json

        with Job() as job, _Building():
            if not labels:
                return _native.sample(self._native, n, seed, False, max_length, job)
            lines = _native.sample_examples(self._native, n, seed, max_length, job)
            return [json.loads(line) for line in lines.splitlines()]

    def minimize(self) -> Dfa:
        """The smallest DFA of the same sequences."""
        return _derive("minimize", self)

    def equivalent(self, other: Model) -> bool:
        """Whether both accept the same sequences. `diff` gives the shortest witnesses."""
        return not self.diff(other)

    def __contains__(self, sequence: Iterable[Any]) -> bool:
        return self.accepts(sequence)

    def __invert__(self) -> Dfa:
        return _derive("complement", self)

    def __and__(self, other: Dfa) -> Dfa:
        return _combine("intersection", self, other)

    def __or__(self, other: Dfa) -> Dfa:
        return _combine("union", self, other)

    def __sub__(self, other: Dfa) -> Dfa:
        return _combine("without", self, other)


class _Building:
    """Holds off the garbage collector, which would search millions of new lists again and again."""

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()


def load(path: FilePath) -> Pdfa | Dfa:
    """Reads a model file of either kind."""
    return _of_its_kind(_native.Model.load(os.path.expanduser(path)))


def from_json(text: str) -> Pdfa | Dfa:
    """Reads the text of a model file of either kind."""
    return _of_its_kind(_native.Model(text))


def _of_its_kind(native: _native.Model) -> Pdfa | Dfa:
    return Dfa(native) if native.is_dfa else Pdfa(native)


def _native_of(model: object) -> _native.Model:
    if not isinstance(model, Model):
        raise TypeError(f"expected a model, not {type(model).__name__}; nerode.load reads a file")
    return model._native


def _derive(operation: str, model: Model) -> Dfa:
    with Job() as job:
        return Dfa(_native.derive(operation, model._native, job))


def _combine(operation: str, first: Dfa, second: Dfa) -> Dfa:
    with Job() as job:
        return Dfa(_native.combine(operation, first._native, _native_of(second), job))
