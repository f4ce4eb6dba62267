"""Runs CPython's regression tests natively and under `callscope count`, and compares each test."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
CALLSCOPE = Path(os.environ.get("CALLSCOPE", ROOT / "build" / "callscope")).resolve()
LOGS = ROOT / "build" / "cpython"
MODULES = ["test_threading", "test_signal", "test_subprocess", "test_os", "test_mmap",
           "test_ctypes"]
MODULE_TIMEOUT_SECONDS = 1800


def outcome(case: ElementTree.Element) -> str:
    return next((tag for tag in ("skipped", "failure", "error") if case.find(tag) is not None),
                "passed")


def run_module(module: str, counted: bool) -> dict[str, str]:
    """The outcome of each test by its name, and the exit status."""
    log = LOGS / f"{module}.{'counted' if counted else 'native'}.log"
    with tempfile.TemporaryDirectory() as folder, log.open("w") as output:
        results = Path(folder, "results.xml")
        recorder = [str(CALLSCOPE), "count", "-o", str(LOGS / f"{module}.prof"), "--"]
        status = subprocess.call(
            [*(recorder if counted else []), sys.executable, "-m", "test", "--verbose",
             f"--timeout={MODULE_TIMEOUT_SECONDS}", f"--junit-xml={results}", module],
            cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        cases = ElementTree.parse(results).findall(".//testcase") if results.exists() else []
    return {case.get("name", ""): outcome(case) for case in cases} | {"exit status": str(status)}


def compare(module: str) -> bool:
    native, counted = run_module(module, counted=False), run_module(module, counted=True)
    passed = list(native.values()).count("passed")
    different = sorted(name for name in native | counted if native.get(name) != counted.get(name))
    print(f"{module}: {passed} of {len(native) - 1} pass natively, {len(different)} differences")
    for name in different:
        print(f"  {name}: {native.get(name, 'not run')} natively, "
              f"{counted.get(name, 'not run')} under count")
    sys.stdout.flush()
    return passed > 0 and not different


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", default=MODULES)
    modules = parser.parse_args().modules
    LOGS.mkdir(parents=True, exist_ok=True)
    if failed := [module for module in modules if not compare(module)]:
        sys.exit(f"See the logs of {', '.join(failed)} in {LOGS}")


main()
