"""A run's members, reactions and histories as columns, and the choice among all its tables."""

from collections.abc import Sequence

import numpy as np

from ..builder.cross_sections import SHAPES, CrossSections
from ..model.arrays import Floats, Ints, texts
from ..model.envelopes import MEMBER_FORCES
from ..model.errors import InputError, suggest
from ..model.structure import uncut_name
from .envelopes import envelopes_of, sections_of
from .measures.courses import follow
from .run import Run
from .tables import Columns, element_columns, joint_columns

TABLES = ("elements", "joints", "members", "reactions", "history", "steps")


def columns_of(run: Run, name: str, frames: Sequence[int] = ()) -> Columns:
    """Elements and joints get further columns for each of the `frames`."""
    match name:
        case "elements":
            return element_columns(run, frames)
        case "joints":
            return joint_columns(run, frames)
        case "members":
            return member_columns(run)
        case "reactions":
            return reaction_columns(run)
        case "history":
            return _history_columns(run)
        case "steps":
            return _step_columns(run)
    raise InputError(f"There is no table '{name}'. {suggest(str(name), TABLES)}")


def _identities(run: Run, sections: CrossSections) -> Columns:
    result, labels = run.result, run.subject.structure.labels
    first = np.unique(sections.member_of, return_index=True)[1]
    names = zip(result.names[first], labels["parent"][first], strict=True)
    return {
        "global_id": result.global_ids[first],
        "name": texts([uncut_name(name) if cut else name for name, cut in names]),
        **{key: labels[key][first] for key in ("class", "storey")},
        "material": run.subject.material[first],
    }


def member_columns(run: Run) -> Columns:
    result, sections, envelopes = run.result, sections_of(run), envelopes_of(run)
    count, sides = len(sections.shape), np.append(sections.member_of, -1)[result.joint_pairs]
    sides[sides[:, 0] == sides[:, 1], 1] = -1  # a joint within a member counts once

    def highest(of_joints: Floats | None) -> Floats | None:
        if of_joints is None:
            return None
        maxima = np.zeros(count + 1)
        np.fmax.at(maxima, sides.ravel(), of_joints.repeat(2))
        return maxima[:-1]

    def counted(times: Floats) -> Ints:
        return np.bincount(sides[np.isfinite(times)].ravel() + 1, minlength=count + 1)[1:]

    forces = [None] * 5 if envelopes.member_forces is None else envelopes.member_forces.T
    mass = np.bincount(sections.member_of, result.mass_kg)
    return {
        **_identities(run, sections),
        "shape": texts(list(SHAPES))[sections.shape],
        "pieces": np.bincount(sections.member_of),
        "sections": np.bincount(sections.member, minlength=count),
        "mass_kg": mass,
        **{f"peak_{name}": peaks for name, peaks in zip(MEMBER_FORCES, forces, strict=True)},
        "utilisation": highest(result.utilisation),
        "plastic_rotation_rad": highest(envelopes.plastic_rotation_rad),
        "joints_yielded": counted(envelopes.yielded_at_s),
        "joints_broken": counted(result.broken_at_s),
        "fallen_kg": np.bincount(sections.member_of, result.mass_kg * run.fallen(run.last)),
    }


def reaction_columns(run: Run) -> Columns:
    """A row for each member that the ground, a support or a spring has borne."""
    envelopes = envelopes_of(run)
    if envelopes.reaction_low is None or envelopes.reaction_high is None:
        raise InputError(
            f"{run.result.folder} has no reactions, because Bullet reports no forces. Use contact "
            "dynamics, or the static check."
        )
    columns = _identities(run, sections_of(run))
    for k, axis in enumerate("xyz"):
        columns[f"min_reaction_{axis}_n"] = envelopes.reaction_low[:, k]
        columns[f"max_reaction_{axis}_n"] = envelopes.reaction_high[:, k]
    borne = np.isfinite(envelopes.reaction_low[:, 0])
    return {name: column[borne] for name, column in columns.items()}


def _vector_columns(name: str, vectors: Floats) -> Columns:
    stem, _, unit = name.rpartition("_")
    return {f"{stem}_{axis}_{unit}": part for axis, part in zip("xyz", vectors.T, strict=True)}


def _history_columns(run: Run) -> Columns:
    result, courses = run.result, follow(run)
    columns = {
        "time_s": result.times_s,
        "max_displacement_m": courses["displacement"],
        "fallen_mass_fraction": courses["fallen"],
        "joints_yielded": yielded_by_frame(run),
        "joints_broken": courses["broken"],
        "base_shear_n": courses["base_shear"],
    }
    for name in () if result.history is None else result.history.dtype.names:
        values = np.asarray(result.history[name])
        columns |= {name: values} if values.ndim == 1 else _vector_columns(name, values)
    return columns


def yielded_by_frame(run: Run) -> Ints:
    """How many joints have yielded so far, whether or not they have broken since."""
    return np.searchsorted(np.sort(run.yielded_at), run.result.times_s + 1e-6)


def _step_columns(run: Run) -> Columns:
    steps = run.result.envelopes
    if not steps or steps.step_reactions_n is None or steps.step_monitors is None:
        raise InputError(
            f"{run.result.folder} has no record of its steps. Run it with contact dynamics "
            "(--engine nscd), or ask for the table 'history'."
        )
    columns = {"time_s": steps.step_times_s} | _vector_columns("reaction_n", steps.step_reactions_n)
    for number, name in enumerate(run.result.summary["monitors"]):
        columns |= _vector_columns(f"{name}_displacement_m", steps.step_monitors[:, number, 0])
        columns |= _vector_columns(f"{name}_force_n", steps.step_monitors[:, number, 1])
    return columns
