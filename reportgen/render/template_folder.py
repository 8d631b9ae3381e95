"""A user's own templates. They can arrive by mail, so they reach nothing outside their folder."""

from __future__ import annotations

import mimetypes
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from reportgen.errors import RequestError
from reportgen.render.allowance import template_fault
from reportgen.render.embedding import data_url
from reportgen.render.html import PAGE, builtin_loader, environment

_FILE_MARK = "template "  # tells a template's frames from Python's in a traceback
_LONGEST_CAUSE = 300


def _read_inside(folder: Path, name: str) -> bytes | None:
    """None if there is no such file. Neither ".." nor a symbolic link leads out of the folder."""
    # Checked by its spelling first: on Windows, merely resolving //host/name calls that host.
    if Path(name).anchor or not (path := (folder / name).resolve()).is_relative_to(folder):
        raise PermissionError(f'"{name}" is not in the folder, or is a link to a file outside it')
    return path.read_bytes() if path.is_file() else None


def sandbox(folder: Path) -> jinja2.Environment:
    """Templates in `folder` replace built-in ones, which stay within reach as "builtin/NAME"."""
    folder = folder.resolve()

    def source(name: str) -> tuple[str, str, None] | None:
        name = name.lstrip("/")
        content = _read_inside(folder, name)
        return None if content is None else (content.decode("utf-8-sig"), _FILE_MARK + name, None)

    def asset(file: str) -> str:
        content = _read_inside(folder, file)
        if content is None:
            raise FileNotFoundError(f'"{file}" is not in the folder')
        return data_url(content, mimetypes.guess_type(file)[0] or "application/octet-stream")

    builtin = builtin_loader()
    loaders = [jinja2.FunctionLoader(source), builtin, jinja2.PrefixLoader({"builtin": builtin})]
    made = environment(SandboxedEnvironment, jinja2.ChoiceLoader(loaders))
    made.globals["asset"] = asset
    return made


def fill_from(folder: Path, context: Mapping[str, Any], most_letters: int) -> str:
    if not folder.is_dir():
        raise RequestError(
            "no_template_folder",
            f"--template: there is no folder {folder}. Check its path.",
            option="template",
            file=str(folder),
        )
    pieces, letters = [], 0
    try:
        for piece in sandbox(folder).get_template(PAGE).generate(context):
            letters += len(piece)
            if letters > most_letters:
                raise OverflowError(f"the page grows past {most_letters:,} letters")
            pieces.append(piece)
    except Exception as error:
        raise template_fault(folder, _cause(error)) from None
    return "".join(pieces).encode(errors="replace").decode()


def _cause(error: Exception) -> str:
    """One short line of printable text, after the file and line if they are known."""
    text = f"there is no file {error}" if type(error) is jinja2.TemplateNotFound else str(error)
    frames = traceback.extract_tb(error.__traceback__)
    places = [
        f"{frame.filename.removeprefix(_FILE_MARK)}, line {frame.lineno}: "
        for frame in frames
        if frame.filename.startswith(_FILE_MARK)
    ]
    cause = "".join([*places[-1:], text or type(error).__name__])[:_LONGEST_CAUSE]
    return "".join(c if c.isprintable() else " " for c in cause).rstrip(". ")
