"""Pictures of failures, as HTML with inline SVG."""

from __future__ import annotations

import math
from collections.abc import Iterable
from html import escape

from tensormark._model.pictures import Curve, Matrices, Picture

_CELL = 40
_MOST_LABELLED = 6  # Columns. In a wider matrix a number would not fit, and shows on hovering.
_WIDTH, _HEIGHT, _LEFT, _MARGIN = 420, 200, 56, 20


def draw(picture: Picture) -> str:
    body, key = _matrices(picture) if isinstance(picture, Matrices) else _curve(picture)
    title = escape(picture.title[:1].upper() + picture.title[1:])
    return f"<figure>{body}<figcaption>{title}. {key}</figcaption></figure>"


def _matrices(picture: Matrices) -> tuple[str, str]:
    errors = [
        [got - expected if is_wrong else 0.0 for expected, got, is_wrong in zip(*rows, strict=True)]
        for rows in zip(picture.expected, picture.got, picture.is_wrong, strict=True)
    ]
    scale = _largest(picture.expected) or _largest(picture.got)
    panels = {
        "Expected": _grid(picture.expected, scale, picture.corner),
        "Got": _grid(picture.got, scale, picture.corner),
        "Got minus expected": _grid(errors, _largest(errors), picture.corner),
    }
    body = "".join(f"<div>{name}{grid}</div>" for name, grid in panels.items())
    key = "Orange is above 0 or true, blue below 0, and black NaN or infinite."
    return (
        f'<div class="panels">{body}</div>',
        f"{key} The difference is white where yours is right.",
    )


def _grid(rows: list[list[float]], scale: float, corner: tuple[int, int]) -> str:
    cells = []
    for y, row in enumerate(rows):
        for x, value in enumerate(row):
            cells.append(
                f'<rect x="{x * _CELL}" y="{y * _CELL}" width="{_CELL}" height="{_CELL}" '
                f'fill="{_colour(value, scale)}">'
                f"<title>[{corner[0] + y}, {corner[1] + x}]: {value:.6g}</title></rect>"
            )
            if len(row) <= _MOST_LABELLED:
                place = f'x="{(x + 0.5) * _CELL}" y="{(y + 0.6) * _CELL}"'
                ink = "black" if math.isfinite(value) else "white"
                cells.append(f'<text {place} fill="{ink}">{value:.2g}</text>')
    width, height = len(rows[0]) * _CELL, len(rows) * _CELL
    return f'<svg viewBox="0 0 {width} {height}" width="{width * 1.3}">{"".join(cells)}</svg>'


def _colour(value: float, scale: float) -> str:
    if not math.isfinite(value):
        return "black"
    if value == 0:
        return "white"
    # Even the least difference from 0 must be seen.
    lightness = 92 - 35 * min(abs(value) / scale, 1)
    return f"hsl({28 if value > 0 else 215} 90% {lightness:.0f}%)"


def _largest(rows: Iterable[Iterable[float]]) -> float:
    return max((abs(one) for row in rows for one in row if math.isfinite(one)), default=0)


def _curve(picture: Curve) -> tuple[str, str]:
    count = len(picture.got)
    lines, key = {"got": picture.got}, "Yours is the solid line."
    if picture.expected:
        lines["expected"] = picture.expected
        key += " The dashed one is expected."
    if picture.bound is not None:
        lines["expected"] = [picture.bound] * count
        key += f" The dashed one is the bound, {picture.bound:.5g}."
    if lost := sum(not math.isfinite(one) for one in picture.got):
        key += f" {lost} of its {count} values are NaN or infinite, and are left out."
    finite = [one for line in lines.values() for one in line if math.isfinite(one)]
    low, high = min(finite, default=0), max(finite, default=0)
    right, bottom = _WIDTH - _MARGIN, _HEIGHT - _MARGIN

    def point(index: int, value: float) -> str:
        x = _LEFT + (right - _LEFT) * index / (count - 1)
        span = high / 2 - low / 2  # Halved, since the range of a diverging run can overflow.
        y = bottom - (bottom - _MARGIN) * ((value / 2 - low / 2) / span if span else 0.5)
        return f"{x:.1f},{y:.1f}"

    parts = [f'<path class="axes" d="M{_LEFT} {_MARGIN}V{bottom}H{right}"/>']
    for name, line in lines.items():
        points = " ".join(point(at, one) for at, one in enumerate(line) if math.isfinite(one))
        parts.append(f'<polyline class="{name}" points="{points}"/>')
    for x, y, number in (
        (_LEFT / 2, _MARGIN + 4, f"{high:.4g}"),
        (_LEFT / 2, bottom, f"{low:.4g}"),
        (_LEFT, bottom + 15, "0"),
        (right, bottom + 15, f"{count - 1}"),
    ):
        parts.append(f'<text x="{x}" y="{y}">{number}</text>')
    return f'<svg class="curve" viewBox="0 0 {_WIDTH} {_HEIGHT}">{"".join(parts)}</svg>', key
