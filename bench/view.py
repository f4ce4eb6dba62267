"""Time from `view` to its first screen beside KCachegrind, and how fast the page answers."""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.measure import CALLSCOPE, ENVIRONMENT, ROOT, BenchError, fastest, timed
from bench.report_inputs import FOLDER, MEGABYTE, converted, counted
from bench.table import Table
from bench.workloads import cc1plus


@contextmanager
def running(command: list[str], environment: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, env=environment, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def kcachegrind_seconds(profile: Path) -> float:
    """Until its window has the file's name, which it gets after loading and before drawing."""
    screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0",
              "1600x1000x24"]
    own_bus = ["dbus-daemon", "--session", "--nofork", "--print-address"]
    with running(screen, ENVIRONMENT) as server, running(own_bus, ENVIRONMENT) as bus:
        assert server.stdout and bus.stdout
        environment = ENVIRONMENT | {
            "DISPLAY": f":{server.stdout.readline().strip()}", "HOME": str(FOLDER),
            "DBUS_SESSION_BUS_ADDRESS": bus.stdout.readline().strip()}
        search = ["xdotool", "search", "--name", profile.name]
        start = time.perf_counter()
        with running(["kcachegrind", str(profile)], environment) as viewer:
            while subprocess.run(search, env=environment, capture_output=True).returncode != 0:
                if viewer.poll() is not None or time.perf_counter() > start + 120:
                    raise BenchError(f"KCachegrind did not load {profile}")
                time.sleep(0.03)
            return time.perf_counter() - start


def page_seconds(page: Path, repeats: int) -> dict[str, float]:
    script = str(ROOT / "viewer/bench.js")
    command = ["env", f"PATH={os.environ['PATH']}", "node", script, str(page)]
    runs = [json.loads(timed(command).output) for _ in range(repeats)]
    return {name: min(run[name] for run in runs) for name in runs[0]}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--profile", type=Path, help="a profile of cc1plus that exists already")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")


def run(options: argparse.Namespace) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    profile = options.profile or counted("cc1plus", cc1plus(FOLDER, 1))
    page = FOLDER / "cc1plus.html"
    (command,) = fastest([[CALLSCOPE, "view", profile, "-o", page]], options.repeats)
    seconds = page_seconds(page, options.repeats)
    start, load = seconds.pop("start"), seconds.pop("load")
    callgrind = converted(profile, "callgrind")
    theirs = min(kcachegrind_seconds(callgrind) for _ in range(options.repeats))

    megabytes = page.stat().st_size / MEGABYTE
    table = Table(f"cc1plus to the first screen, in a page of {megabytes:.1f} MB",
                  [f"{'Step':32}", "s", "Of KCachegrind's"])
    for name, taken in [("KCachegrind loads", theirs), ("view writes the page", command.seconds),
                        ("Chromium draws it", load), ("Both", command.seconds + load),
                        ("Both, and starting Chromium", command.seconds + load + start)]:
        table.add([name, f"{taken:.2f}", f"{taken / theirs:.2f}"])
    table = Table("From an action to its frame, the first time", ["Action", "ms"])
    for name, taken in seconds.items():
        table.add([name, f"{taken * 1000:.0f}"])
