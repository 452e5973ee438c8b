"""From meshes to a model with joints. None of this needs Blender."""

from dataclasses import replace

import numpy as np

from ..builder.abutments import spreading_feet, with_abutments
from ..builder.apparatus import check_loading, make_monitors, make_springs
from ..builder.bridges import bridge_gaps, bridge_islands
from ..builder.contacts import find_contacts
from ..builder.deformable import check_deformable, mesh_blocks
from ..builder.discretise import discretise
from ..builder.fittings import without_fittings
from ..builder.fracture.chunks import props_for
from ..builder.fracture.cut import fracture
from ..builder.fracture.patterns import is_fractured, with_own_materials
from ..builder.ground import soil
from ..builder.groups import assign_groups, by_mass, check_materials
from ..builder.joints import make_joints, supported
from ..builder.masonry import lay_masonry, without_specks
from ..builder.overlaps import resolve_overlaps
from ..builder.plane import cut_plane
from ..builder.prepare import make_solid
from ..builder.regions import tag_regions
from ..builder.resting import rest_on_ground
from ..builder.schedule import make_schedule
from ..builder.sections import at_vertex_pairs
from ..builder.terrain import stand_on_terrain, terrain_around
from ..builder.ties import with_tie_groups, with_ties, without_old_ties
from ..builder.weights import carried_mass, set_weights_aside
from ..geometry.faces import measure
from ..loads.cases import combine_loads
from ..model.arrays import Floats
from ..model.errors import InputError
from ..model.events import Weaken
from ..model.joints import Joints
from ..model.model import Model, Survey
from ..model.progress import Work
from ..model.scenario import Scenario
from ..model.selectors import select
from ..model.structure import Structure
from ..solver.bullet.time_step import find_loading
from ..solver.statics.elastic_supports import elastic_forces
from ..solver.statics.stiffness import joint_stiffness
from .engines import can
from .shaking import ground_motion
from .source import Source, load_structure
from .timings import Timings


def model_of_file(source: Source, scenario: Scenario, timings: Timings) -> Work[Model]:
    """Of a preset, or of any file but a .blend."""
    check_inputs(scenario)
    with timings.of("read"):
        structure = yield from load_structure(source, scenario)
    with timings.of("builder"):
        return join((yield from survey(structure, scenario)), scenario)


def check_inputs(scenario: Scenario) -> None:
    """Refuse a wrong material or record before the slow work starts."""
    check_materials(with_tie_groups(scenario))
    check_deformable(scenario, can(scenario.engine))
    ground_motion(scenario.event)


def survey(structure: Structure, scenario: Scenario) -> Work[Survey]:
    """Make solids, cut them, and find where they touch: all that depends on geometry alone."""
    search = scenario.search
    structure, volumes = _without_markers(without_old_ties(structure), scenario)
    structure, weights = set_weights_aside(structure, scenario)
    # What an IFC file calls one element stays one, however many solids it has.
    split = search.split_loose & (structure.labels["id"] == "")
    structure = yield from make_solid(structure, split, close_holes=search.prepare)
    structure = with_own_materials(structure)
    if search.pattern == "courses":
        structure = yield from lay_masonry(structure, search)
    if search.plane != "off":
        structure = yield from cut_plane(structure, search)
    yield "Measuring", 0.0
    bodies, faces = measure(structure)
    if search.prepare:
        if (bare := without_fittings(structure, bodies)) is not structure:
            structure, (bodies, faces) = bare, measure(bare)
        resolved = yield from resolve_overlaps(structure, bodies, search.distance_m)
        if resolved is not structure:
            structure, (bodies, faces) = resolved, measure(resolved)
    whole, structure = len(structure), rest_on_ground(structure, search, weights)
    if len(structure) > whole:
        bodies, faces = measure(structure)
    if is_fractured(scenario):
        structure = yield from fracture(structure, bodies, scenario)
        bodies, faces = measure(structure)
    elif search.element_size_m and search.pattern != "courses":
        structure = yield from discretise(structure, bodies, search)
        bodies, faces = measure(structure)
    if (stood := (yield from stand_on_terrain(structure, search))) is not structure:
        structure, (bodies, faces) = stood, measure(stood)
    ground = soil(structure, search, weights)
    contacts = yield from find_contacts(structure, bodies, faces, search.distance_m, ground)
    if search.pattern == "courses":
        contacts = without_specks(contacts)
    if search.bridge_m > search.distance_m:
        contacts = yield from bridge_gaps(
            structure, bodies, faces, contacts, ground, search.bridge_m
        )
    if is_fractured(scenario) and scenario.fracture.stands:
        contacts = yield from bridge_islands(structure, bodies, faces, contacts, ground)
    if search.vertex_pairs:
        contacts = at_vertex_pairs(
            structure, bodies, contacts, search.distance_m, search.vertex_pairs
        )
    surveyed = Survey(structure, bodies, contacts, ground, volumes, weights=weights)
    return with_ties(surveyed, scenario)


