import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


@contextmanager
def importing() -> Iterator[None]:
    """What is imported lasts as long as the process, so no collection need look at it, now or during a request."""
    gc.disable()
    try:
        yield
        _freeze_once()
    finally:
        gc.enable()


@cache
def _freeze_once() -> None:
    """A process that loads a function again, as the local stack's can, has made other things by then."""
    gc.freeze()
