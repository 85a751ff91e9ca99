"""Writes the files in programs/. It needs PyTorch and ExecuTorch, which the tests do not.

Usage: make_programs.py [NAME...]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import attention_programs
import operator_programs
import quantized_programs
import structure_programs
import torch
import xnnpack_programs
from program import Program

FOLDER = Path(__file__).parent / "programs"
MAKERS = [
    *attention_programs.MAKERS,
    *operator_programs.MAKERS,
    *quantized_programs.MAKERS,
    *structure_programs.MAKERS,
    *xnnpack_programs.MAKERS,
]


def make(maker: Callable[[], Program]) -> None:
    torch.manual_seed(0)
    maker().write(FOLDER / maker.__name__)


if __name__ == "__main__":
    makers = {maker.__name__: maker for maker in MAKERS}
    for name in sys.argv[1:] or makers:
        make(makers[name])
