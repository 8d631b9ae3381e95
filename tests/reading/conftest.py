import pytest
from reading.reading_support import lines, read_as, workbook


@pytest.fixture
def saved(tmp_path):
    """Save text, bytes or rows, and give the path."""

    def save(content, name="data.csv"):
        content = lines(content) if isinstance(content, list) else content
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(params=["csv", "xlsx"])
def file_of(request, saved):
    """Save the same rows as a text file and as a workbook."""

    def save(rows):
        width = max(map(len, rows))
        padded = [[*row, *[""] * (width - len(row))] for row in rows]
        return saved(padded) if request.param == "csv" else saved(workbook(rows), "data.xlsx")

    return save


@pytest.fixture
def column(saved):
    """Read these cells as the column x of a text file."""

    def read_column(cells, separator=",", **options):
        quoted = [f'"{cell}"' if separator in cell else cell for cell in cells]
        rows = [["y", "x"], *([n * n % 7, cell] for n, cell in enumerate(quoted))]
        return read_as(saved(lines(rows, separator)), **options)

    return read_column
