"""The phrases that a paper's sections share."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from reportgen.data.dataset import Variable
from reportgen.document.formats import SHARE, Format
from reportgen.document.text import italic, sup
from reportgen.messages import per_case
from reportgen.models.analysis import Analysis
from reportgen.models.questions.effects import Effect, Move
from reportgen.models.records import Coefficient
from reportgen.topics.differences import change, compared, scale, unit_of
from reportgen.topics.errors import errors_in_full
from reportgen.topics.naming import among, noun
from reportgen.topics.phrases import (
    APA_AMOUNT,
    confidence_text,
    equals,
    p_text,
    percent,
    response_label,
    variation,
)
from reportgen.words import series

# Until tables and figures have their numbers, these stand for a table in its own reading, and for
# the figures that follow a paragraph.
THIS_TABLE, THIS_FIGURE = "\ufdee", "\ufdef"
F2, SR2 = (italic(symbol) + sup("2") for symbol in ("f", "sr"))
_COHEN = {"large": 0.35, "medium": 0.15, "small": 0.02, "negligible": -math.inf}
_MOST_LETTERS = 220  # in a list of names
ORDINALS = ("First", "Second", "Third", "Fourth", "Fifth", "Sixth")
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
# A plain word, and so no symbol, unit, function or name such as pain_cat.
_WORD = re.compile(r"(?<![^ “-])[a-z]{2,}(?=$|[ ,:?”’'-])")
_MINOR = re.compile("a[nst]|and|b(y|ut)|for|i[fn]|n?or|o[fn]|per|the|to|v(s|ia)")
_AFTER_NOUN = re.compile(r" (?:of|in|per|for|to|at|on|with|since) | \(")
_PLURAL = re.compile(r".*[a-z]{2}(?<![sui])(?<!ic|ia|ga)(?<!diabete)(?<!serie)(?<!new)s")
_COMMON_WORD = re.compile(
    r"[a-z]{3,}(?:[st]ion|ment|ness|ity|iety|ive|ism|[tnci]al|ate|ence|[^r]ance|ing|ed|ly|ous|ure)s?"
    "|age|sex|gender|race|income|salary|wage|price|cost|number|total|mean|average|years|hours|days"
    "|weight|height|birth|body|blood|heart|health|stress|sleep|pain|score|test|exam|job|work|time"
    "|overall|annual|median|share|self|life|family|household|school|group|level|trait|state"
)
_VAGUE_LEVEL = re.compile(r"[\W\d]*\w?|low\w*|medium|high\w*|none|true|false", re.IGNORECASE)


def listed(items: Iterable[str], most: int = 8, joint: str = "and") -> str:
    """With APA's serial comma."""
    items = list(items)
    head, _, tail = series(items, most, "\0").partition(" \0 ")
    return f"{head}{',' * (len(items) > 2)} {joint} {tail}" if tail else head


def in_words(number: int) -> str:
    return _NUMBERS[number] if number < len(_NUMBERS) else f"{number:,}"


def named(names: list[str], otherwise: str, most: int = 8) -> str:
    """Too many names give way to `otherwise`, which has a place for their number."""
    is_short = len(names) <= most and (not names[3:] or sum(map(len, names)) <= _MOST_LETTERS)
    return listed(names, most) if is_short else otherwise.format(in_words(len(names)))


def opening(text: str) -> str:
    """With a capital, unless it starts with a name that a capital would change."""
    return text[0].upper() + text[1:] if _WORD.match(text) or text.startswith("a ") else text


def title_case(text: str) -> str:
    return _WORD.sub(
        lambda word: word[0] if word.start() and _MINOR.fullmatch(word[0]) else opening(word[0]),
        text,
    )


def name_of(slope: Coefficient) -> str:
    """The one coefficient of a term needs no level after its name."""
    is_whole = slope.predictor and not any(c.levels[2:] for c, _ in slope.predictor.parts)
    return slope.predictor.term_title if slope.predictor and is_whole else slope.title


def held_terms(analysis: Analysis) -> str:
    """The final model's, as they were typed."""
    return named(list(map(analysis.term_title, sorted(analysis.final.terms))), "{} predictors")


def cases(analysis: Analysis) -> str:
    return noun(analysis, "cases")


def is_plural(name: str) -> bool:
    """Such as "wages" or "hours of sleep"."""
    return bool(_PLURAL.fullmatch(_AFTER_NOUN.split(name)[0]))


def was(name: str) -> str:
    return f"{name} {'were' if is_plural(name) else 'was'}"


def y_was(analysis: Analysis, again: bool = False) -> str:
    """ "wages were", or `again` "They were"."""
    y = response_label(analysis)
    return ("They were" if is_plural(y) else "It was") if again else was(y)


def in_running_text(label: str) -> str:
    """Without a label's capital, if its first word is surely no name."""
    first = label.partition(" ")[0]
    is_common = label[1:].islower() and _COMMON_WORD.fullmatch(first.lower())
    return label[0].lower() + label[1:] if is_common else label


def variance(analysis: Analysis) -> str:
    return variation(analysis).replace("variation", "variance", 1)


def explained(share: float) -> str:
    """As a percentage, with the digits that `share_form` gives it."""
    return f"{share:.0%}" if 0.005 < share < 0.995 else percent(share)


