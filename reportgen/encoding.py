"""Turning the bytes of a text file into text, for data files and syntax files alike."""

import codecs
import locale

from reportgen.errors import DataError, RequestError
from reportgen.messages import Remedy

CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac-roman": "Western European from an old Mac",
}


def decode(data: bytes, file: str, given: str | None = None, hint: str = "") -> tuple[str, str]:
    """The text and its encoding: as `given`, or by its mark, UTF-8, a `hint`, this computer's."""
    if not given:
        from bs4.dammit import UnicodeDammit

        found = UnicodeDammit(data, user_encodings=["utf-8", hint or "utf-8", legacy_code_page()])
        return found.unicode_markup or "", found.original_encoding or "utf-8"
    try:
        return str(data, given).removeprefix("\ufeff"), given
    except UnicodeError:
        text = f"{file} is not {given} text."
        remedy = Remedy("have the encoding recognised", {"encoding": None})
        raise DataError("wrong_encoding", text, remedy, file=file, option="encoding") from None
    except (LookupError, ValueError):
        text = f'There is no encoding "{given}". Try utf-8 or cp1252.'
        raise RequestError("no_such_encoding", text, option="encoding") from None


def legacy_code_page() -> str:
    """What this computer's spreadsheets save plain CSV in."""
    own = codecs.lookup(locale.getencoding()).name
    return "cp1252" if own in ("utf-8", "ascii") else own


def reading_as(code_page: str) -> Remedy:
    return Remedy(f"read it as {CODE_PAGES[code_page]}", {"encoding": code_page})
