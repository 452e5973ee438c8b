"""A picture of a collapse: a few of its moments, side by side."""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from ...model.arrays import unit
from ...results.colours import DISTINCT, Painting
from ...results.patches import patches_of
from ...results.report.pictures import VIEW, Shown, draw
from ...results.run import Run

_VIEWS = {"x": (1, 0, 0), "y": (0, -1, 0), "off": VIEW}  # toward the eye, by the plane
_SIZE, _MARGIN, _CAPTION = (900, 700), 8, 22  # pixels; `draw` halves the size
_STONE = "#d9d2c3"


def picture(
    run: Run,
    moments_s: tuple[float, ...],
    seen_from: tuple[float, float, float] | None = None,
    *,
    cut_open: bool = False,
) -> Image.Image:
    """What has fallen is coloured. Supports are left out."""
    patches, shown = patches_of(run, fine=False), []
    middle = (run.building[:, 0].min() + run.building[:, 0].max()) / 2 if cut_open else np.inf
    is_drawn = ~run.subject.held & (run.subject.bodies.centroid[:, 0] < middle)
    for frame in map(run.frame_at, moments_s):
        vertices, triangles, patch = patches.mesh(frame)
        seen = is_drawn[patches.element[patch]]
        fallen = run.fallen(frame)[patches.element]
        painting = Painting("", ["", ""], [_STONE, DISTINCT[1]], fallen[None].astype(int))
        shown.append(
            Shown(vertices, triangles[seen], patch[seen], patches.element[patch[seen]], painting)
        )
    view = unit(np.array(seen_from or _VIEWS[run.scenario.search.plane], float))
    images = draw(shown, run.building, view, _SIZE)
    boxes = np.array([ImageChops.invert(image).getbbox() for image in images])
    box = (*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())
    pitch, height = box[2] - box[0] + 2 * _MARGIN, box[3] - box[1]
    strip = Image.new("RGB", (pitch * len(images), height + _CAPTION), "white")
    pen, font = ImageDraw.Draw(strip), ImageFont.load_default(14)
    for k, (image, moment) in enumerate(zip(images, moments_s, strict=True)):
        strip.paste(image.crop(box), (k * pitch + _MARGIN, 0))
        pen.text(((k + 0.5) * pitch, height + 4), f"{moment:g} s", "black", font, "ma")
    return strip.quantize(128, Image.Quantize.FASTOCTREE)
