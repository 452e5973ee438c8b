"""Rough steps cast doubt on a verdict, however long the run goes on after them."""

from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from tumbledown.solver.nscd.convergence import Convergence


def doubt_after(residuals):
    world = SimpleNamespace(tolerance=1e-4, residual=0, settings=SimpleNamespace(most_sweeps=0))
    convergence = Convergence(world, is_draft=False)
    for world.residual in residuals:
        convergence.count_step()
    return convergence.doubt()


@given(st.integers(0, 5000), st.integers(1000, 20000))
def test_quiet_steps_do_not_thin_a_doubt(before, after):
    shaken = [1e-3, *[1e-4] * 7] * 125
    doubt = doubt_after([0] * before + shaken + [0] * after)
    assert doubt.reason.startswith("125 of the")
    assert not doubt.voids


def test_rough_steps_that_are_far_apart_leave_no_doubt():
    assert doubt_after([1e-3, *[1e-4] * 11] * 500) is None
