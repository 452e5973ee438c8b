"""The contract of an engine. Every entry in the table of engines is held to it."""

from dataclasses import replace
from typing import get_args, get_type_hints

import numpy as np
import pytest
from pytest import approx

import tumbledown
from helpers import G, model_of, simulate, write_obj
from tumbledown.formats.result import SUMMARY
from tumbledown.geometry.solids import box
from tumbledown.loads.actions import actions_of
from tumbledown.model.engine import ALL_ACTIONS
from tumbledown.model.errors import InputError
from tumbledown.model.events import EVENTS
from tumbledown.model.scenario import Scenario
from tumbledown.pipeline.engines import ENGINES, can, check_engine, make_engine

DYNAMIC = [name for name in ENGINES if can(name).dynamic]
STATIC = [name for name in ENGINES if not can(name).dynamic]
STACK = {"post": box((0, 0, 0), (1, 1, 3)), "cap": box((0, 0, 3), (1, 1, 4))}
FRAME = 1 / 25
REMOVAL = {"kind": "remove", "match": ["post"], "at_s": 0.2}


def run(engine, folder, *events, seconds=0.6, **keys):
    source, output = write_obj(folder / "stack.obj", STACK), folder / "run"
    keys |= {"event": list(events), "report": False}
    if can(engine).dynamic:
        return tumbledown.run(source, output, engine=engine, seconds=seconds, **keys)
    tumbledown.check(source, output, **keys)
    return tumbledown.load_result(output)


def track(result, name):
    """(frames, 3) m from the first frame."""
    positions = np.asarray(result.positions_m[:, list(result.names).index(name)], float)
    return positions - positions[0]


def needs(engine, action):
    if action not in can(engine).actions:
        pytest.skip(f"{engine} has no {action}")


def test_a_scenario_can_choose_every_dynamic_engine():
    assert set(get_args(get_type_hints(Scenario)["engine"])) == set(DYNAMIC)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_stack_stands_and_its_result_has_what_the_engine_promises(engine, tmp_path):
    result = run(engine, tmp_path, seconds=0.2)
    assert make_engine(engine).name == result.summary["engine"] == engine
    assert (result.summary["verdict"], result.summary["joints_broken"]) == ("stands", 0)
    assert result.times_s[-1] == approx(0.2 if can(engine).dynamic else 0)
    assert np.diff(result.times_s) == approx(FRAME)
    assert result.positions_m.shape == (len(result.times_s), 2, 3)
    assert np.abs(result.rotations[..., 0]) == approx(1)
    assert np.abs(track(result, "cap")).max() < 1e-3
    assert (result.joint_forces is not None) == can(engine).forces
    assert (result.utilisation is not None) == can(engine).forces
    if can(engine).forces:
        weights = G * np.array([result.mass_kg.sum(), result.mass_kg[1]])
        assert np.sort(result.joint_forces[-1, :, 2]) == approx(-weights, rel=1e-3)


@pytest.mark.parametrize("engine", DYNAMIC)
def test_the_cap_falls_freely_from_the_moment_that_its_post_is_removed(engine, tmp_path):
    needs(engine, "removals")
    result = run(engine, tmp_path, REMOVAL)
    falling = np.maximum(result.times_s - 0.2, 0)
    assert -track(result, "cap")[:, 2] == approx(G * falling**2 / 2, rel=0.03, abs=2e-3)
    assert list(result.counted) == [False, True]
    assert np.isnan(result.broken_at_s).all()  # removed, which is not broken
    assert result.summary["verdict"] == "global collapse"


@pytest.mark.parametrize("engine", DYNAMIC)
def test_a_push_gives_a_falling_cap_its_impulse(engine, tmp_path):
    needs(engine, "forces")
    push = {"kind": "push", "match": ["cap"], "force_kn": [5, 0, 0], "at_s": 0.28, "over_s": 0.2}
    result = run(engine, tmp_path, REMOVAL, push)
    speed = np.diff(track(result, "cap")[-2:, 0])[0] / FRAME
    assert speed == approx(5e3 * 0.2 / result.mass_kg[1], rel=0.01)


