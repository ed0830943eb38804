"""Threads for the models, which let go of the interpreter while they compute."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from django.conf import settings

MOST_THREADS = 8


@cache
def threads(purpose: str) -> ThreadPoolExecutor:
    """Work that waits for other threads needs another purpose than theirs, or it could take all their places."""
    return ThreadPoolExecutor(min(settings.CORES, MOST_THREADS), thread_name_prefix=purpose)


os.register_at_fork(after_in_child=threads.cache_clear)  # Threads do not survive a fork.
