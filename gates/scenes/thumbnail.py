"""A small isometric picture of some blocks."""

from collections.abc import Iterable
from io import BytesIO

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from gates.blocks.volume import Point
from gates.scenes.looks import look_of
from gates.scenes.shapes import CUBE

OVERSAMPLING = 3  # Pillow's polygons have hard edges.
# The three faces in view, as indices into (x0, y0, z0, x1, y1, z1), each with its brightness.
FACES = (
    ([[0, 4, 2], [3, 4, 2], [3, 4, 5], [0, 4, 5]], 1.4),
    ([[0, 1, 5], [3, 1, 5], [3, 4, 5], [0, 4, 5]], 1.15),
    ([[3, 1, 2], [3, 1, 5], [3, 4, 5], [3, 4, 2]], 0.85),
)
# Seen from the south-south-east.
PROJECTION = np.array([[0.91, 0.19], [0.0, -0.9], [-0.42, 0.41]])
TOWARD_EYE = np.array([0.38, 0.45, 0.82])


def render_thumbnail(blocks: Iterable[tuple[Point, str]], size: int = 160) -> bytes:
    """Return a square PNG with a clear background."""
    side = size * OVERSAMPLING
    image = Image.new("RGBA", (side, side))
    looks = {(x, y, z): look_of(state) for (x, y, z), state in blocks}
    cubes = {cell for cell, look in looks.items() if any(part[:6] == CUBE[:6] for part in look.parts)}
    parts = [
        ((x, y, z), part)
        for (x, y, z), look in looks.items()
        if not {(x + 1, y, z), (x, y + 1, z), (x, y, z + 1)} <= cubes
        for part in look.parts
    ]
    if parts:
        cells = np.array([cell for cell, _ in parts])
        boxes = np.tile(cells - cells.min(axis=0), 2) + np.array([part[:6] for _, part in parts]) / 16
        xs, _, zs = cells.T
        # A gate that runs towards the eye would show only its edge: give it a quarter turn.
        if np.ptp(0.42 * xs + 0.91 * zs) > 1.5 * np.ptp(0.91 * xs - 0.42 * zs):
            boxes = boxes[:, [5, 1, 0, 2, 4, 3]] * [-1, 1, 1, -1, 1, 1]
        corners = boxes[:, [indices for indices, _ in FACES]] @ PROJECTION
        low, high = corners.min(axis=(0, 1, 2)), corners.max(axis=(0, 1, 2))
        corners = (corners - (low + high) / 2) * (0.9 * side / (high - low).max()) + side / 2
        draw = ImageDraw.Draw(image)
        for row in np.argsort((boxes[:, :3] + boxes[:, 3:]) @ TOWARD_EYE):
            color = ImageColor.getrgb(parts[row][1].color)
            for face, (_, brightness) in zip(corners[row], FACES, strict=True):
                fill = tuple(min(255, int(channel * brightness)) for channel in color)
                edge = tuple(channel * 2 // 3 for channel in fill)
                draw.polygon(face.ravel().tolist(), fill=fill, outline=edge)
    out = BytesIO()
    image.resize((size, size), Image.Resampling.LANCZOS).save(out, "PNG")
    return out.getvalue()
