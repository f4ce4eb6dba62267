"""scripts/install-packages, against stand-ins for apt and dpkg."""

import shutil

import pytest

from harness import processes
from harness.callscope import ROOT


@pytest.fixture
def install(tmp_path):
    """Asks for one purpose's packages on a system that has only the given commands."""
    def run(purpose="demo", **commands):
        for tool in ("dirname", "env", "grep", "sed", "tr", "xargs", "echo"):
            (tmp_path / tool).symlink_to(shutil.which(tool))
        for name, body in commands.items():
            script = tmp_path / name.replace("_", "-")
            script.write_text(f"#!/bin/sh\n{body}\n")
            script.chmod(0o755)
        return processes.run([ROOT / "scripts/install-packages", purpose], env={"PATH": tmp_path})
    return run


def test_leaves_apt_alone_when_nothing_is_missing(install):
    result = install(dpkg_query="echo installed python3; echo installed python3-dbg",
                     apt_get="echo apt-get $*", id="echo 0")
    assert result == processes.Result(0, "", "")


@pytest.mark.parametrize("user, prefix", [(0, "apt-get"), (1000, "sudo")])
def test_installs_what_is_missing_as_root(install, user, prefix):
    result = install(dpkg_query="echo installed python3-dbg; echo config-files python3",
                     apt_get="echo apt-get $*", sudo="echo sudo $*", id=f"echo {user}")
    words = result.stdout.splitlines()[-1].split()
    assert (result.status, words[0], words[-1]) == (0, prefix, "python3")
    assert "install" in words


def test_names_the_packages_on_other_systems(install):
    result = install()
    assert result.status == 0
    assert result.stderr.endswith("Debian packages: python3 python3-dbg\n")


@pytest.mark.parametrize("commands, wanted", [({}, ["npm"]), ({"npm": "true"}, [])])
def test_wants_npm_only_if_none_is_on_the_path(install, commands, wanted):
    words = install("build", **commands).stderr.split()
    assert "cmake" in words
    assert [word for word in words if word.startswith("npm")] == wanted
