"""Draws the headline rows as an SVG bar chart.

It has a background of its own, since a picture cannot know the colour of the page around it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from .report import Result
from .rows import PEERS
from .servers import ROOT

PATH = ROOT / "docs/performance.svg"
SERVERS = ("ruddle", *PEERS)

MARGIN = 20
PANEL_WIDTH = 420
LABEL_WIDTH = 112
LONGEST_BAR = 190
RATIO_RIGHT = 392
BAR_STEP = 13
BARS_TOP = 96
BARS_HEIGHT = 364

STYLE = """
text { font: 13px system-ui, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.strong { font-size: 15px; font-weight: 600 }
.small { font-size: 11px; fill: #59636e }
.card { fill: #fff; stroke: #d1d9e0 }
.ruddle { fill: #c8401e } .redis { fill: #59636e } .valkey { fill: #9fb3c8 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .small { fill: #aab2bd } .card { fill: #0d1117; stroke: #3d444d }
  .ruddle { fill: #ff7a52 } .redis { fill: #b7c0cc } .valkey { fill: #52708f }
}
"""


@dataclass(frozen=True)
class Panel:
    title: str
    unit: str
    divisor: float
    digits: int
    labels: Mapping[str, str]
    """By the name of the row."""


PANELS = (
    Panel(
        "Speed: more is better",
        "million commands per second of server CPU time",
        divisor=1e6,
        digits=2,
        labels={
            **{
                name: f"{name.upper()}, piped"
                for name in ("set", "get", "hset", "lpush", "zadd", "zrank")
            },
            "get-single": "GET, single",
        },
    ),
    Panel(
        "Memory: less is better",
        "resident bytes for each",
        divisor=1,
        digits=0,
        labels={
            "mem-string": "string key",
            "mem-string-ttl": "key with a TTL",
            "mem-hash": "five-field hash",
            "mem-set": "set member",
            "mem-zset": "sorted member",
        },
    ),
)


def draw(results: Sequence[Result]) -> str | None:
    """Gives nothing unless every server has a figure in every row of the chart."""
    whole = {r.row.name: r for r in results if all(r.best([server]) for server in SERVERS)}
    if any(name not in whole for panel in PANELS for name in panel.labels):
        return None
    width, height = MARGIN + PANEL_WIDTH * len(PANELS), BARS_TOP + BARS_HEIGHT + MARGIN // 2
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img">',
        "<title>Speed and memory of Ruddle, Redis and Valkey</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="card" x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="6"/>',
    ]
    for index, server in enumerate(SERVERS):
        left = MARGIN + 84 * index
        lines += [_bar(left, 18, 11, server), text(left + 17, 28, server.title())]
    note = "Ratios are to the better of Redis and Valkey."
    lines.append(text(width - PANEL_WIDTH + RATIO_RIGHT, 28, note, "small", "end"))
    for index, panel in enumerate(PANELS):
        lines += _panel(panel, MARGIN + PANEL_WIDTH * index, whole)
    return "\n".join([*lines, "</svg>\n"])


def _panel(panel: Panel, left: int, results: Mapping[str, Result]) -> Iterator[str]:
    yield text(left, 62, panel.title, "strong")
    yield text(left, 79, panel.unit, "small")
    figures = {name: [results[name].best([s]) or 0 for s in SERVERS] for name in panel.labels}
    scale = LONGEST_BAR / max(map(max, figures.values()))
    for index, (name, label) in enumerate(panel.labels.items()):
        top = BARS_TOP + BARS_HEIGHT // len(figures) * index
        middle = top + BAR_STEP + 10
        yield text(left, middle, label)
        yield text(
            left + RATIO_RIGHT, middle, f"{results[name].ratio(PEERS):.2f}x", "strong", "end"
        )
        for place, (server, figure) in enumerate(zip(SERVERS, figures[name], strict=True)):
            x, y, length = left + LABEL_WIDTH, top + BAR_STEP * place, figure * scale
            yield _bar(x, y, length, server)
            number = f"{figure / panel.divisor:.{panel.digits}f}"
            yield text(x + length + 4, y + 10, number, "small")


def _bar(x: int, y: int, length: float, server: str) -> str:
    return f'<rect class="{server}" x="{x}" y="{y}" width="{length:.1f}" height="{BAR_STEP - 2}"/>'


def text(x: float, y: int, words: str, style: str = "plain", anchor: str = "start") -> str:
    return f'<text class="{style}" x="{x:.0f}" y="{y}" text-anchor="{anchor}">{words}</text>'
