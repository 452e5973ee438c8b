"""How many threads the work may use."""

import os
from contextvars import ContextVar

THREADS: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return THREADS.get() or usable or 1
