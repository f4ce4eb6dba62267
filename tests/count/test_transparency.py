"""The program sees itself as it does natively. `count` compares what each of these prints."""

import resource
import signal

import pytest

LINKINGS = ["-pie", "-no-pie", "-static"]


@pytest.mark.parametrize("linking", LINKINGS)
def test_path_name_command_line_and_environment(build, count, tmp_path, linking):
    (tmp_path / "alias").symlink_to(build("self/identity.c", linking))
    profile = count("./alias", "second run", "", env={"EMPTY": "", "LD_LIBRARY_PATH": "/nowhere"})
    assert profile.calls("print_executable") == 6


@pytest.mark.parametrize("linking", LINKINGS)
def test_auxiliary_vector(build, count, linking):
    assert count(build("self/auxiliary_vector.c", linking)).calls("tick") == 1


def test_descriptors(build, count):
    profile = count(build("self/descriptors.c"),
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
    assert profile.calls("tick") == 20


def test_limits_heap_stack_and_inherited_signal_state(build, count):
    def inherit():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGSEGV])

    program = build("self/process_state.c")
    assert count(program).calls("print_lines") == 3
    assert count("env", program, preexec_fn=inherit).calls("print_lines") == 3


def test_backtraces(build, count):
    profile = count(build("self/backtraces.c"))
    assert profile.callers("print_backtrace") == {"inner": 1, "handler": 1}


def test_preloaded_library_reaches_only_the_program(build, count):
    library = build("self/preloaded.c", "-shared", "-fPIC")
    profile = count("env", f"LD_PRELOAD={library}", build("calls/fibonacci.c"))
    assert profile.result.stdout == "fibonacci\n75025\n"
    assert profile.calls("announce") == 1
