"""Building constraints in a scene, from its own objects or from a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...builder.fracture.patterns import cut_depends_on, is_fractured
from ...builder.weights import needs_new_survey
from ...model.errors import InputError
from ...model.events import Weaken
from ...model.model import Model
from ...model.progress import Work
from ...model.scenario import IFC_SEARCH, Scenario
from ...model.structure import Structure
from ...results.summary import describe
from ...scene import files
from ...scene.build.clear import rewind
from ...scene.build.install import lend_scene, note_summary
from ...scene.build.record import BuildRecord, Placement
from ...scene.bullet.rig import retune, rig_scene
from ...scene.elements.proxies import with_look
from ...scene.elements.read import Choice, Sources, choose_objects, read_objects, with_terrain
from ...scene.elements.regions import read_regions
from ...scene.elements.relink import find_sources, relabel
from ...scene.elements.roles import GROUND
from ...scene.elements.stamp import scene_stamp
from ...scene.elements.surroundings import Scenery, ground_only, read_surroundings
from ...scene.elements.visibility import elements_shown
from ...scene.focus import with_paint_and_slots
from ...scene.keys import metres_per_unit
from ...scene.meshes import import_marker, import_structure
from ...scene.playback.stage import set_stage
from ...scene.settings.convert import read_settings, write_settings
from ...scene.settings.stale import note_applied
from ...scene.thrust import show_thrust
from ...scene.timeline import note_clock, read_timeline
from ...solver.bullet.colliders import make_colliders
from ...solver.bullet.plan import Plan, check_size, make_plan
from ..check import warn_of_weight
from ..engines import can, check_engine
from ..model import check_inputs, join, model_of_file
from ..scenario import make_scenario
from ..source import Source, refuse_links
from ..timings import Timings
from .casting import install_roles, left_out, timing_warnings
from .last_survey import survey_once

_FLOAT_REACH = 2000.0  # m: past this, 32-bit positions are coarser than a tenth of a millimetre


@dataclass(frozen=True)
class Build:
    scene: Any
    model: Model
    placement: Placement
    summary: dict[str, Any]


def model_of_scene(
    scene: Any, scenario: Scenario, selected: list[Any], timings: Timings, *, alone: bool = True
) -> Work[tuple[Model, Sources, Choice]]:
    """The model, its elements' objects, and every object's role. The scene must be at rest.

    With `alone`, the caller adds no colliders or fields, so the model warns of any that would act.
    """
    check_inputs(scenario)
    yield "Reading meshes", 0.0
    with timings.of("read"):
        structure, sources, choice = structure_of_scene(scene, scenario, selected)
    with timings.of("builder"):
        surveyed = yield from survey_once(replace(structure, regions={}), scenario)
        pieces = replace(surveyed.structure, regions=structure.regions)
        if alone:
            pieces = pieces.noting(*left_out(scene, choice, "Only a bake or a study has them."))
        return join(replace(surveyed, structure=pieces), scenario), sources, choice


def structure_of_scene(
    scene: Any, scenario: Scenario, selected: list[Any]
) -> tuple[Structure, Sources, Choice]:
    names = {event.inside for event in scenario.event if isinstance(event, Weaken)}
    markers = [item for item in scene.objects if item.name in names] if names else []
    choice = choose_objects(scene, selected, scenario)
    structure, sources = read_objects(scene, list(dict.fromkeys([*choice.elements, *markers])))
    structure = with_paint_and_slots(scene, structure, sources)
    structure = replace(structure, regions=read_regions(scene, scenario, structure.origin))
    return with_terrain(scene, structure, choice.having(GROUND)), sources, choice


def build_scene(
    scene: Any, scenario: Scenario, selected: list[Any], *, weigh: bool = True
) -> Work[Build]:
    """Build from a scene's objects. If this is cancelled or fails, the scene stays as it was.

    With `weigh`, it warns if the model would fall under its own weight.
    """
    timings = Timings()
    with at_rest(scene):
        model, sources, choice = yield from model_of_scene(
            scene, scenario, selected, timings, alone=False
        )
        model, scenery = yield from _surround(scene, choice, model, timings)
        plan, warnings = yield from _plan(scene, model, timings, weigh)
        placement = Placement(model.structure.origin, metres_per_unit(scene))
        with timings.of("scene"):
            yield from _install(scene, model, plan, placement, sources, scenery)
            install_roles(scene, choice, model, placement, scenery)
    return _finish(scene, model, plan, placement, [*warnings, *scenery.warnings], timings)


def needs_new_build(scene: Any, scenario: Scenario) -> bool:
    """Under Bullet: whether the cut, a role, the ground or a collider has changed."""
    record = BuildRecord(holder := scene.tumbledown.built)
    if not record.is_rigged or scenario.search != record.scenario.search:
        return True
    if record.rig.placement.scale != metres_per_unit(scene):
        return True
    with at_rest(scene):
        choice = choose_objects(scene, [])
        if "scene" not in holder:  # an older build stays as it is, until a role is chosen
            return any(item.tumbledown_role != "auto" for item in choice.roles)
        return bool(holder["scene"] != scene_stamp(scene, choice))


def has_moved_events(scene: Any, scenario: Scenario) -> bool:
    """Under Bullet: whether an event's object has been moved since the build."""
    if not any(event.marker for event in scene.tumbledown.event):
        return False
    record = BuildRecord(scene.tumbledown.built)
    structure = record.survey.structure
    regions = read_regions(scene, scenario, structure.origin)
    is_same = all(
        np.array_equal(rows, structure.regions.get(tag, ())) for tag, rows in regions.items()
    )
    return not is_same or scenario.event != record.scenario.event


