from reportgen.document.charts import Chart
from reportgen.document.model import Column, Figure, Paragraph, Report, Section, Table
from reportgen.document.numbering import numbered


def test_tables_and_figures_are_counted_apart_across_sections_and_every_figure_has_a_picture():
    def table(**more):
        return Table("key", "Title", [Column("a", "A", ["x"])], **more)

    def figure(**more):
        return Figure("Title", Chart([], 10, 10), "", **more)

    first = [figure(numbered=False), table(), Paragraph("Text"), table(numbered=False)]
    sections = [Section("", first), Section("Two", [figure(), table(), figure()])]
    found = numbered(Report("", "", "", "full", "a4", sections))
    assert [[item[1:] for item in items] for _, items in found] == [
        [("", 0), ("1", None), ("", None), ("", None)],
        [("1", 1), ("2", None), ("2", 2)],
    ]
