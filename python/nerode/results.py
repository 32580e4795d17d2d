"""What comes back: tables, the findings of a check, and the difference of two models."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, overload

from nerode import _native

_SHOWN_ROWS = 10
_SHOWN_CHARACTERS = 40
# Rows that become Python objects at a time.
_BATCH = 4096


class Table:
    """Named columns in Arrow's memory.

    `table["name"]` is a column as a list, `table[0]` a row as a dictionary, and iterating gives
    the rows. `to_pandas`, `to_polars` and `to_arrow` convert it without a loop over rows.
    """

    def __init__(self, native: _native.Table) -> None:
        self._native = native

    @property
    def columns(self) -> list[str]:
        """The columns' names."""
        return self._native.columns

    def __len__(self) -> int:
        return self._native.rows

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, key: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return self._native.values(key, 0, len(self))
        if isinstance(key, slice):
            rows = range(len(self))[key]
            return self._rows(rows.start, rows.stop) if rows.step == 1 else [self[i] for i in rows]
        if not -len(self) <= key < len(self):
            raise IndexError(f"there is no row {key} in {counted(len(self), 'row')}")
        return self._rows(key % len(self), key % len(self) + 1)[0]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for start in range(0, len(self), _BATCH):
            yield from self._rows(start, start + _BATCH)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.stream()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self.to_arrow()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.Table.from_frame(state["_native"]))

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`."""
        import pyarrow

        return pyarrow.table(self)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. It needs pyarrow."""
        return self.to_arrow().to_pandas()

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        import polars

        return polars.DataFrame(self)

    def __repr__(self) -> str:
        rows = self._preview()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, self._size()])

    def _repr_html_(self) -> str:
        from html import escape

        header, *rows = self._preview()
        cells = [[f"<th>{escape(name)}</th>" for name in header]]
        cells += [[f"<td>{escape(cell)}</td>" for cell in row] for row in rows]
        body = "".join(f"<tr>{''.join(row)}</tr>" for row in cells)
        return f"<table>{body}</table><p>{self._size()}</p>"

    def _rows(self, start: int, stop: int) -> list[dict[str, Any]]:
        names = self.columns
        columns = [self._native.values(name, start, stop) for name in names]
        return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]

    def _preview(self) -> list[list[str]]:
        rows = self._rows(0, _SHOWN_ROWS)
        return [self.columns, *([_cell(value) for value in row.values()] for row in rows)]

    def _size(self) -> str:
        size = counted(len(self), "row")
        return f"the first {_SHOWN_ROWS} of {size}" if len(self) > _SHOWN_ROWS else size


class Findings(Table):
    """The sequences that a check flagged, one a row. It prints as the problems, grouped by cause.

    The columns are `id`; the flagged event's 1-based `position` and the `event`, which is `None`
    for the end; the kind of fault as `reason`, and the fault in words as `cause`; what the model
    `expected` there and its `state`; and the sequence's 0-based `index` in the input.
    """

    def __init__(self, native: _native.Table, summary: dict[str, Any], text: str) -> None:
        super().__init__(native)
        self.summary = summary
        """The counts of `sequences` and of those `flagged`, and the findings' `groups`."""
        self._text = text

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def _repr_html_(self) -> str:
        from html import escape

        return f"<pre>{escape(repr(self))}</pre>"


class Difference:
    """How two models differ. It is true if they do, and prints as the changes in words."""

    def __init__(self, differs: bool, details: dict[str, Any], text: str) -> None:
        self.differs = differs
        self.details = details
        """What `nerode diff --json` prints: divergences and changes, or the shortest witnesses."""
        self._text = text

    def __bool__(self) -> bool:
        return self.differs

    def __repr__(self) -> str:
        return self._text.rstrip("\n")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _cell(value: object) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    text = text if text.isprintable() else repr(text)
    # Ids and the names of states often differ only at the end.
    half = _SHOWN_CHARACTERS // 2
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[: half - 1]}…{text[-half:]}"