def share_form(share: float) -> Format:
    """Two decimals, unless they would show nothing or everything."""
    if 0.005 <= abs(share) <= 0.995:
        return SHARE
    return Format("fixed", 4 if abs(share) > 0.995 else 3)


def share(symbol: str, value: float) -> str:
    if 0 < value < 0.0005:
        return f"{symbol}\xa0<\xa0.001"
    return equals(symbol, value, share_form(value))


def even_spread(spread: float) -> float:
    """To set a row's decimals by. It keeps APA's two, unless its figures run to thousands."""
    return min(spread, 99) if spread < 5000 else spread


def cohens_size(f2: float) -> str:
    return next(size for size, least in _COHEN.items() if not f2 < least)


def effect_size(f2: float) -> str:
    return f"a {cohens_size(f2)} effect ({equals(F2, f2)})"


def significant(analysis: Analysis, p: float) -> str:
    alpha = analysis.spec.alpha
    return "significant" if p < alpha else "not significant" if p >= alpha else "not testable"


def exact_p(analysis: Analysis, p: float) -> str:
    """With a further digit where three would show the significance level itself."""
    is_level = round(p, 3) == analysis.spec.alpha
    return equals(italic("p"), p, Format("fixed", 4)) if is_level else p_text(p)


def outcome(analysis: Analysis, before: float, after: float) -> str:
    """What became of a test's p when the analysis was repeated in another way."""
    alpha = analysis.spec.alpha
    if before < alpha:
        return "remained significant" if after < alpha else "was no longer significant"
    return "became significant" if after < alpha else "remained nonsignificant"


def past(phrase: str) -> str:
    """Of one such as "where Age is 30"."""
    return re.sub(r"(\bwhere .+?) is ", r"\1 was ", phrase)


def group(analysis: Analysis, variable: Variable, value: float, again: bool = False) -> str:
    """ "for women", "in the placebo group", or "with diabetes"."""
    text, usual = variable.shown(value), among(analysis, variable, value, again)
    if text.lower() in ("yes", "no"):
        return (
            f"{'with' if text.lower() == 'yes' else 'without'}{f' {variable.title}' * (not again)}"
        )
    others = (c.levels for c in analysis.codings.values() if c.variable.name != variable.name)
    is_vague = (not again and _VAGUE_LEVEL.fullmatch(text)) or any(text in own for own in others)
    if is_vague or usual.startswith("for") or not any(map(str.isalpha, text)):
        return past(usual)
    is_name = text.count(" ") < 2 and not _MINOR.fullmatch(text.partition(" ")[0])
    return (
        past(usual)
        if variable.kind == "date"
        else f"in the {text if is_name else f'“{text}”'} group"
    )


def sides(analysis: Analysis, move: Move) -> str:
    """What follows "higher"."""
    if move.kind != "level":
        is_inner = move.kind == "span" and move[2:] != (move.coding.low, move.coding.high)
        return past(compared(analysis, move)) + per_case(" (its quartiles)") * is_inner
    variable = move.coding.variable
    first = group(analysis, variable, move.end)
    if first.startswith("where"):
        return past(compared(analysis, move))
    again = variable.title in first or variable.shown(move.start).lower() not in ("yes", "no")
    return f"{first} than {group(analysis, variable, move.start, again)}"


def amount_of(analysis: Analysis, effect: Effect) -> str:
    """ "0.72 points higher", or "0.72 units higher" if the unit has no name."""
    size, _, way = (text := change(analysis, effect)).rpartition(" ")
    return f"{size}\xa0units {way}" if size and not unit_of(analysis) else text


def in_units(analysis: Analysis, effect: Effect) -> str:
    """ "0.72 points higher for each additional hour of sleep"."""
    return f"{amount_of(analysis, effect)} {sides(analysis, effect.move)}"


def converted_figures(analysis: Analysis, effect: Effect) -> str:
    """The interval of a difference that is not the coefficient itself, as for a log."""
    is_converted = effect.move.kind == "percent" or analysis.design.response.is_bent
    if not is_converted or not math.isfinite(effect.low + effect.high):
        return ""
    by, mark = scale(analysis), "%" * (unit_of(analysis) == "%")
    form = Format("fixed", 1, True) if mark else APA_AMOUNT.suiting(by * (effect.high - effect.low))
    low, high = (form.show(by * end) + mark for end in (effect.low, effect.high))
    return f"{confidence_text(analysis)}\xa0CI [{low},\xa0{high}]"


def robust_errors(analysis: Analysis, kind: str = "") -> str:
    """With their source, where the text introduces them."""
    return {
        "hc3": "heteroscedasticity-consistent standard errors (HC3; MacKinnon & White, 1985)",
        "hac": "standard errors that allow for correlation between rows up to "
        f"{in_words(analysis.inference.lags)} apart (heteroscedasticity- and "
        "autocorrelation-consistent, HAC; Newey & West, 1987)",
    }.get(kind or analysis.inference.kind) or errors_in_full(analysis)


def which_model(analysis: Analysis) -> str:
    """Among several analyses, "final" would suggest the last of them."""
    if not analysis.stages[1:]:
        return "model"
    return f"model of Step {analysis.final.model}" if analysis.spec.name else "final model"


def clauses(items: list[str]) -> str:
    """Long items, of which even two need a comma."""
    return ", and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
