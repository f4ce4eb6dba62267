import pytest

from harness import processes
from harness.callgrind_file import CallgrindFile
from harness.callscope import EXECUTABLE
from harness.graph import Graph


class StandIn:
    """Runs the programs of the folder that users put first on PATH."""

    folder = EXECUTABLE.parent / "valgrind-bin"

    def __init__(self, callscope):
        self.directory = callscope.directory
        self.options = callscope.options(env={"PATH": f"{self.folder}:/usr/bin:/bin"})

    def run(self, *command, **options):
        return processes.run(command, **self.options | options)

    def output(self, *command, **options):
        return processes.output_of(command, **self.options | options)

    def callgrind(self, *arguments):
        """Gives the Graph of the last dump, which is the file `out`."""
        self.output("valgrind", "--tool=callgrind", "--callgrind-out-file=out", *arguments)
        return self.graph("out")

    def text(self, name):
        return (self.directory / name).read_text()

    def graph(self, name, event=None):
        return Graph(CallgrindFile(self.text(name), event))

    def ticks(self, pattern):
        """The calls of tick() in each file whose name matches."""
        return {path.name: self.graph(path).self_costs.get("tick", 0)
                for path in self.directory.glob(pattern)}


@pytest.fixture
def stand_in(callscope):
    return StandIn(callscope)


@pytest.fixture
def requests(build):
    return build("regions/requests.c")
