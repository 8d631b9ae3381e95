"""Who may ask: the holder of the token, from the app's own pages, at the app's own address."""

from __future__ import annotations

import secrets
from collections.abc import Callable

from flask import Flask, Response, abort, g, request

_COMMON = "default-src 'none'; base-uri 'none'; form-action 'none'; "
POLICY = _COMMON + (
    "script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    "frame-src 'self'; frame-ancestors 'none'"
)
# The report brings its own styles, and runs no script here.
REPORT_POLICY = _COMMON + (
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
    "frame-ancestors 'self'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(app: Flask, port: int, token: str, redeem: Callable[[str], bool]) -> None:
    """`redeem` takes a token that is good for one visit."""
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
    cookie = f"reportgen-{port}"

    def is_token(text: str) -> bool:
        return secrets.compare_digest(text.encode(), token.encode())

    @app.before_request
    def admit() -> None:
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        is_reading = request.method in ("GET", "HEAD")
        is_visit = request.headers.get("Sec-Fetch-Dest", "document") == "document"
        is_own = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        if host not in hosts or not (is_own or is_visit):
            abort(403)
        if origin != f"http://{host}" and (origin or not is_reading):
            abort(403)
        if request.endpoint == "static":  # the page that refuses needs its style sheet
            return
        given = request.args.get("token", "")
        g.is_new = bool(given) and (is_token(given) or redeem(given))
        if not (g.is_new or is_token(request.cookies.get(cookie, ""))):
            abort(403)

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if g.get("is_new"):
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response
