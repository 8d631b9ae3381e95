"""Formulas for t and F. A spreadsheet's own cut a fractional df short, so that takes the beta's."""


def _is_whole(df: float) -> bool:
    return not df % 1


def critical_t(confidence: str, cell: str, df: float) -> str:
    """`confidence` is a percentage, and `cell` holds `df`."""
    if _is_whole(df):
        return f"TINV(1-{confidence}/100,{cell})"
    return f"SQRT({cell}/(1/BETAINV({confidence}/100,0.5,{cell}/2)-1))"


def t_p(t: str, cell: str, df: float) -> str:
    return f"TDIST(ABS({t}),{cell},2)" if _is_whole(df) else f_p(f"{t}^2", 1, cell, df)


def f_p(f: str, k: int, cell: str, df: float) -> str:
    if _is_whole(df):
        return f"FDIST({f},{k},{cell})"
    return f"BETADIST({cell}/({cell}+{k}*{f}),{cell}/2,{k}/2)"
