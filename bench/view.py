"""Time from `view` to its first screen beside KCachegrind, and how fast the page answers."""

import argparse
import json
import os
import shlex
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.desktop import HEIGHT, WIDTH, Desktop, desktop
from bench.measure import CALLSCOPE, ROOT, Command, quoted, timed
from bench.report_inputs import FOLDER, MEGABYTE, converted, counted
from bench.table import Table
from bench.workloads import cc1plus

HOME = FOLDER / "home"
CHROMIUM = ["chromium", f"--user-data-dir={HOME}/chromium", f"--window-size={WIDTH},{HEIGHT}",
            "--window-position=0,0", "--no-first-run", "--hide-crash-restore-bubble",
            "--password-store=basic", "--disable-gpu", "--disable-quic", "--disable-sync",
            "--disable-background-networking", "--disable-component-update",
            *(["--no-sandbox", "--test-type"] if os.geteuid() == 0 else [])]
THEIRS = "KCachegrind"


def load_times(screen: Desktop, profile: Path, page: Path) -> Iterator[tuple[str, float]]:
    """Each picture differs from the one before it, as the desktop needs."""
    def drawn(command: Command) -> float:
        with screen.drawn(command) as seconds:
            return seconds

    (HOME / ".config" / "kcachegrindrc").write_text("[TipOfDay]\nRunOnStart=false\n")
    empty = HOME / "empty.html"
    empty.write_text('<body style="background: gray">')
    write: Command = [CALLSCOPE, "view", profile, "-o", page]
    # What `view` does without -o, but the browser stays ours to end.
    write_and_open = ["sh", "-c", f"{quoted(write)} && exec {shlex.join([*CHROMIUM, str(page)])}"]

    yield THEIRS, drawn(["kcachegrind", "--qwindowgeometry", f"{WIDTH}x{HEIGHT}+0+0",
                         profile.with_suffix(".callgrind")])
    with screen.drawn(write_and_open) as cold:
        yield "view, and starting Chromium", cold
        yield "Running Chromium, an empty page", drawn([*CHROMIUM, empty])
        yield "view, with Chromium running", drawn(write_and_open)
        drawn([*CHROMIUM, empty])
        yield "Running Chromium, the page alone", drawn([*CHROMIUM, page])
        yield "Writing the page alone", timed(write).seconds


def page_seconds(page: Path, repeats: int) -> dict[str, float]:
    script = str(ROOT / "viewer/bench.js")
    command = ["env", f"PATH={os.environ['PATH']}", "node", script, str(page)]
    runs = [json.loads(timed(command).output) for _ in range(repeats)]
    return {name: min(run[name] for run in runs) for name in runs[0]}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--profile", type=Path, help="a profile of cc1plus that exists already")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")


def run(options: argparse.Namespace) -> None:
    (HOME / ".config").mkdir(parents=True, exist_ok=True)
    profile = options.profile or counted("cc1plus", cc1plus(FOLDER, 1))
    page = FOLDER / "cc1plus.html"
    converted(profile, "callgrind")
    times = defaultdict(list)
    for _ in range(options.repeats):
        with desktop(HOME) as screen:
            for name, seconds in load_times(screen, profile, page):
                times[name].append(seconds)

    megabytes = page.stat().st_size / MEGABYTE
    table = Table(f"cc1plus from the command to the first screen, in a page of {megabytes:.1f} MB",
                  [f"{'Command':32}", "Best s", "Median s", "Of KCachegrind's best"])
    for name, taken in times.items():
        figures = [min(taken), statistics.median(taken), min(taken) / min(times[THEIRS])]
        table.add([name, *(f"{figure:.2f}" for figure in figures)])
    table = Table("From an action to its frame, the first time", ["Action", "ms"])
    for name, seconds in page_seconds(page, options.repeats).items():
        table.add([name, f"{seconds * 1000:.0f}"])
