"""Charts as pictures."""

from collections.abc import Sequence

from reportgen.document.charts import Chart


def render_charts(charts: Sequence[Chart]) -> list[bytes]:
    """PNGs. matplotlib is imported only by the process that draws them."""
    from reportgen.render.chart.picture import render_chart

    return [render_chart(chart) for chart in charts]
