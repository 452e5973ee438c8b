"""From a source to a stored result. Blender loads only when a step needs it."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..formats import result as stored
from ..formats.files import move_in, staging
from ..model.errors import InputError
from ..model.progress import Work
from ..model.result import Result
from ..model.scenario import Scenario
from ..results.run import open_run
from ..results.summary import describe
from .checking import Requests, check
from .join import model_of_file
from .load import Source, make_scenario
from .sharing import write_report
from .timings import Timings


def build_to_file(
    source: Source, options: dict[str, Any], output: Path | None
) -> Work[dict[str, Any]]:
    """A file that is in the way is kept as a numbered backup, as Blender keeps one."""
    from ..scene.files import save_copy
    from .build import build_source

    if output is None:
        return (yield from build_source(source, options, weigh=True)).summary
    if output.suffix.lower() != ".blend" or output.is_dir():
        raise InputError(f"{output} cannot be the output. Give a file name that ends in .blend.")
    if source.path and output.resolve() == source.path.resolve():
        raise InputError(f"{output} is the source itself. Choose another name for the output.")
    with staging(output.parent) as scratch:
        summary = (yield from build_source(source, options, weigh=True)).summary
        yield "Saving", 0.0
        save_copy(scratch / output.name)
        summary["warnings"] += move_in(scratch, output.parent)[1]
    return summary


def run(source: Source, options: dict[str, Any], folder: Path, report: bool) -> Work[Result]:
    """The files of an earlier run in `folder` are kept."""
    with staging(folder) as scratch:
        scenario = None if source.is_scene else make_scenario(source, None, options)
        if scenario and scenario.engine == "nscd":
            yield from _run_file(source, scenario, scratch, folder)
        else:
            from .baking import run_build
            from .build import build_source

            yield from run_build(
                (yield from build_source(source, options, weigh=False)), source, scratch, folder
            )
    if report:
        yield from _add_report(folder)
    return stored.read_result(folder)


def check_source(
    source: Source, options: dict[str, Any], requests: Requests, folder: Path | None, report: bool
) -> Work[dict[str, Any]]:
    timings = Timings()
    if source.is_scene:
        from .build import at_rest, model_of_scene, open_source

        scene, scenario = open_source(source, options)
        with at_rest(scene):
            model = (yield from model_of_scene(scene, scenario, [], timings))[0]
    else:
        model = yield from model_of_file(source, make_scenario(source, None, options), timings)
    summary = yield from check(model, requests, timings, folder)
    return (yield from _add_report(folder)) if folder and report else summary


def _add_report(folder: Path) -> Work[dict[str, Any]]:
    run = open_run(folder)
    with Timings(run.result.summary["timings_s"]).of("report"):
        yield from write_report(run)
    stored.write_summary(folder, run.result.summary)
    return run.result.summary


def _run_file(source: Source, scenario: Scenario, scratch: Path, folder: Path) -> Work[None]:
    """Contact dynamics first; then the .blend, if there is a Blender to write it."""
    from .dynamics import Span, simulate

    timings = Timings()
    if has_blender := find_spec("bpy"):
        from ..scene.files import check_unsaved

        check_unsaved()
    model = yield from model_of_file(source, scenario, timings)
    summary: dict[str, Any] = describe(model) | {"timings_s": timings.seconds}
    if not has_blender:
        summary["warnings"].append(f"There is no {stored.SCENE}, because bpy is not installed.")
    span = Span(1 / scenario.fps, scenario.duration_s, until_rest=scenario.seconds is None)
    yield from simulate(model, summary, span, folder)
    if has_blender:
        from .baking import save_playback
        from .build import build_model

        yield from save_playback(
            (yield from build_model(model, source, Timings(), weigh=False)), scratch, folder
        )
