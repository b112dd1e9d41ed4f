"""Times search. It runs where NumPy and tantivy are installed.

Takes Ruddle's server, the number of rounds, and the parts to measure. Prints the median figure of
each row and engine, as JSON.
"""

import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from . import nearest, text


def main() -> None:
    ruddle, rounds, parts = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        for row, engine, figure in {"text": text, "vectors": nearest}[part].measure(ruddle, rounds):
            print(f"  {engine} {row} {figure:,.1f}", file=sys.stderr)
            figures[row][engine].append(figure)
    medians = {
        row: {engine: statistics.median(values) for engine, values in engines.items()}
        for row, engines in figures.items()
    }
    print(json.dumps(medians))


if __name__ == "__main__":
    main()
