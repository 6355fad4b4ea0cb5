"""Options that the design commands share."""

from __future__ import annotations

import argparse


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="folder to write to")
    parser.add_argument("--force", action="store_true", help="overwrite files that are there")


def add_tool_link_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tool-link",
        default="tool0",
        metavar="LINK",
        help="the arm's link that carries it, with +z toward the fingertips (default tool0)",
    )
