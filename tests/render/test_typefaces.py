"""The fonts, read back with fontTools, and the column widths that come from them."""

import base64
import io
import itertools
import re

import pytest
from fontTools.ttLib import TTFont
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.document.formats import AMOUNT
from reportgen.document.layout import NAME_BREAK, lay_out
from reportgen.document.model import Column, Table
from reportgen.document.typefaces import Face, font_file, width_of
from reportgen.render.fonts import with_fonts

FACES = [Face(*each) for each in itertools.product(["sans", "serif"], *[[False, True]] * 2)]
LETTERS = "Größe Łódź Ștefan Nguyễn İı ŷȳ Ωμέγα χβΔΣ Доход їґ ±×÷−²⁻µ€′"
SIGNS = "√≈≠≤≥∞∑"


@pytest.mark.parametrize("face", FACES, ids=str)
def test_a_face_has_its_weight_the_letters_and_the_widths_that_we_measure(face):
    wanted = LETTERS + "0123456789" + (SIGNS if face.family == "sans" else "")
    font = TTFont(io.BytesIO(font_file(face, wanted)))
    assert "fvar" not in font
    assert font["OS/2"].usWeightClass == (700 if face.bold else 400)
    assert bool(font["post"].italicAngle) == face.italic
    ems = {c: font["hmtx"][font.getBestCmap()[ord(c)]][0] / font["head"].unitsPerEm for c in wanted}
    assert len({ems[digit] for digit in "0123456789"}) == 1
    assert ems == pytest.approx({c: width_of(c, face) for c in wanted}, abs=0.0015)


def test_the_sans_has_arials_widths_which_the_word_file_relies_on():
    # From Adobe's metrics for Helvetica and Helvetica-Bold, in thousandths of an em.
    for bold, widths in ((False, [556, 944, 222, 833, 278]), (True, [556, 944, 278, 889, 278])):
        assert [round(1000 * width_of(c, Face(bold=bold))) for c in "0Wim."] == widths


@pytest.mark.parametrize("family", ["sans", "serif"])
def test_fonts_add_little_to_a_page(family):
    assert 20_000 < len(with_fonts(f"<style></style>{LETTERS}{SIGNS}", family)) < 200_000


def test_a_name_may_wrap_at_its_joints_but_a_time_may_not():
    names = ["a_b", "site[North]", "a:b", "x1:site", "12:30:05"]
    found = [NAME_BREAK.sub("|", name) for name in names]
    assert found == ["a_|b", "site|[North]", "a:|b", "x1:|site", "12:30:05"]


WORDS = st.text("WMiabcЖω", min_size=1, max_size=18)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(WORDS, st.floats(-1e12, 1e12)), min_size=1, max_size=14),
    WORDS | st.just("W" * 300),
    st.sampled_from(["sans", "serif"]),
)
def test_every_part_fits_the_page_and_every_column_its_title_and_number(columns, stub, family):
    numbers = [Column(str(at), title, [value], AMOUNT) for at, (title, value) in enumerate(columns)]
    table = Table("key", "Title", [Column("stub", "Term", [stub], stub=True), *numbers])
    em = 9 * 25.4 / 72
    for part in lay_out(table, 174, 9, family).parts:
        assert sum(part.widths) < 174.001
        for title, cell, width in list(zip(part.headers, part.rows[0], part.widths, strict=True))[
            1:
        ]:
            needed = max(
                width_of(title.text, Face(family, True)), width_of(cell.text, Face(family))
            )
            assert width >= (needed + 0.8) * em


def test_a_borrowed_sign_brings_its_spaces():
    page = with_fonts("<html><head></head><body>≥\xa0.43</body></html>", "serif")
    borrowed = re.search(r'"Report Sans".*?base64,([^)]+)', page)[1]
    assert {0x20, 0xA0, ord("≥")} <= set(
        TTFont(io.BytesIO(base64.b64decode(borrowed))).getBestCmap()
    )
