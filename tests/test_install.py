"""Installing must not fail where PlutoPrint has no wheel."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

SETTINGS = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))


def darwin(release):
    return f"Darwin Kernel Version {release}: Mon Jan 22 20:21:22 PST 2024; root:xnu"


@pytest.mark.parametrize(
    ("system", "machine", "version", "python", "wanted"),
    [
        ("win32", "AMD64", "10.0.22631", "3.12", 1),
        ("win32", "AMD64", "10.0.22631", "3.16", 0),
        ("win32", "ARM64", "10.0.22631", "3.12", 0),
        ("darwin", "arm64", darwin("23.0.0"), "3.11", 1),
        ("darwin", "arm64", darwin("25.1.0"), "3.14", 1),
        ("darwin", "arm64", darwin("25.1.0"), "3.15", 0),
        ("darwin", "arm64", darwin("22.6.0"), "3.12", 0),
        ("darwin", "x86_64", darwin("24.0.0"), "3.12", 0),
        ("linux", "x86_64", "#1 SMP Debian 6.1.76-1", "3.13", 1),
        ("linux", "aarch64", "#1 SMP Debian 6.1.76-1", "3.13", 0),
    ],
)
def test_plutoprint_is_asked_for_only_where_it_has_a_wheel(
    system, machine, version, python, wanted
):
    computer = {
        "sys_platform": system,
        "platform_machine": machine,
        "platform_version": version,
        "python_version": python,
    }
    needs = map(Requirement, SETTINGS["project"]["dependencies"])
    assert sum(n.marker.evaluate(computer) for n in needs if n.name == "plutoprint") == wanted
