"""Files and rules inside a page, which therefore needs no other file."""

import base64


def data_url(content: bytes, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def with_style(page: str, rules: str) -> str:
    """Add rules to the page's first style sheet, since each sheet slows WeasyPrint down."""
    before, start, after = page.partition("<style>")
    return f"{before}{start}\n{rules}{after}" if start else f"{page}<style>{rules}</style>"
