"""Markdown tables that appear row by row, since a row can take minutes."""

from collections.abc import Sequence


class Table:
    def __init__(self, title: str, headings: Sequence[str]) -> None:
        self._widths = [max(len(headings[0]), 14), *(max(len(text), 6) for text in headings[1:])]
        print(f"\n### {title}\n")
        self.add(headings)
        self.add(["-" * self._widths[0], *("-" * (width - 1) + ":" for width in self._widths[1:])])

    def add(self, cells: Sequence[str]) -> None:
        """The first cell is a name and the rest are numbers."""
        padded = [cells[0].ljust(self._widths[0]), *map(str.rjust, cells[1:], self._widths[1:])]
        print("|", " | ".join(padded), "|", flush=True)
