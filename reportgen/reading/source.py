"""Opening a data file. Its first bytes, not its suffix, say what it is."""

from __future__ import annotations

import hashlib
import mmap
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen import limits
from reportgen.data.dataset import Dataset, Source
from reportgen.errors import DataError, RequestError
from reportgen.names import Names, tidy
from reportgen.reading.formats.frames import read_frame
from reportgen.reading.formats.sav import SAV, read_sav, sav_names
from reportgen.reading.formats.sheet import Content, Sheet, head_rows
from reportgen.reading.formats.workbooks import COMPOUND, ZIP, open_workbook
from reportgen.reading.table.extract import read_table
from reportgen.reading.table.locate import Place, holds_names, locate
from reportgen.request.spec import Spec
from reportgen.request.wanted import Wanted
from reportgen.words import nearest, quoted

_BINARY_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods", ".sav", ".zsav")
_DOCUMENT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<(?:!doctype|html|table|meta|\?xml)|%pdf)", re.I)
_WORTH_MAPPING = 8 * limits.MEGABYTE


def read(data: Any, wanted: Wanted, spec: Spec, fitted: Source | None = None) -> Dataset:
    """The `wanted` columns of a path or a DataFrame, read by `spec`'s reading options.

    For rows to predict, `fitted` is where the model's own rows came from.
    """
    if isinstance(data, Path):
        dataset = _read_file(data, wanted, spec, fitted)
    else:
        dataset = read_frame(data, wanted, spec)
    return dataset.discreet() if spec.no_data else dataset


def _read_file(data: Path, wanted: Wanted, spec: Spec, fitted: Source | None) -> Dataset:
    content, source = content_of(data), Source(tidy(data.name))
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.sha256, content)
        if content[:4] in SAV:
            dataset = read_sav(bytes(content), wanted, spec, source)
        else:
            sheets = sheets_of(content, source.name, wanted, spec)
            if fitted:
                used = fitted.sheet if digest.result().hexdigest() == fitted.sha256 else None
                place = _place_to_predict(sheets, wanted, spec.sheet, used, source.name)
            else:
                sheets = pick_sheets(sheets, spec.sheet, source.name)
                place = locate(sheets, wanted, spec.header_row, source.name)
            dataset = read_table(place, wanted, spec, source)
    return replace(dataset, source=dataset.source._replace(sha256=digest.result().hexdigest()))


def _place_to_predict(
    sheets: Sequence[Sheet], wanted: Wanted, typed: str | None, fitted: str | None, file: str
) -> Place:
    """The `fitted` sheet is passed over. In another file, the `typed` sheet settles a tie."""
    fix = "Save the rows to predict in a file of their own, and give that to --predict."
    if fitted and (others := [sheet for sheet in sheets if sheet.name != fitted and sheet.head]):
        return locate(others, wanted, None, f'{file}, apart from the fitted sheet "{fitted}",', fix)
    try:
        return locate(sheets, wanted, None, file, fix)
    except DataError:
        with suppress(RequestError):
            return locate(pick_sheets(sheets, typed, file), wanted, None, file, fix)
        raise


def column_names(path: Path, options: dict[str, Any]) -> list[str]:
    """The names in the file's likeliest table, in order, for when no name is known yet."""
    spec, content, file = Spec(**options), content_of(path), tidy(path.name)
    if content[:4] in SAV:
        return sav_names(bytes(content), file, spec.encoding)
    sheets = pick_sheets(sheets_of(content, file, Wanted(), spec), spec.sheet, file)
    return [name for name in locate(sheets, Wanted(), spec.header_row, file).names.names if name]


def content_of(path: Path) -> Content:
    try:
        if not path.exists():
            beside = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
            hint = nearest(path.name, beside) or " Check its name and folder."
            raise DataError("no_such_file", f"There is no file {path}.{hint}")
        if not path.is_file():
            raise DataError(
                "not_a_file", f"{path} is not a file. Name the spreadsheet or CSV file itself."
            )
        size = path.stat().st_size
        limits.FILE_SIZE.check(size // limits.MEGABYTE, path.name)
        with path.open("rb") as stream:
            if size > _WORTH_MAPPING:
                with suppress(OSError):  # not every file system allows it
                    return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            content = stream.read()
    except OSError as error:
        raise DataError(
            "cannot_read",
            f"Cannot read {path}: {error.strerror}. If another program has it open, close it.",
        ) from None
    if not content or content.isspace():
        raise DataError(
            "empty_file", f"{path.name} is empty. Save the data into it, or name another file."
        )
    return content


def sheets_of(content: Content, file: str, wanted: Wanted, spec: Spec) -> Sequence[Sheet]:
    start = content[:1024]
    if start.startswith((ZIP, COMPOUND)):
        return open_workbook(bytes(content), file, head_rows(spec))
    if file.lower().endswith(_BINARY_SUFFIXES) and b"\0" in start:
        raise DataError(
            "damaged",
            f"{file} is damaged or protected by a password. Open it and save a plain copy.",
        )
    if _DOCUMENT.match(start):
        raise DataError(
            "not_a_table",
            f"{file} is a web page or document, not a table. Open it in a spreadsheet and save "
            "it as xlsx or CSV.",
        )
    from reportgen.reading.formats.delimited import DelimitedSheet

    return [DelimitedSheet(content, file, spec, lambda row: holds_names(row, wanted))]


def pick_sheets(sheets: Sequence[Sheet], typed: str | None, file: str) -> Sequence[Sheet]:
    """The sheet that the user named or numbered, or all of them. A text file has only one."""
    names = [sheet.name for sheet in sheets]
    if typed is None or names == [""]:
        return sheets
    if matches := Names([tidy(name) for name in names]).matches(typed):
        return [sheets[matches[0]]]
    if typed in map(str, range(1, len(sheets) + 1)):
        return [sheets[int(typed) - 1]]
    raise RequestError(
        "no_such_sheet",
        f'{file} has no sheet "{typed}".{nearest(typed, names)} '
        f"Its sheets are {quoted(names, 20)}.",
    )
