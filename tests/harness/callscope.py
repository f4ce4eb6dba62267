"""Runs the built callscope as a user would."""

import os
from pathlib import Path

from harness import processes

ROOT = Path(__file__).resolve().parents[2]
EXECUTABLE = Path(os.environ.get("CALLSCOPE", ROOT / "build" / "callscope")).resolve()


class Callscope:
    """Runs in `directory`, with a fixed environment and a cache that is not the user's."""

    def __init__(self, directory, cache):
        self.directory = directory
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(directory),
            "LC_ALL": "C",
            "XDG_CACHE_HOME": str(cache),
        }

    def options(self, env=None, **options):
        """Options for `processes`, also to run other commands alike. `env` adds variables."""
        return {"cwd": self.directory, "env": self.environment | (env or {})} | options

    def run(self, *arguments, **options):
        return processes.run([EXECUTABLE, *arguments], **self.options(**options))

    def output(self, *arguments, **options):
        """The standard output of a command that must succeed."""
        return processes.output_of([EXECUTABLE, *arguments], **self.options(**options))

    def started(self, *arguments, **options):
        return processes.started([EXECUTABLE, *arguments], **self.options(**options))