@pytest.mark.parametrize("engine", DYNAMIC)
def test_a_moved_support_arrives_on_time(engine, tmp_path):
    needs(engine, "motions")
    move = {"kind": "move", "match": ["post"], "by_m": [0.05, 0, 0], "over_s": 0.4}
    result = run(engine, tmp_path, move)
    shifts = np.interp([0, 0.2, 0.4, 0.6], result.times_s, track(result, "post")[:, 0])
    assert shifts == approx([0, 0.025, 0.05, 0.05], abs=1e-4)


@pytest.mark.parametrize("engine", DYNAMIC)
def test_an_interrupted_run_is_kept_only_if_the_engine_streams(engine, tmp_path):
    needs(engine, "shaking")

    def interrupt(stage, done):
        if stage == "Simulating" and done > 0:
            raise KeyboardInterrupt

    shaking = {"kind": "sine", "over_s": 300, "acceleration_m_s2": [0.5, 0, 0]}
    with pytest.raises(KeyboardInterrupt):
        run(engine, tmp_path, shaking, seconds=300, progress=interrupt)
    assert (tmp_path / "run" / SUMMARY).exists() == can(engine).streams
    assert not list(tmp_path.rglob(".unfinished-*"))
    if can(engine).streams:
        result = tumbledown.load_result(tmp_path / "run")
        assert result.summary["verdict"] == "inconclusive"
        assert len(result.positions_m) == len(result.times_s) > 1


@pytest.mark.parametrize("engine", STATIC)
def test_a_static_engine_balances_a_push_and_names_the_events_that_it_leaves_out(engine, tmp_path):
    push = {"kind": "push", "match": ["cap"], "force_kn": [5, 0, 0], "over_s": 1}
    result = run(engine, tmp_path, push, {"kind": "strike", "match": ["cap"]})
    reaction = [-5e3, 0, G * result.mass_kg.sum()]
    assert result.summary["support_reaction_xyz_n"] == approx(reaction, rel=1e-3, abs=1)
    assert "leaves out the events strike" in result.summary["warnings"][-1].replace("'", "")


@pytest.mark.parametrize("engine", DYNAMIC)
def test_a_section_is_refused_unless_the_engine_keeps_it_in_its_plane(engine, tmp_path):
    keys = {"search": {"plane": "y"}, "seconds": 0.4}
    push = {"kind": "push", "match": ["cap"], "force_kn": [0, 5, 0], "over_s": 1}
    if not can(engine).sections:
        with pytest.raises(InputError, match=r"in its plane\. Choose the engine nscd"):
            run(engine, tmp_path, **keys)
        return
    fall = track(run(engine, tmp_path, REMOVAL, push, **keys), "cap")[-1]
    assert fall == approx([0, 0, -G * 0.2**2 / 2], rel=0.03, abs=1e-6)


def test_an_event_that_an_engine_cannot_carry_out_is_refused():
    model = model_of(STACK, event=[{"kind": "strike", "match": ["cap"]}])
    with pytest.raises(InputError, match=r"cannot carry out.*strike.*bullet or nscd"):
        check_engine("statics", model)


def test_every_kind_of_event_asks_for_an_action():
    model = model_of(STACK, event=[{**REMOVAL, "at_s": 0}])
    actions = actions_of(model)
    schedule = replace(model.schedule, depths={0: np.zeros((len(model.joints), 2))})  # for rain
    needed = {actions.of([event()], schedule).needs[kind] for kind, event in EVENTS.items()}
    needed |= set(actions.of([EVENTS["push"](ramp_s=1)], model.schedule).needs.values())
    assert needed == ALL_ACTIONS


@pytest.mark.parametrize("engine", DYNAMIC)
@pytest.mark.parametrize("load", [0.85, 1.15])
def test_a_single_threshold_holds_a_moment_as_a_force_at_one_metre(engine, load, tmp_path):
    """The moment is twice the weight in numbers, and the concrete alone would hold far less."""
    meshes = {"wall": box((-1, -1, -1), (0, 1, 1)), "beam": box((0, -0.1, -0.1), (4, 0.1, 0.1))}
    moment_knm = 2400 * G * 0.16 * 2 / 1e3
    rule = {"between": ["default", "default"], "compression_kn": moment_knm / load}
    keys = {"supports": "wall", "search": {"ground": False}, "joint": [rule]}
    result = simulate(tmp_path, meshes, 0.6, engine=engine, thresholds="single", **keys)
    assert result.summary["joints_broken"] == (load > 1) == (track(result, "beam")[-1, 2] < -0.5)
