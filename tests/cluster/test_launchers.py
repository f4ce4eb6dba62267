"""Both recorders under Open MPI, and under the variables of other launchers."""

import json
import os

import pytest

from harness import processes
from harness.callscope import EXECUTABLE
from harness.rows import spread

# Open MPI listens on every address, so it gets a network of its own with nothing but loopback.
OWN_NETWORK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"',
               "sh"]
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-np", 4,
          "--mca", "pml", "ob1", "--mca", "mpi_yield_when_idle", 1, "--mca", "plm", "isolated",
          "--mca", "oob_tcp_if_include", "lo", "--mca", "btl_tcp_if_include", "lo"]
FILES = [f"callscope-rank{rank}.prof" for rank in range(4)]
SLURM_STEP = {"SLURM_PROCID": "5", "SLURM_STEP_NUM_TASKS": "8"}
MPIRUN_IN_SLURM = {"SLURM_PROCID": "1", "SLURM_STEP_NUM_TASKS": "2", "OMPI_COMM_WORLD_RANK": "9"}


@pytest.fixture
def job(callscope, build, tmp_path):
    """Records four ranks, and gives the report of their sum with its rows by function."""
    if processes.run(["unshare", "--map-root-user", "--net", "true"]).status != 0:
        pytest.skip("network namespaces are forbidden")

    def run(recorder, transport, rounds_per_step):
        program = build("mpi/uneven.c", compiler="mpicc.openmpi")
        command = [*OWN_NETWORK, *MPIRUN, "--mca", "btl", f"self,{transport}", EXECUTABLE,
                   *recorder, "--", program, rounds_per_step]
        assert processes.output_of(command, **callscope.options()) == "1000 steps\n"
        assert sorted(path.name for path in tmp_path.glob("*.prof*")) == FILES
        callscope.output("merge", *FILES, "-o", "all")
        report = json.loads(callscope.output("report", "all", "--json"))
        assert report["ranks"] == [0, 1, 2, 3]
        return {row["function"]: row for row in report["rows"] if row["object"] == str(program)}
    return run


@pytest.mark.parametrize("transport", ["vader", "tcp"], ids=["shared memory", "loopback"])
def test_merged_calls_equal_their_closed_form(job, transport):
    rows = job(["count"], transport, 50)
    assert {name: rows[name]["calls"] for name in ("main", "step", "checkpoint", "tick")} == {
        "main": 4, "step": 1000, "checkpoint": 1, "tick": 10_007}
    assert spread(rows["step"], "calls") == (100, 0, 250, 400, 3)
    assert spread(rows["checkpoint"], "calls") == (0, 0, 0.25, 1, 2)
    assert spread(rows["tick"], "self") == (1000, 0, 2501.75, 4000, 3)
    assert spread(rows["spin"], "inclusive") == (10_100, 0, 25_250, 40_400, 3)


@pytest.mark.flaky(reruns=2)
def test_samples_show_the_busiest_rank(job):
    row = job(["sample", "-F", 1000], "vader", 1_000_000)["spin"]
    least, least_rank, mean, most, most_rank = spread(row, "self")
    assert (least_rank, most_rank, 4 * mean) == (0, 3, row["self"]) and most > 2 * least > 0
    assert set(row["over_ranks"]) == {"self", "inclusive"}


@pytest.mark.parametrize("recorder", ["count", "sample"])
@pytest.mark.parametrize("variables, output, name, ranks", [
    ({"OMPI_COMM_WORLD_RANK": "3"}, "callscope.prof", "callscope-rank3.prof", [3]),
    ({"PMIX_RANK": "12"}, "a.b.prof", "a.b-rank12.prof", [12]),
    ({"PMI_RANK": "0"}, "run", "run-rank0", [0]),
    ({"PMI_ID": "4"}, "run", "run-rank4", [4]),
    ({"PMI_RANK": "2"}, "%r.prof", "2.prof", [2]),
    ({"PMI_RANK": "2"}, "%q{PMI_RANK}", "2", [2]),
    ({"PMI_RANK": "2"}, "100%%run", "100%run-rank2", [2]),
    (SLURM_STEP, "run", "run-rank5", [5]),
    (SLURM_STEP, "%q{SLURM_PROCID}", "5", [5]),
    (MPIRUN_IN_SLURM, "%q{SLURM_PROCID}", "1-rank9", [9]),
    ({"SLURM_PROCID": "0"}, "run", "run", None),
    ({"PMI_RANK": ""}, "run", "run", None)])
def test_each_rank_has_its_own_file(callscope, tmp_path, recorder, variables, output, name, ranks):
    callscope.output(recorder, "-o", output, "--", "true", env=variables)
    assert os.listdir(tmp_path) == [name]
    assert json.loads(callscope.output("report", name, "--json")).get("ranks") == ranks


def test_a_stream_gets_no_rank(callscope, tmp_path):
    (tmp_path / "link").symlink_to("/dev/stdout")
    result = callscope.run("count", "-o", "link", "true", env={"PMI_RANK": "2"})
    assert (result.status, result.stdout[8:17]) == (0, "callscope")
    assert os.listdir(tmp_path) == ["link"]
