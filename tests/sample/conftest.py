from pathlib import Path

import pytest

from harness import processes
from harness.callscope import EXECUTABLE, Callscope
from harness.samples import TIMER_NOTICE, Samples

PERF_EVENT_OPEN = 298


def pytest_collection_modifyitems(items):
    """Samples are a matter of chance, and a starved sampler misses a short program altogether."""
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.flaky(reruns=2))


@pytest.fixture
def workloads(build):
    return build("sample/workloads.c")


@pytest.fixture(scope="session")
def has_perf_events(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    return TIMER_NOTICE not in Callscope(folder, folder).run("sample", "true").stderr


@pytest.fixture
def perf_events(has_perf_events):
    if not has_perf_events:
        pytest.skip("perf events are forbidden")


@pytest.fixture
def without_perf(build):
    return [build("unwind/forbid.c"), PERF_EVENT_OPEN]


def recorder(callscope, prefix):
    def record(*arguments):
        """At 1 kHz, so that a sample is a millisecond, unless the arguments say otherwise."""
        result = processes.run([*prefix, EXECUTABLE, "sample", "-F", 1000, *arguments],
                               **callscope.options())
        assert result.status == 0, result.stderr
        assert result.stderr.count(TIMER_NOTICE) == bool(prefix)
        return Samples(callscope, result=result)
    record.prefix = prefix
    return record


@pytest.fixture
def sample(callscope, perf_events):
    """Records with perf events."""
    return recorder(callscope, [])


@pytest.fixture(params=["perf events", "timer"])
def sample_both_ways(request, callscope, without_perf):
    if request.param == "timer":
        return recorder(callscope, without_perf)
    return request.getfixturevalue("sample")
