"""The `hsan` console script.

Importing `hsan` registers its models with transformers, which takes seconds. This launcher is installed as a
package of its own so that it can skip that import: `hsan --help`, and commands that need no model, start at
once. Modules of the package therefore import from each other, never from `hsan` itself.
"""

import importlib.util
import sys


def main() -> int:
    spec = importlib.util.find_spec("hsan")
    assert spec is not None, "hsan is installed with its launcher"
    sys.modules.setdefault("hsan", importlib.util.module_from_spec(spec))

    from hsan.commands.main import main as run

    return run()
