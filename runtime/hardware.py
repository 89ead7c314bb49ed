"""What the processor at hand can do."""

import torch


def has_native_bfloat16(device_type: str = "cpu") -> bool:
    """Whether bfloat16 is done in hardware. Emulated, it is several times slower than float32."""
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device_type == "cpu" and any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))


def has_exact_int8() -> bool:
    """Whether sums of int8 products are exact. On x86 without VNNI they saturate at 16 bits."""
    features = torch.cpu.get_capabilities()
    return not features.get("avx2") or any(features.get(name) for name in ("avx_vnni", "avx512_vnni"))


def cpu_name() -> str:
    """The CPU's model, with the instruction sets that decide which back end suits it."""
    features = torch.cpu.get_capabilities()
    sets = (
        "avx2",
        "avx512_f",
        "avx_vnni",
        "avx512_vnni",
        "avx512_bf16",
        "amx_int8",
        "amx_bf16",
        "dot",
        "i8mm",
    )
    name = features.get("cpu_name") or features["architecture"]
    return f"{name} ({', '.join(name for name in sets if features.get(name))})"
