"""What `merge` keeps of ranks, and how `report` shows it."""

import contextlib
import json
import os
import resource
from pathlib import Path

import pytest

from harness import processes
from harness.made_profile import MadeProfile
from harness.rows import pick, spread
from harness.stacks import wait_until


@pytest.fixture
def ranks(tmp_path):
    """Writes ranks to the files r0, r1 and so on. `solve` grows with the rank, `wait` shrinks,
    and only rank 1 runs `log`."""
    def write(count):
        for rank in range(count):
            stacks = [("main", 500), ("main;solve", 100 * (rank + 1), rank + 1),
                      ("main;wait", 10 * (count - rank))] + [("main;solve;log", 8, 2)] * (rank == 1)
            profile = MadeProfile(f"program {rank}", rank=rank).add_thread(stacks)
            profile.write(tmp_path / f"r{rank}")
        return [f"r{rank}" for rank in range(count)]
    return write


@pytest.fixture
def report(callscope):
    return lambda *arguments: json.loads(callscope.output("report", "--json", *arguments))


@pytest.fixture
def merge(callscope):
    def run(*arguments, into="callscope.prof"):
        callscope.output("merge", *arguments, "-o", into)
        return into
    return run


def by_function(report):
    return {row["function"]: row for row in report["rows"]}


def test_extremes_and_their_ranks(ranks, merge, report):
    whole = report(merge(*reversed(ranks(4))))
    assert whole["ranks"] == [0, 1, 2, 3] and whole["caveats"] == []
    assert whole["total_over_ranks"] == {
        "min": 640, "min_rank": 0, "mean": 777, "max": 910, "max_rank": 3}
    rows = by_function(whole)
    assert spread(rows["solve"], "self") == (100, 0, 250, 400, 3)
    assert spread(rows["solve"], "inclusive") == (100, 0, 252, 400, 3)
    assert spread(rows["solve"], "calls") == (1, 0, 2.5, 4, 3)
    assert spread(rows["wait"], "self") == (10, 3, 25, 40, 0)
    assert spread(rows["log"], "self") == (0, 0, 2, 8, 1)
    assert spread(rows["main"], "self") == (500, 0, 500, 500, 0)
    assert spread(by_function(report("--event", "Dr"))["log"], "self") == (0, 0, 0.25, 1, 1)


def test_text(callscope, ranks, merge):
    merge(*ranks(4))
    assert callscope.output("report", "--imbalance", "-n", 3).splitlines()[1:] == [
        "Total:   3,108 Ir (instructions) in 4 threads of 4 processes",
        "Ranks:   4 (0-3), with totals of min 640 (rank 0), mean 777, max 910 (rank 3)",
        "Also:    Dr (choose with --event)",
        "",
        "Min, mean and max are of the self cost in one rank.",
        " Self  Self%  Inclusive  Incl%  Calls  Min  Rank  Mean  Max  Rank  Max/mean  Function  "
        "Object",
        "1,000  32.2%      1,008  32.4%     10  100     0   250  400     3      1.60  solve     "
        "program",
        "  100   3.2%        100   3.2%      4   10     3    25   40     0      1.60  wait      "
        "program",
        "    8   0.3%          8   0.3%      2    0     0     2    8     1      4.00  log       "
        "program",
        "... and 1 more function with 2,000 self (64.4%). See more with -n N or --all."]
    assert callscope.output("report", "--inclusive").splitlines()[7].split()[5:12] == [
        "640", "0", "777", "910", "3", "1.17", "main"]
    assert "  calls by rank: min 1 (rank 0), mean 2.50, max 4 (rank 3)\n" in callscope.output(
        "report", "--callers", "solve")
    assert "Ranks:   3 (0-1, 3)," in callscope.output("report", merge("r0", "r1", "r3"))


@pytest.mark.parametrize("count", [5, 20], ids=["threads apart", "threads summed"])
def test_merging_in_stages_changes_nothing(ranks, merge, report, count):
    files = ranks(count)
    at_once = merge(*files, into="at_once")
    staged = merge(merge(merge(files[0], into="a"), merge(*files[1:3], into="b"), into="c"),
                   merge(*files[3:-1], into="d"), files[-1])
    for flags in ([], ["--event", "Dr"], ["--tree"], ["--by", "process"]):
        assert report(staged, *flags) == report(at_once, *flags)
    assert len(report(staged, "--by", "process")["rows"]) == (5 if count == 5 else 1)


def test_ranks_with_one_process_id_stay_apart(callscope, ranks, merge, report):
    files = ranks(17)
    assert pick(report(merge(*files[:2]), "--by", "process")["rows"], "command", "self") == [
        ("[rank 1] process 100", 868), ("[rank 0] process 100", 770)]
    assert len(report(merge(*files[:16]), "--by", "process")["rows"]) == 16
    assert "--keep-threads" in callscope.run("merge", *files, "-o", "summed").stderr
    apart = merge(*files, "--keep-threads")
    assert len(report(apart, "--by", "process")["rows"]) == 17
    assert report(apart) == report("summed")