def join(surveyed: Survey, scenario: Scenario) -> Model:
    """Give the elements their materials and loads, and the contacts their strengths."""
    bodies = surveyed.bodies
    surveyed = replace(surveyed, structure=tag_regions(surveyed.structure, bodies))
    groups = assign_groups(surveyed.structure.labels, bodies, with_tie_groups(scenario))
    if scenario.abutments:
        groups = with_abutments(groups, surveyed.contacts)
    springs = make_springs(surveyed.structure, groups.support, scenario)
    held = groups.support | springs.holds(len(surveyed.structure))
    standing = supported(surveyed.contacts.pairs, held)
    carried, guesses = carried_mass(surveyed, standing, scenario)
    groups = replace(groups, assumed=by_mass([*groups.assumed, *guesses]))
    load, loading = combine_loads(surveyed, bodies.volume * groups.density + carried, scenario)
    load = load + loading.dead_factor * carried
    mass = loading.dead_factor * bodies.volume * groups.density + load

    def weigh(joints: Joints) -> Floats:
        stiffness = joint_stiffness(bodies, joints, groups.young, groups.support)
        return elastic_forces(bodies, joints, stiffness, mass, standing & ~groups.support, springs)

    joints = make_joints(surveyed, groups, scenario, weigh)
    notes: list[str] = []
    if is_fractured(scenario) and scenario.fracture.stands and len(joints):
        propped, notes = props_for(joints, weigh(joints))
        if not can(scenario.engine).forces:  # it shares loads by mass, and must stand that way
            down, room = np.array([0, 0, -1.0]), np.ones(len(joints))
            by_weight = find_loading(bodies, mass, joints, groups.support, standing, down, room)
            propped = np.maximum(propped, props_for(joints, by_weight.forces[..., 0])[0])
        if (propped > 1).any():
            joints = make_joints(surveyed, groups, scenario, weigh, propped=propped)
    if scenario.search.pattern == "courses" and len(joints):
        notes += spreading_feet(joints, weigh(joints), groups.support)
    schedule = make_schedule(surveyed, joints, scenario, ground_motion(scenario.event))
    schedule = replace(schedule, notes=[*schedule.notes, *notes])
    check_loading(surveyed, groups.support, schedule, scenario)
    check_deformable(scenario, can(scenario.engine))
    return Model(
        **vars(surveyed),
        scenario=scenario,
        groups=groups,
        joints=joints,
        standing=standing,
        schedule=schedule,
        load=load,
        loading=loading,
        meshed=mesh_blocks(surveyed.structure, groups.support, scenario),
        springs=springs,
        monitors=make_monitors(surveyed.structure, scenario),
        surroundings=terrain_around(surveyed.structure),
    )


def _without_markers(
    structure: Structure, scenario: Scenario
) -> tuple[Structure, dict[str, Floats]]:
    """Take out the meshes that only mark a volume to weaken."""
    volumes, markers = {}, np.zeros(len(structure), bool)
    for event in scenario.event:
        if isinstance(event, Weaken) and event.inside:
            markers |= (matched := select(structure.labels, [event.inside], "Weaken inside"))
            volumes[event.inside] = points = structure.take(np.flatnonzero(matched)).vertices
            if np.linalg.matrix_rank(points - points[0], 1e-6) < 3 or markers.all():
                raise InputError(
                    f"'{event.inside}' cannot mark a volume. Use a solid mesh of its own."
                )
    if not volumes:
        return structure, volumes
    dropped = structure.source[markers].tolist()
    return replace(structure.take(np.flatnonzero(~markers)), dropped=dropped), volumes
