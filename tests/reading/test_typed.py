"""Values typed in conditions and --at."""

import numpy as np
import pytest

from reportgen.data.dataset import Variable
from reportgen.errors import RequestError
from reportgen.reading.values.typed import read_typed
from reportgen.request.spec import Spec


def typed(text, kind, **options):
    return read_typed("x", text, Variable("x", kind, np.zeros(1)), Spec(**options))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2025", 2025),
        ("-1.5e3", -1500),
        ("1.234", 1.234),
        ("1,234.5", 1234.5),
        ("12,5", 12.5),
        ("45%", 0.45),
    ],
)
def test_numbers(text, expected):
    assert typed(text, "number") == expected


@pytest.mark.parametrize("text", ["2025-03-13", "13/03/2025", "3/13/2025", "13 March 2025"])
def test_dates(text):
    assert typed(text, "date") == 45729  # Excel's =DATE(2025,3,13)


def test_options_settle_what_is_ambiguous():
    assert typed("1,234", "number", decimal=",") == 1.234
    assert typed("01/03/2025", "date", date_order="dmy") == 45717


@pytest.mark.parametrize(
    ("text", "kind", "fix"),
    [
        ("1,234", "number", "1234 or as 1.234"),
        ("many", "number", "such as 1234.5"),
        ("inf", "number", "such as 1234.5"),
        ("01/03/2025", "date", "--date-order"),
        ("2025", "date", "such as 2025-03-31"),
    ],
)
def test_a_doubtful_value_is_refused_with_the_fix(text, kind, fix):
    with pytest.raises(RequestError, match=fix):
        typed(text, kind)
