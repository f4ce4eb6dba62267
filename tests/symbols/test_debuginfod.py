"""Downloads from the system's debuginfod server, on loopback."""

import contextlib
import os
import pty
import socket
import time

import pytest

from harness import processes
from harness.symbols import CHAIN, build_id, nameless


@contextlib.contextmanager
def reserved_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder, holder.getsockname()[1]


def asking(port, **variables):
    return {"DEBUGINFOD_URLS": f"http://127.0.0.1:{port}"} | variables


@contextlib.contextmanager
def serving(shop, build, folder, program):
    """Gives the port once the server has the program's debug file."""
    with reserved_port() as (_, port):
        pass
    preload = {"LD_PRELOAD": str(build("symbols/bind_to_loopback.c", "-shared", "-fPIC"))}
    command = ["debuginfod", "-F", "-d", ":memory:", "-p", port, folder]
    with processes.started(command, **shop.callscope.options(env=preload)):
        deadline = time.monotonic() + processes.TIMEOUT_SECONDS
        request = f"GET /buildid/{build_id(program)}/debuginfo HTTP/1.0\r\n\r\n".encode()
        while True:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as to:
                to.sendall(request)
                if b" 200 " in to.recv(16):
                    break
            assert time.monotonic() < deadline, "debuginfod never offered the file"
            time.sleep(0.05)
        yield port


@pytest.fixture
def stripped(shop):
    program = shop.chain()
    return program, shop.split(program, "served/program.debug")[0]


def test_download_is_cached(shop, build, stripped):
    program, addresses = stripped
    with serving(shop, build, "served", program) as port:
        environment = asking(port, DEBUGINFOD_CACHE_PATH=str(shop.directory / "cache"))
        shop.check_chains(program, addresses, env=environment)
        unknown = shop.chain("-O1", name="unknown")
        outer = shop.split(unknown)[0]["outer"]
        assert shop.frames(unknown, outer, env=environment) == nameless(unknown, outer)
    shop.check_chains(program, addresses, env=environment)


def test_dwz_file_is_downloaded_too(shop, build):
    program = shop.chain()
    shop.run("dwz", "--multifile", "common.debug", "-M", "/gone", program, shop.chain(name="twin"))
    common = shop.move(shop.directory / "common.debug", "served")
    with serving(shop, build, "served", common) as port:
        shop.check_chains(
            program, env=asking(port, DEBUGINFOD_CACHE_PATH=str(shop.directory / "cache")))


def test_progress_bar_on_a_terminal(shop, build, stripped):
    program, addresses = stripped
    screen, terminal = pty.openpty()
    with serving(shop, build, "served", program) as port:
        environment = asking(port, DEBUGINFOD_CACHE_PATH=str(shop.directory / "cache"))
        assert shop.frames(program, addresses["probe"], env=environment, stderr=terminal) == CHAIN
    os.write(terminal, b"end")
    drawn = b""
    while not drawn.endswith(b"end"):
        drawn += os.read(screen, 4096)
    assert b"\rDownloading debug data for program [" in drawn
    assert drawn.endswith(b"\r\x1b[Kend")


@pytest.mark.parametrize("listens, cause", [(True, "timed out"), (False, "Connection refused")])
def test_server_that_is_silent_or_down(shop, stripped, listens, cause):
    program, addresses = stripped
    with reserved_port() as (holder, port):
        if listens:
            holder.listen()
        frames, warnings = shop.ask(program, addresses["probe"], env=asking(
            port, DEBUGINFOD_TIMEOUT="1", DEBUGINFOD_CACHE_PATH=str(shop.directory / "cache")))
    assert frames == nameless(program, addresses["outer"])
    assert f"{program}: debuginfod: http://127.0.0.1:{port}: {cause}" in warnings
