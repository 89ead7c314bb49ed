"""Say whether documents state that events happened."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*")


def run(args: argparse.Namespace) -> int:
    raise NotImplementedError
