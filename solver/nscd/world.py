"""The engine's state, and one time step of non-smooth contact dynamics."""

import numpy as np

from ...model.arrays import Bools, Floats, Ints, into
from ...model.limits import GRAVITY
from ...model.model import Model
from ...model.quality import quality_of
from ...model.threads import thread_count
from . import tuning
from .collision.detection import CollisionDetector
from .collision.hulls import Hulls
from .constraints.batch import IMPULSE, IMPULSE_ROWS, ROWS, SECTIONS, ConstraintArrays, Layout
from .constraints.forecast import STEADY_SWEEP_FACTOR, Forecast
from .constraints.gauss_seidel import NORM_COLUMNS, solve_constraints
from .constraints.graph import colour_graph, find_active, lay_out
from .constraints.mount import prepare_mounts, store_mounts
from .constraints.stages import prepare_batches, read_batches, store_batches
from .constraints.sweep_plan import sweep_plan
from .crushing import Crushing
from .earth import Earth
from .energies import elastic_energies, kinetic_energies
from .freezing import Freezer
from .integrate import integrate_positions, integrate_velocities, update_inverse_masses
from .mounts import make_mounts
from .pinching import hold_pinched
from .punching import Punching
from .runtime.records import aligned_zeros
from .runtime.simd import WIDTH
from .runtime.threads import ThreadPool
from .runtime.vectors import compose, normalised
from .sections.advance import advance_sections
from .sections.pool import Lags, SectionPool
from .sections.promotion import find_promotions, start_sections
from .setup import make_constraints
from .shocks import Shocks
from .state import (
    ASLEEP,
    AWAKE,
    ENERGIES,
    FIBRE_KIND,
    INPUT,
    READING,
    SEAT_KIND,
    STEP_CONTEXT,
    Records,
)
from .stopwatch import Stopwatch

_FULL_TENSOR = [[1, 2, 4], [2, 3, 5], [4, 5, 6]]  # the columns of `inverse_masses`, as 3 x 3


