"""Does this document say that this event happened? Event factuality in English and Chinese."""

if __name__ == "hsan":  # pytest also imports this file, under the name of its folder
    from .configuration_hsan import HSANConfig
    from .configuration_trucidator import TrucidatorConfig
    from .errors import HSANError
    from .labels import LABELS
    from .modeling_hsan import HSANModel
    from .modeling_trucidator import TrucidatorModel
    from .processing_hsan import HSANProcessor
    from .runtime.loading import load
    from .runtime.registration import register

    register()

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
