"""Does this document say that this event happened? Event factuality in English and Chinese."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .configuration_hsan import HSANConfig
    from .configuration_trucidator import TrucidatorConfig
    from .errors import HSANError
    from .labels import LABELS
    from .modeling_hsan import HSANModel
    from .modeling_trucidator import TrucidatorModel
    from .processing_hsan import HSANProcessor
    from .runtime.loading import load

__all__ = [
    "LABELS",
    "HSANConfig",
    "HSANError",
    "HSANModel",
    "HSANProcessor",
    "TrucidatorConfig",
    "TrucidatorModel",
    "load",
]

# Each is imported when it is first used, as most of them need torch.
_MODULES = {
    "LABELS": "labels",
    "HSANConfig": "configuration_hsan",
    "HSANError": "errors",
    "HSANModel": "modeling_hsan",
    "HSANProcessor": "processing_hsan",
    "TrucidatorConfig": "configuration_trucidator",
    "TrucidatorModel": "modeling_trucidator",
    "load": "runtime.loading",
}

# Each library reads its switch when it is imported.
_NO_TELEMETRY = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "ORT_DISABLE_TELEMETRY": "1",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if __name__ == "hsan":  # pytest also imports this file, under the name of its folder
    from .runtime.import_hook import register_with_transformers

    for _name, _value in _NO_TELEMETRY.items():
        os.environ.setdefault(_name, _value)
    register_with_transformers()