def prepare_scene(scene: Any, selected: list[Any]) -> Work[Build]:
    """Build with cutting and bridging on. Small models get smaller pieces than buildings do."""
    scenario = read_settings(scene)
    longest = max(max(item.dimensions) for item in choose_objects(scene, selected).elements)
    usual = min(
        IFC_SEARCH["element_size_m"], float(f"{longest * metres_per_unit(scene) / 6:.2g}") or np.inf
    )
    search = replace(
        scenario.search,
        prepare=True,
        element_size_m=scenario.search.element_size_m or usual,
        bridge_m=scenario.search.bridge_m or IFC_SEARCH["bridge_m"],
    )
    built = yield from build_scene(scene, replace(scenario, search=search), selected)
    write_settings(scene, built.model.scenario)
    note_applied(scene)
    return built


def update_scene(scene: Any, scenario: Scenario) -> Work[Build]:
    """Apply new strengths and settings to the contacts that the last build surveyed."""
    if (holder := scene.tumbledown.built) is None:
        raise InputError(f"'{scene.name}' has no build to update. Click Build constraints first.")
    record = BuildRecord(holder)
    if not can(scenario.engine).needs_blender or not record.is_rigged:  # no contacts are kept
        return (yield from build_scene(scene, scenario, []))
    if cut_depends_on(scenario) != cut_depends_on(record.scenario):
        return (yield from build_scene(scene, scenario, []))
    timings, placement = Timings(), record.rig.placement
    if scenario.search != record.scenario.search or placement.scale != metres_per_unit(scene):
        raise InputError("The search or the unit scale has changed. Click Build constraints.")
    yield "Reading the last build", 0.0
    with timings.of("read"):
        surveyed = record.survey
    if (
        scenario.tie != record.scenario.tie
        or needs_new_survey(surveyed, record.scenario, scenario)
        or needs_new_build(scene, scenario)
    ):
        return (yield from build_scene(scene, scenario, []))
    with at_rest(scene):
        with timings.of("read"):
            sources = find_sources(scene, surveyed.structure)
            structure = relabel(scene, surveyed.structure, sources)
            structure = replace(structure, regions=read_regions(scene, scenario, structure.origin))
            surveyed, choice = replace(surveyed, structure=structure), choose_objects(scene, [])
        with timings.of("builder"):
            model = join(surveyed, scenario)
        model, scenery = yield from _surround(scene, choice, model, timings)
        plan, warnings = yield from _plan(scene, model, timings, True)
        with timings.of("scene"):
            if not (plan and retune(scene, model, plan)):
                yield from _install(scene, model, plan, placement, sources, scenery)
                install_roles(scene, choice, model, placement, scenery)
    return _finish(scene, model, plan, placement, [*warnings, *scenery.warnings], timings)


def build_source(source: Source, options: dict[str, Any], *, weigh: bool) -> Work[Build]:
    """Build from a file or preset, which takes the place of the Blender file that is open."""
    if not source.is_scene:
        scenario, timings = make_scenario(source, None, options), Timings()
        model = yield from model_of_file(source, scenario, timings)
        return (yield from build_model(model, source, timings, weigh=weigh))
    scene, scenario = open_source(source, options)
    built = yield from build_scene(scene, scenario, [], weigh=weigh)
    write_settings(scene, scenario)
    note_applied(scene)
    rewind(scene)
    return built


def open_source(source: Source, options: dict[str, Any]) -> tuple[Any, Scenario]:
    """The scene of a .blend, or the one that is open."""
    scene = files.open_scene(source.path) if source.path else files.current_scene()
    scenario = make_scenario(source, read_settings(scene), options)
    refuse_links(source, scenario)
    if scenario.up == "y":
        raise InputError(f"'{source.name}' is a Blender scene, where Z is up. Leave out --up.")
    if scenario.scale:
        scene.unit_settings.system, scene.unit_settings.scale_length = "METRIC", scenario.scale
    return scene, scenario


