"""Draws recall against speed as an SVG."""

import math
from collections.abc import Iterator, Mapping

from ..chart import STYLE, text
from ..servers import ROOT
from .figures import Curve

PATH = ROOT / "docs/vectors.svg"
WIDTH, HEIGHT = 860, 420
PLOT_WIDTH, PLOT_TOP, PLOT_HEIGHT = 340, 96, 270

# Each has a title, its recalls, and for each curve a label and a colour.
PANELS = (
    (
        "Default options: 8 bits",
        (0.92, 0.94, 0.96, 0.98, 1),
        {"ruddle": ("Ruddle", "#e2552f"), "node-ruddle": ("in Node", "#e8a33d")}
        | {"redis": ("Redis", "#7d8590")},
    ),
    (
        "Floats",
        (0.92, 0.94, 0.96, 0.98, 1),
        {"floats": ("Ruddle", "#e2552f"), "node-floats": ("in Node", "#e8a33d")}
        | {"faiss": ("faiss", "#3f83d6"), "usearch": ("usearch", "#9a6fd0")}
        | {"hnswlib": ("hnswlib", "#2f9e77")},
    ),
)
SPEEDS = (1_000, 2_000, 5_000, 10_000, 20_000, 50_000)


def draw(curves: Mapping[str, Curve]) -> str | None:
    """Gives nothing unless it has every curve."""
    if any(name not in curves for *_, series in PANELS for name in series):
        return None
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" role="img">',
        "<title>Recall against speed on Fashion-MNIST</title>",
        f"<style>{STYLE}.grid {{ stroke: #8884 }}</style>",
        f'<rect class="card" x=".5" y=".5" width="{WIDTH - 1}" height="{HEIGHT - 1}" rx="6"/>',
    ]
    for index, panel in enumerate(PANELS):
        lines += _panel(68 + WIDTH // 2 * index - 10 * index, *panel, curves)
    return "\n".join([*lines, "</svg>\n"])


def _panel(
    left: int,
    title: str,
    recalls: tuple[float, ...],
    series: Mapping[str, tuple[str, str]],
    curves: Mapping[str, Curve],
) -> Iterator[str]:
    speeds = [*SPEEDS, *(point.speed for name in series for point in curves[name])]
    bottom = PLOT_TOP + PLOT_HEIGHT

    def x(recall: float) -> float:
        return left + PLOT_WIDTH * (recall - recalls[0]) / (recalls[-1] - recalls[0])

    def y(speed: float) -> float:
        return bottom - PLOT_HEIGHT * math.log(speed / min(speeds), max(speeds) / min(speeds))

    yield text(left - 48, 30, title, "strong")
    yield text(left - 48, 47, "queries per CPU second: higher and to the right is better", "small")
    yield text(
        left + PLOT_WIDTH / 2, bottom + 38, "share of the true ten nearest", "small", "middle"
    )
    for speed in SPEEDS:
        yield f'<path class="grid" d="M{left} {y(speed):.1f}h{PLOT_WIDTH}"/>'
        yield text(left - 8, round(y(speed)) + 4, f"{speed:,}", "small", "end")
    for recall in recalls:
        yield f'<path class="grid" d="M{x(recall):.1f} {PLOT_TOP}v{PLOT_HEIGHT}"/>'
        yield text(x(recall), bottom + 18, f"{recall:.2f}", "small", "middle")
    for place, (name, (label, colour)) in enumerate(series.items()):
        yield f'<circle cx="{left - 43 + 78 * place}" cy="68" r="5" fill="{colour}"/>'
        yield text(left - 33 + 78 * place, 72, label)
        shown = [(x(it.recall), y(it.speed)) for it in curves[name] if it.recall >= recalls[0]]
        points = " ".join(f"{across:.1f},{down:.1f}" for across, down in shown)
        yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        for across, down in shown:
            yield f'<circle cx="{across:.1f}" cy="{down:.1f}" r="3" fill="{colour}"/>'
