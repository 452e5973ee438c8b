"""How many threads the work may use."""

import os
from contextvars import ContextVar

THREADS: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    return THREADS.get() or os.cpu_count() or 1
