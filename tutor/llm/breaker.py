import threading
import time

FAILURES_TO_OPEN = 3
OPEN_SECONDS = 30


class Breaker:
    """One process's memory of whether a provider is failing."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.failures = 0
        self.next_try = 0.0

    def allows(self) -> bool:
        """While open, it lets one call through now and then, to find out whether the provider is back."""
        with self.lock:
            if self.failures < FAILURES_TO_OPEN:
                return True
            if time.monotonic() < self.next_try:
                return False
            self.next_try = time.monotonic() + OPEN_SECONDS
            return True

    def record(self, *, worked: bool) -> None:
        with self.lock:
            self.failures = 0 if worked else self.failures + 1
            self.next_try = time.monotonic() + OPEN_SECONDS