def build_model(model: Model, source: Source, timings: Timings, *, weigh: bool) -> Work[Build]:
    """In a new Blender file, with an object for each element."""
    _check(model)
    scene = files.new_scene(model.scenario.fps)
    scene.tumbledown.same_frames = False  # a run of a file has its whole time under full gravity
    plan, warnings = yield from _plan(scene, model, timings, weigh)
    with timings.of("scene"):
        placement, imported = Placement(np.zeros(3), 1.0), _as_imported(model)
        objects = yield from import_structure(scene, model.structure, source.name)
        if len(model.weights):  # hidden by the build, and there for the next one
            objects += yield from import_structure(scene, model.weights, f"{source.name} weights")
        for name, points in model.volumes.items():
            import_marker(scene, name, points)
        vertices = model.structure.vertices
        set_stage(scene, vertices.min(axis=0), vertices.max(axis=0), model.soil)
        write_settings(scene, imported.scenario)
        sources = Sources(objects, [False] * len(objects))
        yield from _install(scene, imported, plan, placement, sources, ground_only(model))
        rewind(scene)
    return _finish(scene, model, plan, placement, warnings, timings)


def _as_imported(model: Model) -> Model:
    """In the new scene each piece is an object of its own, already cut, and all is centred."""
    search = model.scenario.search
    has_level = len(model.soil) > 1 or (len(model.soil) and search.ground_level_m is not None)
    level = float(f"{model.soil[-1, 1, 2]:.7g}") if has_level else None
    search = replace(
        search, ground_level_m=level, element_size_m=0, cut=(), on_ground=(), plane_at_m=None
    )
    count = len(model.structure)
    dropped = list(range(count, count + len(model.weights)))
    structure = replace(model.structure, source=np.arange(count), dropped=dropped)
    scenario = replace(model.scenario.measured_from(*structure.origin.tolist()), search=search)
    if is_fractured(scenario):
        scenario = replace(scenario, fracture=replace(scenario.fracture, pieces=0))
    return replace(model, structure=structure, scenario=scenario)


@contextmanager
def at_rest(scene: Any) -> Iterator[None]:
    frame = scene.frame_current
    rewind(scene)
    try:
        with elements_shown(scene):
            yield
    except BaseException:
        if frame != scene.frame_current:
            scene.frame_set(frame)
        raise


def _check(model: Model) -> None:
    check_engine(model.scenario.engine, model)
    if can(model.scenario.engine).needs_blender:
        check_size(model)


def _surround(
    scene: Any, choice: Choice, model: Model, timings: Timings
) -> Work[tuple[Model, Scenery]]:
    with timings.of("read"):
        in_world = can(model.scenario.engine).needs_blender
        scenery = yield from read_surroundings(scene, choice, model, in_world=in_world)
    scenery.warnings.extend(timing_warnings(scene) if in_world else ())
    return replace(model, surroundings=scenery.surroundings), scenery


def _plan(
    scene: Any, model: Model, timings: Timings, weigh: bool
) -> Work[tuple[Plan | None, list[str]]]:
    """With warnings. Only an engine in Blender's rigid body world needs a plan."""
    _check(model)
    with timings.of("statics"):
        warnings = (yield from warn_of_weight(model)) if weigh else []
    if not can(model.scenario.engine).needs_blender:
        return None, warnings
    with timings.of("builder"):
        colliders = yield from make_colliders(model.structure, model.bodies, model.joints)
    yield "Weighing the joints", 0.0
    with timings.of("statics"):
        return make_plan(model, colliders, read_timeline(scene).frame_seconds), warnings


def _install(
    scene: Any,
    model: Model,
    plan: Plan | None,
    placement: Placement,
    sources: Sources,
    scenery: Scenery,
) -> Work[None]:
    note_clock(scene)
    sources = with_look(sources, model)
    if plan:
        yield from rig_scene(scene, model, plan, placement, sources, scenery)
    else:
        yield from lend_scene(scene, model, sources)


def _finish(
    scene: Any,
    model: Model,
    plan: Plan | None,
    placement: Placement,
    warnings: list[str],
    timings: Timings,
) -> Build:
    summary = describe(model)
    if plan:
        summary["warnings"] += [*plan.warnings, *_bullet_warnings(model.scenario, placement)]
        summary |= {
            "engine_warnings": plan.warnings,
            "unchecked": plan.unchecked,
            "constraints": len(plan.constraints),
            "substeps": scene.rigidbody_world.substeps_per_frame,
            "iterations": scene.rigidbody_world.solver_iterations,
        }
    summary["warnings"] += warnings
    summary["timings_s"] = timings.seconds
    note_summary(scene, summary, model)
    show_thrust(scene, summary, placement.origin - model.structure.origin, placement.scale)
    note_applied(scene)
    return Build(scene, model, placement, summary)


def _bullet_warnings(scenario: Scenario, placement: Placement) -> Iterator[str]:
    if (distance := np.abs(placement.origin).max()) > _FLOAT_REACH:
        yield (
            f"The structure is {distance:,.0f} m from the scene's origin, where Blender rounds "
            "positions enough to break joints. Move it to the origin."
        )
    if scenario.thresholds == "single" and placement.scale != 1:
        yield (
            f"With one threshold a joint, a moment counts as a force at a lever of one unit, here "
            f"{placement.scale:g} m. Use thresholds by direction, or a unit scale of 1."
        )
    if scenario.bullet.hold:
        yield "The structure is held still, which is unphysical."
