"""Registering the models with transformers as soon as a program imports it, and no sooner.

That import takes seconds, and predicting does not need it.
"""

import copy
import importlib
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def register_with_transformers() -> None:
    hook = _Hook()
    sys.meta_path.insert(0, hook)
    hook.register_if_ready()


class _Hook(threading.local):
    """Watches the import of transformers, and of our own modules.

    One of ours may be what imports transformers. It is only half built then, so registering waits for it.
    """

    depth = 0

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> Any:
        if name != "transformers" and not name.startswith("hsan."):
            return None
        others = (other for other in sys.meta_path if not isinstance(other, _Hook))
        specs = (other.find_spec(name, path, target) for other in others if hasattr(other, "find_spec"))
        spec: ModuleSpec | None = next(filter(None, specs), None)
        if spec and spec.loader:
            loader = spec.loader = copy.copy(spec.loader)  # the original may serve other modules
            execute = loader.exec_module

            def watched(module: ModuleType) -> None:
                del loader.exec_module
                self.depth += 1
                try:
                    execute(module)
                finally:
                    self.depth -= 1
                self.register_if_ready()

            loader.exec_module = watched  # type: ignore[method-assign]
        return spec

    def register_if_ready(self) -> None:
        if sys.modules.get("transformers") and not self.depth and self in sys.meta_path:
            sys.meta_path.remove(self)
            importlib.import_module(".registration", __package__).register()
