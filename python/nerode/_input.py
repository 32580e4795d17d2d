"""From whatever the user has to what the native module reads."""

from __future__ import annotations

import contextlib
import io
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeAlias

from nerode import _native
from nerode._job import Job
from nerode.options import InputOptions, RunOptions

# The rows by whose values columns are recognised.
HEAD_ROWS = 100
# A name with one of these endings is a file's, even if it is misspelt or a pattern.
_DATA_ENDINGS = (".csv", ".tsv", ".txt", ".jsonl", ".parquet", ".xes", ".log", ".gz", ".zst")


class ArrowStream(Protocol):
    """A table of pandas, polars, pyarrow, DuckDB or any other library that speaks Arrow."""

    def __arrow_c_stream__(self) -> object: ...


class LazyFrame(Protocol):
    def collect(self) -> Any: ...


FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = FilePath | ArrowStream | LazyFrame | Iterable[Any]


def job_of(options: Mapping[str, Any], known: type = InputOptions) -> Job:
    """The job that `options` ask for. Any that is not among the `known` is refused."""
    for name in options.keys() - known.__annotations__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    return Job(options.get("threads"), options.get("quiet", False))


def reading_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The input options, in the command line's spelling."""
    reading = {
        key: value for key, value in options.items() if key not in RunOptions.__annotations__
    }
    gap = reading.get("gap")
    if gap is not None:
        is_duration = hasattr(gap, "total_seconds")
        reading["gap"] = (
            f"{gap.total_seconds():f}".rstrip("0").rstrip(".") + "s" if is_duration else str(gap)
        )
    for role in ("id", "event", "time"):
        names = reading.get(role)
        if names is not None:
            is_many = isinstance(names, Iterable) and not isinstance(names, str)
            reading[role] = [str(name) for name in (names if is_many else [names])]
    return reading


def read(
    data: Any, options: Mapping[str, Any], model: _native.Model | None, job: Job
) -> _native.Data:
    """Reads any input, as `model` remembers, and prints the choices made."""
    if isinstance(data, io.IOBase):
        with copy_of(data, options) as copy:
            return read(*copy, model, job)
    reading = reading_options(options)
    if is_instance(data, "pandas", "Series") and data.index.name and not data.index.is_unique:
        # Under ids that repeat, the values are events and not sequences.
        data = data.to_frame()
    if is_instance(data, "polars", "LazyFrame") or is_instance(data, "polars", "DataFrame"):
        data = _portable(data.lazy())
        head = data.head(HEAD_ROWS).collect().rechunk()
        data = data.select(_needed_columns(head, reading, model)).collect()
    if is_instance(data, "dask.dataframe", "DataFrame"):
        raise TypeError("this is a Dask frame; pass it to nerode.dask, or compute() it first")
    if is_instance(data, "pandas", "DataFrame"):
        # Columns of Python objects are slow to convert, so the unused ones never are.
        head = to_arrow(data.head(HEAD_ROWS)).combine_chunks()
        data = to_arrow(data, _needed_columns(head, reading, model))
    if is_frame(data):
        loaded = _native.Data.from_frame(data, reading, model, job)
    else:
        data, paths = find_paths(data)
        if paths is not None:
            loaded = _native.Data.from_paths(paths, reading, model, job)
        else:
            loaded = _native.Data.from_sequences(*_sequences_and_ids(data), reading, model, job)
    for note in loaded.notes:
        job.note(note)
    return loaded


def to_arrow(frame: Any, names: Iterable[str] | None = None) -> Any:
    """A pandas frame's columns and its index, if named or of times, as a pyarrow table.

    With `names`, only those are converted.
    """
    try:
        import pyarrow as pa
    except ImportError as error:
        raise ImportError("pandas frames are read through Arrow: pip install pyarrow") from error

    def convert(values: Any) -> Any:
        with contextlib.suppress(pa.ArrowException, OverflowError):
            array = pa.array(values, from_pandas=True)
            # Among Python's dates and times Arrow takes the first for the kind of all, and so would
            # drop the others' time of day or offset.
            if values.dtype != object or not pa.types.is_temporal(array.type) or _alike(values):
                return array
        # Python objects of mixed types, such as the ids 7 and "7b".
        return pa.array(values.astype("string"), from_pandas=True)

    wanted = None if names is None else set(names)
    columns = [(str(name), values) for name, values in frame.items()]
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is None and values.dtype.kind == "M":
            name = "index"
        if name is not None and name not in frame.columns:
            columns.append((str(name), values))
    columns = [column for column in columns if wanted is None or column[0] in wanted]
    return pa.table([convert(values) for _, values in columns], [name for name, _ in columns])


