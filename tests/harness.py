"""Running the command in tests, and skipping those that need a program which is absent."""

import functools
import io
import subprocess
import sys

import pypdf
import pytest

from reportgen import SetupError
from reportgen.render.pdf import load_engine


@functools.cache
def has_pdf_engine():
    try:
        return bool(load_engine())
    except SetupError:
        return False


needs_pdf = pytest.mark.skipif(not has_pdf_engine(), reason="No PDF engine loads here")


def command(*words, **settings):
    """The command in a process of its own."""
    line = [sys.executable, "-m", "reportgen", *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True, encoding="utf-8", **settings)


def pdf_pages(content):
    return [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages]
