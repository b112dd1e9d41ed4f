"""What is measured of vector search."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

LIBRARIES = ("faiss", "usearch", "hnswlib")


class Point(NamedTuple):
    breadth: int
    """HNSW's ef."""
    recall: float
    speed: float
    """Queries per CPU second."""


Curve = list[Point]


@dataclass
class Figures:
    curves: dict[str, Curve] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)

    @staticmethod
    def from_json(found: Any) -> "Figures":
        curves = {name: [Point(*it) for it in curve] for name, curve in found["curves"].items()}
        return Figures(curves, found["numbers"])