class World:
    """Rigid bodies, and the contacts and bonds between them. `state.py` describes the records."""

    def __init__(
        self,
        model: Model,
        bodies: Records,
        hulls: Hulls,
        step: float,
        plane: int,
        *,
        sagging: bool = True,
    ) -> None:
        self.settings, count = model.scenario.nscd, len(bodies)
        self.quality, self.stopwatch = quality_of(model), Stopwatch()
        self.tolerance = self.quality.tolerance
        self.bodies, self.pool = bodies, ThreadPool(thread_count())
        self.joined = joined = make_constraints(model, bodies, step, sagging=sagging)
        self.slots, self.constraints, self.bonds = joined.slots, joined.constraints, joined.bonds
        self.joints, self.readings = len(self.slots), np.zeros(len(self.slots), READING)
        self.contexts = self._make_contexts(model, step, plane)
        self.context = self.contexts[0]
        self.context["damping"], lags = self._viscosities(step)
        self.fibres = SectionPool(model, joined.joints, self.bonds, lags)
        self.punching = Punching(model, self)
        self.mounts, self.earth = make_mounts(model), Earth(model, joined.joints, bodies)

        # A pair has the lower of its two frictions, so balls and the ground get the highest.
        friction = model.groups.friction[model.groups.of_element]
        friction = np.r_[friction, np.full(count - len(friction), friction.max())]
        self.detector = CollisionDetector(hulls, friction, self.pool.threads)
        self.path_ahead = np.zeros(count)

        # The velocities, and the solver's further row for them.
        self.solver_velocities = aligned_zeros(2, count * WIDTH)
        self.velocity = self.solver_velocities[0].reshape(count, WIDTH)
        self.previous_velocity = aligned_zeros(count, WIDTH)
        self.inverse_masses = aligned_zeros(count, WIDTH)
        self.batches = aligned_zeros(0, ROWS, WIDTH)
        self.island = np.arange(count)  # sleepers with the same number wake together
        self.spent, self.initial_elastic_energy = np.zeros(len(ENERGIES)), 0.0
        self.plan, self.forecast = sweep_plan(self.settings), Forecast()
        self.steps = self.sweeps = self.unconverged = 0
        self.residual = 0.0  # of the last step
        self.step_set_at = 0.0, 0  # the time and the count of steps when their length last changed
        self.crushing, self.freezer = Crushing(model, self), Freezer(self)
        self.shocks = Shocks(self)
        self.set_state([], AWAKE)

    def _make_contexts(self, model: Model, step: float, plane: int) -> Records:
        settings, contexts = self.settings, np.zeros(1, STEP_CONTEXT)
        context = contexts[0]
        context["step"], context["plane"], context["gravity"] = step, plane, (0, 0, -GRAVITY)
        context["theta"], context["restitution"] = settings.theta, settings.restitution
        context["speculative_distance"] = min(
            tuning.SPECULATIVE_SHARE * np.median(model.bodies.thickness),
            tuning.MAX_SPECULATIVE_DISTANCE,
        )
        context["widest_gap"] = self.joined.ties["gap"].max()
        return contexts

    def _viscosities(self, step: float) -> tuple[float, Lags]:
        """The bonds' `damping`, and the lags of fibres and dry joints, for a step of this length.

        A dashpot c times the stiffness damps the frequency omega by the ratio c omega / 2. The
        theta method acts as one with c = (2 theta - 1) h, and the fibres' backward Euler as one
        with c = h. Both count toward the stated ratio.
        """
        settings = self.settings
        frequency = 2 * np.pi * settings.damping_hz or self.joined.frequency
        damping = max(2 * settings.damping_ratio / frequency - (2 * settings.theta - 1) * step, 0)
        lag = max(damping / step + 2 * settings.theta - 1, 1)
        return damping, (lag, max(self.quality.seat_viscosity_s / step, 1))

    def step(self, *, trial: bool = False) -> None:
        """Moreau and Jean's step. A trial finds the impulses, and lets nothing move or break."""
        lap = self.stopwatch.lap
        free_motion = self.integrate_velocities()
        lap("integration")
        self.find_contacts()
        lap("collision")
        if self.context["changed"]:
            self._colour_graph()
        while self.freezer.any_frozen and self.freezer.thaw_touched():
            self._colour_graph()
        lap("colouring")
        self._prepare_constraints()
        lap("preparation")
        sweeps, residual = self._solve_constraints(free_motion, careful=trial)
        lap("sweeps")
        if trial:
            self._finish_trial()
            return
        self._store_constraints(self.layout)
        if len(self.mounts):
            store_mounts(self.contexts, self.velocity, self.mounts, self.spent)
        lap("storing")
        self.punching.measure(self)
        self.shocks.break_bonds()
        hold_pinched(self, residual)
        lap("failures")
        self.integrate_positions(self.bodies)
        lap("integration")
        if len(self.sections):
            self._advance_sections()
        lap("sections")
        self.crushing.advance()
        lap("failures")
        if len(self.watched):
            self._promote_joints()
        lap("sections")
        self.punching.release(self)
        lap("failures")
        self.count_step(sweeps, residual)

    # The stages of a step, in their order.

    def integrate_velocities(self) -> float:
        return integrate_velocities(
            self.contexts, self.bodies, self.velocity, self.previous_velocity, self.path_ahead
        )

    def find_contacts(self) -> None:
        self.detector.find_contacts(self)

    def _colour_graph(self) -> None:
        active = self.active_constraints()
        self.crushing.mark_pairs(active)
        self.active, group = len(active), np.empty(len(active), np.int64)
        colour_graph(self.slots, self.state, active, np.empty(len(self.bodies), np.int64), group)
        lanes, kinds, self.colours = lay_out(active, group)
        if len(lanes) > len(self.batches):
            self.batches = aligned_zeros(len(lanes) * 9 // 8, ROWS, WIDTH)
        self.layout: Layout = self.batches[: len(lanes)], lanes, kinds
        self.norms = np.zeros((len(lanes), NORM_COLUMNS), np.float32)
        self.spent_by_chunk = np.zeros((len(lanes) // tuning.BATCHES_PER_CHUNK + 1, len(ENERGIES)))
        joints = active[: np.searchsorted(active, self.joints)]
        kind = self.slots["kind"][joints]
        self.sections = joints[kind == FIBRE_KIND]
        may_need_fibres = (kind == SEAT_KIND) | self.fibres.faces["has_fibres"][joints]
        self.watched = joints[may_need_fibres & (kind != FIBRE_KIND)]
        self.punching.watch(self, active)
        if self.freezer.any_frozen:
            self.freezer.find_border(active)
        self.context["changed"] = False

    def _prepare_constraints(self) -> None:
        self.earth.prepare(self)
        body_tables = self.previous_velocity, self.inverse_masses
        arguments = self.contexts, self.bodies, body_tables, self._arrays(), self.layout
        self.pool.run(self.active, prepare_batches, *arguments)
        if len(self.mounts):
            prepare_mounts(self.contexts, self.bodies, self.previous_velocity, self.mounts)
        self.crushing.prepare()

    def _solve_constraints(self, free_motion: float, *, careful: bool) -> tuple[int, float]:
        batches, lanes, kinds = self.layout
        self.limit_sweeps(len(lanes), careful=careful, steady=self.forecast.is_steady(self.layout))
        work = batches, kinds, self.norms, self.solver_velocities, *self._arrays()[SECTIONS:]
        arguments = self.contexts, self.colours, free_motion + 1e-300, work, self.mounts
        self.forecast.advance(self.layout)
        sweeps, residual = self.pool.run(self.active, solve_constraints, *arguments, self.plan)
        self.forecast.note(self.layout, sweeps, is_solved=residual <= self.context["tolerance"])
        return sweeps, residual

    def _store_constraints(self, layout: Layout) -> None:
        self.spent_by_chunk[:] = 0
        velocities = self.previous_velocity, self.velocity
        arguments = self.contexts, velocities, self._arrays(), layout, self.spent_by_chunk
        self.pool.run(self.active, store_batches, *arguments)
        self.spent += self.spent_by_chunk.sum(axis=0)

    def integrate_positions(self, bodies: Records) -> None:
        velocities = self.previous_velocity, self.velocity
        integrate_positions(self.contexts, bodies, velocities, self.inverse_masses, self.spent)

    def _advance_sections(self) -> None:
        fibres, step = self.fibres, self.context["step"]
        if fibres.courses:
            fibres.courses.weigh(self.sections, self.slots, self.constraints, fibres.laws, step)
        spent = np.zeros((len(self.sections) // tuning.SECTIONS_PER_CHUNK + 1, len(ENERGIES)))
        arguments = self.contexts, self.sections, self._arrays(), fibres.laws, fibres.heavy_shares
        self.pool.run(tuning.SECTION_COST * len(self.sections), advance_sections, *arguments, spent)
        self.spent += spent.sum(axis=0)

    def _promote_joints(self, *, compiling: bool = False) -> None:
        """Turn the joints whose cheap law no longer holds into fibre sections."""
        watched, shares = self.watched[:0] if compiling else self.watched, self.fibres.heavy_shares
        promoted, records = np.empty_like(watched), self._arrays()[:4]  # no fibres yet
        count = find_promotions(self.contexts, self.bodies, watched, records, shares, promoted)
        if count or compiling:
            self.fibres.provide(promoted := promoted[:count], self.slots, self.bonds)
            arguments = self.contexts, self.bodies, promoted, self._arrays(), self.fibres.laws
            start_sections(*arguments, self.spent)

    def count_step(self, sweeps: int, residual: float) -> None:
        self.sweeps, self.residual = self.sweeps + sweeps, residual
        self.unconverged += not residual <= self.context["tolerance"]
        self.advance_clock()

    def advance_clock(self) -> None:
        self.steps += 1
        time, steps = self.step_set_at
        self.context["time"] = time + (self.steps - steps) * self.context["step"]

    # What the stages need.

    def _arrays(self) -> ConstraintArrays:
        fibres = self.fibres
        return self.slots, self.constraints, self.bonds, fibres.faces, fibres.sections, fibres.packs

    def _finish_trial(self) -> None:
        """Keep the impulses as the first step's warm start, and undo the rest."""
        batches, lanes, kinds = self.layout
        count = self.constraints["impulse"].shape[1]
        impulses = batches[:, IMPULSE::IMPULSE_ROWS][:, :count].transpose(0, 2, 1)
        self.constraints["impulse"][lanes[lanes >= 0]] = impulses[lanes >= 0]
        self.velocity[:] = self.previous_velocity
        # The last stages run on nothing, so that they compile now and not in the first step.
        self._store_constraints((batches[:0], lanes[:0], kinds[:0]))
        self.integrate_positions(self.bodies[:0])
        self._advance_sections()
        self._promote_joints(compiling=True)
        self.shocks.break_bonds(compiling=True)
        self.punching.measure(self, at_rest=True)
        self.fibres.watch(self.bonds)
        self.fibres.seat(self.read_forces()["wrench"][: self.joints].astype(float))
        self.context["changed"] = True
        self.initial_elastic_energy = self.elastic_energy().sum() + self.mounts["energy"].sum()

    def limit_sweeps(self, batches: int, *, careful: bool, steady: bool = False) -> None:
        """Set the solver's limit and tolerance. It is `careful` about the forces at rest."""
        affordable = min(tuning.SWEEP_BUDGET // max(batches, 1), tuning.MAX_SWEEP_LIMIT)
        least = tuning.MIN_SWEEP_LIMIT * (STEADY_SWEEP_FACTOR if steady else 1)
        chosen = round(self.quality.sweep_factor * max(affordable, least))
        limit = self.settings.most_sweeps or chosen
        factor = tuning.INITIAL_SOLVE_FACTOR if careful else 1
        self.context["most_sweeps"] = limit * factor
        self.context["tolerance"] = self.tolerance / factor

    def active_constraints(self) -> Ints:
        """Those of bodies that are awake. This wakes the sleepers that such bodies touch."""
        active, to_wake = np.empty(len(self.slots), np.int32), np.empty(len(self.bodies), np.int32)
        while True:
            roster = self.detector.roster.update(self.slots, self.state)
            count, sleepers = find_active(self.slots, roster, self.state, active, to_wake)
            if not sleepers:
                return active[:count]
            self.wake(to_wake[:sleepers])

    # Acting on the world between steps.

    def set_step(self, step: float) -> None:
        """Go on with steps of another length. Forces cannot be read until one has been taken."""
        context, old = self.context, float(self.context["step"])
        # The stored poses lead the clock by a share of the step, so they move by its change.
        path, context["step"] = self.bodies["path"].copy(), (1 - context["theta"]) * (step - old)
        velocities, unbooked = (self.velocity, self.velocity), np.zeros(len(ENERGIES))
        integrate_positions(self.contexts, self.bodies, velocities, self.inverse_masses, unbooked)
        self.bodies["path"] = path + np.abs(self.bodies["path"] - path)
        self.constraints["impulse"] *= step / old
        self.mounts["impulse"] *= step / old
        context["step"], context["changed"] = step, True
        context["damping"], lags = self._viscosities(step)
        self.fibres.follow_step(lags, step / old)
        self.step_set_at = float(context["time"]), self.steps

    def set_state(self, rows: Ints | list[int], state: int) -> None:
        """Make these bodies FIXED, ASLEEP or AWAKE."""
        self.bodies["state"][rows] = state
        self.state = self.bodies["state"].copy()
        self.freezer.mark(self.state)
        self.is_awake = bool((self.state == AWAKE).any())
        update_inverse_masses(self.bodies, self.inverse_masses)
        self.context["changed"] = True

    def wake(self, rows: Ints | None = None) -> None:
        """Wake the islands of these bodies, or all."""
        chosen = (self.state == ASLEEP) | self.freezer.frozen
        if rows is not None:
            chosen &= np.isin(self.island, self.island[rows])
        if chosen.any():
            self.set_state(np.flatnonzero(chosen), AWAKE)

    def apply_impulses(self, impulse: Floats) -> None:
        """`impulse` is (bodies, 6), about the centroids. Its work is booked as input."""
        before, inverse = self.kinetic_energy().sum(), self.inverse_masses.astype(float)
        angular = into(inverse[:, _FULL_TENSOR], impulse[:, 3:])
        linear = inverse[:, :1] * impulse[:, :3] * (np.arange(3) != self.context["plane"])
        self.velocity[:, :6] += np.hstack([linear, angular])
        self.spent[INPUT] += self.kinetic_energy().sum() - before

    def release(self, chosen: Bools, state: int) -> float:
        """Make these joints seats, or with FREE end them. Returns the strain energy that is lost.

        Their thrust is shared among the four corners, to warm start the contact.
        """
        slots, impulses = self.slots[: self.joints], self.constraints["impulse"]
        joints = np.flatnonzero(chosen)
        joints = joints[slots["state"][joints] > state]
        lost = self.elastic_energy(joints).sum()
        rows = joints[slots["kind"][joints] != SEAT_KIND]
        impulses[rows] = np.maximum(impulses[rows, 2:3], 0) / 4 * np.tile([0, 0, 1], 4)
        slots["state"][joints], slots["kind"][joints] = state, SEAT_KIND
        self.fibres.faces["energy"][joints], self.context["changed"] = 0, True
        return float(lost)

    # Reading the world.

    def read_forces(self) -> Records:
        """Each constraint's `READING`, from the last step in which it was awake."""
        read_batches(self.contexts, self.bodies, self.slots, self.layout, self.readings)
        return self.readings

    def positions(self) -> Floats:
        """The centroids at the context's time. Those that the bodies store are ahead of it."""
        lead = (1 - self.context["theta"]) * self.context["step"]
        return self.bodies["position"] - lead * self.velocity[:, :3].astype(float)

    def rotations(self) -> Floats:
        """The bodies' quaternions at the context's time, to go with `positions`."""
        lead = (1 - self.context["theta"]) * self.context["step"]
        x, y, z = -lead / 2 * self.velocity[:, 3:6].astype(float).T
        turned = compose((1.0, x, y, z), tuple(self.bodies["rotation"].T))
        return np.column_stack(normalised(turned))

    def kinetic_energy(self) -> Floats:
        """Of each body; zero unless it is awake."""
        energy = np.empty(len(self.bodies))
        kinetic_energies(self.bodies, self.velocity, energy)
        return energy

    def elastic_energy(self, joints: Ints | None = None) -> Floats:
        """Of these joints, or of each."""
        joints = np.arange(self.joints) if joints is None else joints
        energy = np.empty(len(joints))
        elastic_energies(joints, self._arrays()[:5], energy)
        return energy

    def energies(self) -> dict[str, float]:
        """The strain energy beyond that at the start, and what has been put in or lost."""
        spent = dict(zip(ENERGIES, self.spent, strict=True))
        elastic = self.elastic_energy().sum() + self.mounts["energy"].sum()
        return {"elastic": elastic - self.initial_elastic_energy, **spent}

    def field(self) -> Floats | None:
        """The displacements and stresses within bodies. Rigid ones have none."""
        return None
