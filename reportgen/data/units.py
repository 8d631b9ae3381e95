"""What a cell's number format says about its column: a unit, or that its dates are months."""

import re
import unicodedata
from functools import cache

_BRACKETED = re.compile(r"\[(?:\$([^]-]*))?[^]]*]")
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].')
_CURRENCY_CODE = re.compile(r"[A-Z]{1,2}\$|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|ZAR")


def is_currency(unit: str) -> bool:
    """Whether English writes the unit before the number."""
    is_sign = len(unit) == 1 and unicodedata.category(unit) == "Sc"
    return is_sign or bool(_CURRENCY_CODE.fullmatch(unit))


def _parts(code: str) -> tuple[str, str]:
    """Of the format for positive numbers: its placeholders, and its fixed text."""
    code = _BRACKETED.sub(lambda found: f'"{found[1] or ""}"', code).partition(";")[0]
    fixed = "".join(quoted or escaped for quoted, escaped in _LITERAL.findall(code))
    return _LITERAL.sub("", code), fixed.strip(" ()+-")


def unit_of(code: str) -> str:
    """ "$", "%" or "kWh". A format that rescales the number, as 0,"k" does, names no unit."""
    places, fixed = _parts(code)
    if not re.search("[0#]|General", places) or re.search(r"[0#],+(?![0#,])", places):
        return ""
    signs = (sign for sign in places if sign == "%" or is_currency(sign))
    return next(signs, fixed if re.search(r"[^\W\d]|[%°]", fixed) or is_currency(fixed) else "")


def scales_by_100(code: str) -> bool:
    return "%" in _parts(code)[0]


@cache
def shows_months(code: str) -> bool:
    places = _parts(code)[0].lower()
    return "m" in places and "y" in places and not re.search("[dhs]", places)
