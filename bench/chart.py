"""Draws the results as bars: python -m bench.chart RESULTS.json > docs/performance.svg"""

import json
import sys
from pathlib import Path

from bench.fan_out import SIZE

_LABELS, _BARS, _ROW = 260, 310, 22


def panels(results):
    def bar(row):
        rest = "" if row["rolled"] == SIZE else f", stopped with {row['rolled']} rolled"
        return row["s"], f"{row['s']:.0f} s{rest}"

    yield (
        "One Secret, 1,000 Deployments, at defaults",
        {n: bar(r) for n, r in results["defaults"].items()},
    )
    yield (
        "The same, with limits lifted",
        {n: (r["s"], f"{r['s']:.1f} s") for n, r in results["fan-out"].items()},
    )
    yield (
        "Peak memory, 9,000 unused sources and 500 workloads",
        {n: (r["peak MiB"], f"{r['peak MiB']:.0f} MiB") for n, r in results["memory"].items()},
    )


def draw(results):
    shapes, y = [], 0
    for title, bars in panels(results):
        y += _ROW + 8
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{title}</text>')
        longest = max(value for value, _ in bars.values())
        for name, (value, label) in bars.items():
            y += _ROW
            width, colour = _BARS * value / longest, "#1f6feb" if name == "restamp" else "#9aa4b0"
            shapes += [
                f'<text x="{_LABELS - 8}" y="{y}" text-anchor="end">{name}</text>',
                f'<path d="M{_LABELS} {y - 5}h{width:.0f}" stroke="{colour}" stroke-width="16"/>',
                f'<text x="{_LABELS + width + 6:.0f}" y="{y}">{label}</text>',
            ]
    size = f'width="790" height="{y + 16}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>"])


if __name__ == "__main__":
    print(draw(json.loads(Path(sys.argv[1]).read_text())))
