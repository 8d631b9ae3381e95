"""A file on the desktop that starts the app."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path

import platformdirs

from reportgen.errors import SetupError

_MARK = "Starts the reportgen app"


def shortcut_for(system: str, python: str, icon: Path) -> tuple[str, str]:
    """Its name and its text."""
    if system == "win32":
        program = python.replace("%", "%%")
        start = f'start "reportgen" /min "{program}" -P -m reportgen app'
        return "reportgen.cmd", f"@echo off\r\nrem {_MARK}\r\nchcp 65001 >nul\r\n{start}\r\n"
    if system == "darwin":
        start = f"exec {shlex.quote(python)} -P -m reportgen app"
        return "reportgen.command", f"#!/bin/sh\n# {_MARK}\n{start}\n"
    # A desktop entry is unescaped twice: as a string, and then as a command.
    program = re.sub(r'["`$\\]', r"\\\g<0>", python).replace("\\", "\\\\").replace("%", "%%")
    return "reportgen.desktop", (
        f"[Desktop Entry]\nType=Application\nName=reportgen\nComment={_MARK}\n"
        f'Exec="{program}" -P -m reportgen app\nIcon={icon}\nTerminal=false\n'
    )


def make_shortcut(icon: Path) -> Path:
    name, text = shortcut_for(sys.platform, sys.executable, icon)
    path = platformdirs.user_desktop_path() / name
    try:
        if path.exists() and _MARK.encode() not in path.read_bytes():
            raise SetupError("name_taken", f"The desktop already has another file called {name}.")
        path.write_bytes(text.encode())
        path.chmod(0o700)
    except OSError as error:
        text = f"No shortcut could be put in {path.parent}: {error.strerror}."
        raise SetupError("cannot_write", text) from None
    return path
