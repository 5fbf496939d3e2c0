"""Work done on other threads, a bounded way ahead of its use."""

import contextlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def map_ahead(
    function: Callable[[T], R], items: Iterable[T], *, threads: int, ahead: int
) -> Generator[R, None, None]:
    """Like map, with up to `ahead` calls pending. Once it is closed, none is running."""
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def read_ahead(items: Iterator[T], ahead: int) -> Iterator[Iterator[T]]:
    """The same items, made on another thread until the block ends. None of them may be None."""
    coming = map_ahead(lambda _: next(items, None), count(), threads=1, ahead=ahead)
    with contextlib.closing(coming):
        yield iter(coming.__next__, None)
