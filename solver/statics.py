"""Linear statics of rigid elements on elastic joints."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg, splu

from ..model.arrays import Bools, Floats
from ..model.joints import Bodies, Joints

_ITERATIONS = 1500


def joint_rows(bodies: Bodies, joints: Joints) -> Floats:
    """(J, 2, 6, 6): how the shift and turn of either element strain a joint.

    The strain is the second element's shift at the anchor, and its turn, against the first's,
    on the contact's axes u, v and normal.
    """
    axes = joints.contacts.axes
    rows = np.zeros((len(joints), 2, 6, 6))
    for side, sign in enumerate((-1, 1)):
        arm = joints.anchor - bodies.centroid[joints.pairs[:, side]]
        rows[:, side, :3, :3] = rows[:, side, 3:, 3:] = sign * axes
        rows[:, side, :3, 3:] = sign * np.cross(arm[:, None], axes)
    return rows


def solve(
    joints: Joints, rows: Floats, stiffness: Floats, free: Bools, loads: Floats
) -> tuple[Floats, Floats]:
    """The elements' motion (E, 6, L) and the joints' strain (J, 6, L) under L cases of load.

    `stiffness` is (J, 6) and `loads` is (E, 6, L). Each free element needs a path to a held one.
    """
    motion, count = np.zeros(loads.shape), int(free.sum())
    if not count:
        return motion, np.zeros((len(joints), *loads.shape[1:]))
    number = np.append(np.where(free, np.cumsum(free) - 1, -1), -1)[joints.pairs]
    moving = number >= 0
    start = np.r_[0, np.cumsum(moving.sum(axis=1))]
    shape = (6 * len(joints), 6 * count)
    strain = sparse.bsr_matrix((rows[moving], number[moving], start), shape)
    force = sparse.bsr_matrix(
        ((rows * stiffness[:, None, :, None])[moving], number[moving], start), shape
    )
    matrix = (strain.T @ force).tocsc()
    scale = sparse.diags(matrix.diagonal() ** -0.5)
    matrix = (scale @ matrix @ scale).tocsc()
    # Axis-aligned joints couple few of the six motions; rounding must not fill in the rest.
    matrix.data[np.abs(matrix.data) < 1e-13] = 0
    matrix.eliminate_zeros()
    right = scale @ loads[free].reshape(6 * count, -1)
    # Frames and walls factorise with little fill. A thick mass of blocks does not.
    if count <= 1500 or len(joints) < 3.6 * count:
        matrix += 1e-13 * sparse.identity(6 * count, format="csc")
        options = {"SymmetricMode": True}
        found = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options).solve(right)
    else:
        found = np.column_stack(
            [cg(matrix.T, b, rtol=1e-4, maxiter=_ITERATIONS)[0] for b in right.T]
        )
    found = scale @ found
    motion[free] = found.reshape(count, 6, -1)
    return motion, (strain @ found).reshape(len(joints), 6, -1)
