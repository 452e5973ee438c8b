"""Tolerances and limits, in SI units."""

GRAVITY = 9.81

EDGE_WIDTH = 1e-3  # a narrower contact is an edge, and gets no joint
WELD_DISTANCE = 1e-5  # vertices this close are one, when a mesh needs mending
THINNEST_SOLID = 2e-5  # 2 x volume / surface; anything thinner is a sheet
CRUMBLING_TURN = 0.2  # rad: a member that has turned more is debris, and stays whole

MOST_CONSTRAINTS = 200_000  # unless the user says to go on
BYTES_PER_CONSTRAINT = 25_000  # an empty, its evaluated copy and Bullet's rows
MOST_ELEMENTS = 1_000_000
MOST_FILE_BYTES = 4 * 2**30  # also after unzipping
MOST_FRAMES = 100_000
LARGEST_MODEL = 100_000.0
