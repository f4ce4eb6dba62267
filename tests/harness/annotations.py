"""Expected counts that stand beside the instructions of an assembly program.

    jnz 1b      // Ir=10 taken=9
    call leaf   // Ir=3 calls=3

A line without such a comment must never run.
"""

import re

from harness.compiler import PROGRAMS
from harness.graph import totals

# For programs that start at their own _start, so that every instruction is known.
FREESTANDING = ("-nostdlib", "-static")


def annotated(source, key):
    lines = enumerate((PROGRAMS / source).read_text().splitlines(), start=1)
    return totals((number, int(match[1])) for number, line in lines
                  if (match := re.search(rf"//.*\b{key}=(\d+)", line)))


def check_annotations(recording, source):
    def by_line(counts):
        return totals((place.line, count) for (place, _), count in counts.items()
                      if place.file.endswith(source))

    executed = annotated(source, "Ir")
    assert executed
    assert recording.line_costs(source) == executed
    assert by_line(recording.file.calls) == annotated(source, "calls")
    assert by_line(recording.file.taken) == annotated(source, "taken")
    taken = totals((place, count) for (place, _), count in recording.file.taken.items())
    for place, not_taken in recording.file.not_taken.items():
        if not_taken:
            assert taken.get(place, 0) + not_taken == recording.file.costs[place], place