def test_files_of_one_rank(ranks, merge, report):
    ranks(2)
    together = report(merge("r0", "r0", "r1"))
    assert (together["ranks"], together["caveats"]) == ([0, 1], [])
    assert spread(by_function(together)["main"], "self") == (500, 1, 750, 1000, 0)
    scattered = report(merge("r0", "r1", "r0"))
    assert scattered["ranks"] == [0, 0, 1] and "more than once" in scattered["caveats"][0]


def test_each_event_has_its_own_ranks(ranks, merge, report, tmp_path):
    for name, cost in ("rank-0", 3), ("out.rank_1.txt", 5), ("a-rank2", 10), ("pagerank3", 1):
        (tmp_path / name).write_text(f"main;solve {cost}\n")
    merge(*ranks(2), "rank-0", "out.rank_1.txt", "a-rank2")
    assert spread(by_function(report())["solve"], "self") == (100, 0, 150, 200, 1)
    assert spread(by_function(report("--event", "samples"))["solve"], "self") == (3, 0, 6, 10, 2)
    mixed = report(merge("rank-0", "a-rank2", "pagerank3"))
    assert mixed["total"] == 14 and "ranks" not in mixed
    assert mixed["caveats"] == [
        "Only some of the profiles are of ranks, so ranks are not compared."]


def test_conversions_and_filters(callscope, ranks, merge, report):
    files = ranks(2)
    assert "ranks" not in report(merge(*files), "--focus", "solve")
    callscope.output("convert", "--to", "callscope", "--event", "Dr", "-o", "reads")
    assert report("reads")["rows"] == report("--event", "Dr")["rows"]
    for name, to in zip(files, ["callscope", "pprof"]):
        callscope.output("convert", name, "--to", to, "--focus", "solve", "-o", name)
    assert spread(by_function(report(merge(*files)))["main"], "inclusive") == (100, 0, 154, 208, 1)


@pytest.mark.parametrize("arguments, status, message", [
    (["report", "r0", "--imbalance"], 1, "'r0': it compares no ranks"),
    (["report", "--imbalance", "--event", "Ir+Dr"], 1, "does not compare ranks in Ir+Dr"),
    (["report", "--imbalance", "--tree"], 2, "only with a list of functions"),
    (["report", "--imbalance", "--inlined"], 2, "to each rank with 'convert"),
    (["merge", "--files-from", "-", "-o", "out"], 1, "standard input, line 3: cannot"),
    (["merge", "--files-from", "/dev/null", "-o", "out"], 1, "'/dev/null' names no profile"),
    (["merge", "r0", "--sum-threads", "--keep-threads", "-o", "out"], 2, "does not go with")])
def test_refusals(callscope, ranks, merge, tmp_path, arguments, status, message):
    merge(*ranks(2))
    result = callscope.run(*arguments, input="r0\r\n\nmissing\n")
    assert result.status == status and message in result.stderr
    assert not (tmp_path / "out").exists()


def test_stored_sum_of_ranks_stays_readable(report):
    rows = by_function(report(Path(__file__).with_name("four-ranks.prof")))
    assert spread(rows["solve"], "inclusive") == (100, 0, 252, 400, 3)
    assert spread(rows["log"], "calls") == (0, 0, 0.5, 2, 1)


def open_once_read(fifo):
    """Unlike open(), it does not wait for ever."""
    descriptors = []

    def has_reader():
        with contextlib.suppress(OSError):
            descriptors.append(os.open(fifo, os.O_WRONLY | os.O_NONBLOCK))
        return descriptors
    wait_until(has_reader)
    return open(descriptors[0], "w")


def test_thousands_of_files_need_no_more_memory_or_descriptors(callscope, report, tmp_path):
    def text_of(rank):
        functions = "".join(f"fn=f{number}\n1 {rank + 1}\n" for number in range(200))
        return f"pid: {rank + 1}\ncmd: program {rank} {'x' * 2000}\nevents: Ir\n{functions}"

    # The merge waits at each FIFO, with all that came before behind it.
    paths = [tmp_path / f"rank{rank}" for rank in range(2000)]
    stops = [200, 1999]
    for rank, path in enumerate(paths):
        os.mkfifo(path) if rank in stops else path.write_text(text_of(rank))
    (tmp_path / "list").write_text("".join(f"{path.name}\n" for path in paths))
    peaks = []
    with callscope.started(
            "merge", "--files-from", "list", "-o", "all",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))) as merger:
        for rank in stops:
            with open_once_read(paths[rank]) as fifo:
                peaks.append(processes.kilobytes(merger, "VmHWM"))
                fifo.write(text_of(rank))
        assert processes.finish(merger).status == 0
    assert peaks[1] - peaks[0] < 1000
    assert spread(by_function(report("all"))["f7"], "self") == (1, 0, 1000.5, 2000, 1999)
