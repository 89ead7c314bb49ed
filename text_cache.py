"""What was made of the latest texts, so that a document or an event is prepared once for all its pairs."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

_MAX_CHARS = 1_000_000  # a document's index takes about 100 bytes a character
_MAX_TEXTS = 512

_T = TypeVar("_T")


class TextCache(Generic[_T]):
    """A cache that threads may share. The last text stays whatever its size. A pickle starts empty."""

    def __init__(self) -> None:
        self._values: OrderedDict[str, _T] = OrderedDict()
        self._chars = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple:
        return type(self), ()

    def get(self, text: str, make: Callable[[str], _T]) -> _T:
        with self._lock:
            if text in self._values:
                self._values.move_to_end(text)
                return self._values[text]
        value = make(text)
        with self._lock:
            if text not in self._values:
                self._values[text] = value
                self._chars += len(text)
            while len(self._values) > (1 if self._chars > _MAX_CHARS else _MAX_TEXTS):
                self._chars -= len(self._values.popitem(last=False)[0])
        return value
