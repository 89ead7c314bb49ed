"""Train a model from a recipe: accelerate launch train.py RECIPE --output-dir DIR [name=value ...]"""

import sys

from hsan.commands.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
