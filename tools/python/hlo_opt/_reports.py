"""Reports, as rows for pandas, as text, and as a notebook shows them."""

import html
import json
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]

_MAX_SHOWN_ROWS = 50


class Table:
    """`pandas.DataFrame(table.rows)` makes a data frame of it, and `print` the command's text."""

    def __init__(self, rows: list[Row], text: str, caption: str = "") -> None:
        self.rows = rows
        self._text = text
        self._caption = caption
        self._shown_columns = list(rows[0]) if rows else []

    @staticmethod
    def of_json_lines(text: str) -> "Table":
        table = Table([json.loads(line) for line in text.splitlines()], text)
        table._shown_columns = ["name", "opcode", "shape", "total_flops", "scope", "source"]
        return table

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def _repr_html_(self) -> str:
        lines = [f"<caption>{html.escape(self._caption)}</caption>"]
        lines.append(_html_row("th", self._shown_columns))
        for row in self.rows[:_MAX_SHOWN_ROWS]:
            lines.append(_html_row("td", (row[column] for column in self._shown_columns)))
        if len(self.rows) > _MAX_SHOWN_ROWS:
            lines.append(_html_row("td", [f"and {len(self.rows) - _MAX_SHOWN_ROWS:,} more"]))
        # The class keeps Jupyter from reading `$` as mathematics.
        return "\n".join(['<table class="tex2jax_ignore mathjax_ignore">', *lines, "</table>"])


def _html_row(tag: str, cells: Iterable[object]) -> str:
    texts = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"


def _flat(row: Row) -> Row:
    """With `backward_flops` for `["backward"]["flops"]`."""
    nested = {key: value for key, value in row.items() if isinstance(value, dict)}
    flat = {key: value for key, value in row.items() if key not in nested}
    return flat | {f"{key}_{part}": nested[key][part] for key in nested for part in nested[key]}


class Stats(Table):
    """The totals of a module, and a row for each opcode. `data` is all of the command's JSON."""

    def __init__(self, text: str, json_text: str) -> None:
        self.data: Row = json.loads(json_text)["after"]
        self.computations: int = self.data["computations"]
        self.instructions: int = self.data["instructions"]
        self.flops: int = self.data["flops"]
        self.bytes: int = self.data["bytes"]
        self.opcodes: dict[str, int] = self.data["opcodes"]
        rows = [{"opcode": opcode, "count": count} for opcode, count in self.opcodes.items()]
        super().__init__(rows, text, f"{self.instructions:,} instructions, {self.flops:,} FLOPs")


class CostReport(Table):
    """A row for each group, the costliest first. `data` is all of the command's JSON."""

    def __init__(self, text: str, json_text: str) -> None:
        self.data: Row = json.loads(json_text)
        self.flops: int = self.data["total"]["flops"]
        self.bytes: int = self.data["total"]["bytes"]
        self.not_counted: dict[str, int] = self.data["not_counted"]
        caption = f"{self.flops:,} FLOPs, {self.bytes:,} bytes ({self.data['view']})"
        if self.not_counted:
            caption += f"; not counted: {', '.join(self.not_counted)}"
        rows = [_flat({"key": row["key"]} | row) for row in self.data["rows"]]
        super().__init__(rows, text, caption)
        self._shown_columns = ["key", "flops", "bytes", "collective_bytes", "source"]


class MemoryReport(Table):
    """A row for each tensor that is live at the peak. `data` is all of the command's JSON."""

    def __init__(self, text: str, json_text: str) -> None:
        self.data: Row = json.loads(json_text)
        self.peak_bytes: int = self.data["peak_bytes"]
        self.argument_bytes: int = self.data["argument_bytes"]
        self.constant_bytes: int = self.data["constant_bytes"]
        self.temporary_bytes: int = self.data["temporary_bytes"]
        self.is_estimate: bool = self.data["estimate"]
        kind = "estimated peak" if self.is_estimate else "peak"
        caption = f"{kind}: {self.peak_bytes:,} bytes ({self.data['view']})"
        super().__init__(self.data["tensors"], text, caption)
        self._shown_columns = ["name", "shape", "bytes", "kind", "scope", "source"]


class Diff(Table):
    """A row for each change, so it is false if the programs are the same.

    `change` is "added", "removed", "changed", or "unknown" for a constant that is left out.
    """

    def __init__(self, text: str, changes: list[tuple[str, str, str, str]]) -> None:
        columns = ("change", "computation", "before", "after")
        rows = [dict(zip(columns, change)) for change in changes]
        super().__init__(rows, text, f"changes: {len(rows):,}")


@dataclass(frozen=True)
class Picture:
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True)
class Graph:
    """Text for Graphviz. A notebook draws it if the program `dot` is installed."""

    dot: str

    def __repr__(self) -> str:
        return self.dot

    def _repr_svg_(self) -> str | None:
        if shutil.which("dot") is None:
            return None
        return subprocess.check_output(["dot", "-Tsvg"], input=self.dot, encoding="utf-8")
