import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

# For answers that are cut off to save what was written, and settle its cost.
SECONDS_TO_SAVE = 2


@contextmanager
def until_stopped() -> Iterator[None]:
    """Leave the block on the first signal to stop, and let no later one interrupt the stopping."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        numbers.append(signal.SIGHUP)

    def leave(number: int, frame: FrameType | None) -> None:
        for each in numbers:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, leave)
    with suppress(KeyboardInterrupt):
        yield
