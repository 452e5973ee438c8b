"""Putting the page together."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
import tomli_w

from ...model.arrays import Floats
from ...model.progress import Work
from ...model.schema import to_table
from ..colours import paint
from ..debris import Pile
from ..run import Run
from . import charts, words
from .pictures import data_uri, draw_frames
from .replay import replay


def make_page(
    run: Run, measures: dict[str, Any], pile: Pile, courses: dict[str, Floats]
) -> Work[str]:
    yield "Drawing the report", 0.0
    pictures = _pictures(run)
    yield "Drawing the report", 0.5
    template, script = (
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("page.html", "replay.js")
    )
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    return (
        environment.from_string(template)
        .render(
            name=run.name,
            summary=run.result.summary,
            is_check=run.is_check,
            sentence=words.sentence(run),
            engine=words.ENGINES[run.result.summary["engine"]],
            pictures=pictures,
            figures=words.figures(run, measures),
            debris=words.debris_figures(measures),
            tables=words.tables(run, measures),
            plan=measures["debris"] and charts.plan(run, pile, measures["cavities"]),
            plots=charts.plots(run, courses) if run.last else [],
            width=charts.WIDTH,
            height=charts.HEIGHT,
            settings=tomli_w.dumps(to_table(run.scenario)),
            replay=replay(run),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        .lstrip()
    )


def _pictures(run: Run) -> list[dict[str, Any]]:
    after = f"After {run.result.times_s[-1]:.3g} s, by"
    shown = [("Before, by", "material", 0), (after, "displacement", run.last)]
    if run.is_check:
        shown = [("By", "material", 0), ("By", "utilisation", 0)]
    paintings = [paint(run, quantity, [frame]) for _, quantity, frame in shown]
    images = draw_frames(run, [frame for *_, frame in shown], paintings)
    return [
        {
            "uri": data_uri(image),
            "caption": f"{when} {painting.title.lower()}",
            "legend": zip(painting.colours, painting.labels, strict=True),
        }
        for (when, *_), painting, image in zip(shown, paintings, images, strict=True)
    ]
