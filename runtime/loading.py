from .storage import find_model, load_model


def load(model: str = "default", backend: str = "auto"):  # type: ignore[no-untyped-def]
    return load_model(find_model(model))
