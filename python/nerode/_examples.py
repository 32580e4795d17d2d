"""From labelled examples in any form to what the native module reads."""

from __future__ import annotations

import io
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nerode import _native
from nerode._input import copy_of, find_paths, is_frame, is_instance, peek, read, reading_options
from nerode._job import Job

_LABEL_KEYS = ("accept", "accepted", "label")


def read_examples(
    data: Any, options: Mapping[str, Any], model: _native.Model | None, job: Job
) -> _native.Examples:
    """Reads labelled examples. For a `model` to be evaluated, plain sequences count as accepted."""
    if isinstance(data, io.IOBase):
        with copy_of(data, options) as copy:
            return read_examples(*copy, model, job)
    if is_instance(data, "polars", "LazyFrame"):
        data = data.collect()
    if is_frame(data):
        columns = getattr(data, "column_names", None) or getattr(data, "columns", ())
        if model is not None and "symbols" not in columns:
            return _native.Examples.all_accepted(read(data, options, model, job), job)
        data = _records(data)
    data, paths = find_paths(data)
    if paths is not None:
        return _native.Examples.from_paths(paths, reading_options(options), model, job)
    first, items = peek(data.items() if isinstance(data, Mapping) else data)
    if model is not None and not any(map(_is_labelled, first)):
        plain = data if isinstance(data, Mapping) else items
        return _native.Examples.all_accepted(read(plain, options, model, job), job)
    examples = list(itertools.starmap(_example, enumerate(items)))
    _split_strings(examples, options, model, job)
    return _native.Examples.from_json_lines(_json_lines(examples), job)


def _records(frame: Any) -> Any:
    if is_instance(frame, "pandas", "DataFrame"):
        return frame.to_dict("records")
    return frame.to_dicts() if hasattr(frame, "to_dicts") else frame.to_pylist()


def _is_labelled(item: object) -> bool:
    if isinstance(item, Mapping):
        return any(key in item for key in _LABEL_KEYS)
    if not isinstance(item, Sequence) or len(item) != 2:
        return False
    symbols, label = item
    return isinstance(symbols, Iterable) and not isinstance(label, Iterable)


def _example(index: int, item: Any) -> dict[str, Any]:
    if not _is_labelled(item):
        raise TypeError(
            f"the example at index {index} has no label; pass (symbols, True) pairs, or"
            ' dictionaries such as {"symbols": ["a"], "next": [["a"], []], "accept": [False,'
            " True]}. For plain sequences use nerode.learn"
        )
    if not isinstance(item, Mapping):
        return {"symbols": item[0], "accept": item[1]}
    # A misspelt "next" goes along, to be refused as it is in a file.
    return {
        key: value
        for key, value in item.items()
        if key in ("symbols", *_LABEL_KEYS) or str(key).lower().startswith("next")
    }


def _split_strings(
    examples: list[dict[str, Any]],
    options: Mapping[str, Any],
    model: _native.Model | None,
    job: Job,
) -> None:
    """Splits symbols that are one string as the options or the model say, or into characters."""
    joined = [example for example in examples if isinstance(example.get("symbols"), str)]
    if not joined:
        return
    splitting = {key: options.get(key) for key in ("format", "separator")}
    if model is None and splitting["format"] is None:
        splitting["format"] = "chars"
    strings = [example["symbols"] for example in joined]
    split = _native.Data.from_sequences(strings, None, splitting, model, job).sequences()
    for example, symbols in zip(joined, split, strict=True):
        example["symbols"] = symbols


def _json_lines(examples: list[dict[str, Any]]) -> str:
    """The file format, so that examples are checked by the same code wherever they come from."""
    import json

    def listed(value: Any) -> Any:
        if hasattr(value, "tolist"):
            return value.tolist()
        if isinstance(value, set | frozenset):
            return sorted(value, key=str)
        raise TypeError(
            f"an example holds a {type(value).__name__}; use strings, numbers and lists"
        )

    encode = json.JSONEncoder(default=listed, check_circular=False, separators=(",", ":")).encode
    return "\n".join(map(encode, examples))