def _portable(frame: Any) -> Any:
    """A lazy polars frame without the two types that it exports in a way of its own."""
    kinds = {name: str(kind) for name, kind in frame.collect_schema().items()}
    wide = {name: str for name, kind in kinds.items() if kind.endswith("Int128")}
    empty = [name for name, kind in kinds.items() if kind == "Null" or "Null)" in kind]
    return frame.cast(wide).drop(empty)


def _alike(times: Any) -> bool:
    kinds = {(type(time), getattr(time, "tzinfo", None) is None) for time in times.dropna()}
    return len(kinds) <= 1


@contextlib.contextmanager
def copy_of(stream: Any, options: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """A path with the rest of an open file, so that it is read as usual, and the options for it."""
    import shutil
    import tempfile

    name = getattr(stream, "name", None)
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, (isinstance(name, str) and os.path.basename(name)) or "stream")
        is_text = isinstance(stream.read(0), str)
        with open(path, "w", encoding="utf-8", newline="") if is_text else open(path, "wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield path, {**options, "encoding": None} if is_text else options


def _needed_columns(head: Any, reading: dict[str, Any], model: _native.Model | None) -> list[str]:
    roles = _native.Partitioned(head, reading, model).columns()
    return list(dict.fromkeys(itertools.chain(*roles)))


def is_instance(data: object, module: str, name: str) -> bool:
    """Tests the type without importing its module."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def is_frame(data: object) -> bool:
    is_column = hasattr(data, "to_list") or hasattr(data, "num_chunks")
    return hasattr(data, "__arrow_c_stream__") and not is_column


def peek(items: Any) -> tuple[list[Any], Iterable[Any]]:
    """The first item in a list, if there is one, and all the items."""
    if not isinstance(items, Iterable) and not hasattr(items, "__getitem__"):
        raise TypeError(
            f"cannot read {type(items).__name__}; pass a path, a data frame or a list of sequences"
        )
    rest = iter(items)
    first = list(itertools.islice(rest, 1))
    return first, itertools.chain(first, rest) if rest is items else items


def find_paths(data: Any) -> tuple[Any, list[str] | None]:
    """The data again, since a generator is started, and its paths if it names files."""
    if isinstance(data, str | os.PathLike):
        return None, _expand(data)
    first, data = peek(data)
    if isinstance(data, Mapping) or not any(map(_names_file, first)):
        return data, None
    return None, [path for name in data for path in _expand(name)]


def _expand(name: FilePath) -> list[str]:
    """What a shell would make of `~` and of patterns such as `logs/*.csv`."""
    import glob

    path = os.path.expanduser(name)
    paths = [path] if path == "-" or os.path.exists(path) else sorted(glob.glob(path))
    if not paths and isinstance(name, str) and not _looks_like_path(name):
        raise FileNotFoundError(
            f"there is no file {name!r}; to pass one sequence, put it in a list"
        )
    return paths or [path]


def _looks_like_path(text: str) -> bool:
    return bool(os.path.splitext(text)[1] or os.path.dirname(text).strip(os.sep))


def _names_file(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    # A sequence such as "a" or "home" stays one, whatever files the working folder has.
    if _looks_like_path(item) and os.path.isfile(os.path.expanduser(item)):
        return True
    # Several names in one string are the events of a sequence.
    *earlier, last = item.lower().split(" ")
    return last.endswith(_DATA_ENDINGS) and not any("." in word for word in earlier)


def _sequences_and_ids(data: Any) -> tuple[Iterable[Any], list[Any] | None]:
    if isinstance(data, Mapping):
        return data.values(), list(data)
    if is_instance(data, "pandas", "Series"):
        return data.tolist(), data.index.tolist()
    for method in ("to_list", "to_pylist"):
        if hasattr(data, method):
            return getattr(data, method)(), None
    return data, None
