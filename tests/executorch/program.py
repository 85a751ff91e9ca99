"""Exports a program with ExecuTorch, and writes down what PyTorch gives for it.

Beside each NAME.pte goes NAME.txt, which programs_test.cc plays from top to bottom:

    run METHOD TOLERANCE
    input LABEL TYPE [SHAPE] ELEMENTS...
    output LABEL TYPE [SHAPE] ELEMENTS...

A real output may be off by the tolerance, or that fraction of itself if it is larger than 1.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import executorch.kernels.quantized  # noqa: F401 (registers the quantized operators' out variants)
import torch
from executorch.exir import (
    EdgeCompileConfig,
    ExecutorchBackendConfig,
    to_edge,
    to_edge_transform_and_lower,
)


def reals(*shape: int) -> Any:
    """Seeded, and short in print."""
    return (torch.randn(shape) * 64).round() / 64


class Module(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """Calls `function`. If it has members, which are layers or buffers, it passes itself first."""

    def __init__(self, function: Callable[..., Any], **members: Any) -> None:
        super().__init__()
        self.function = function
        self.has_members = bool(members)
        for name, member in members.items():
            (self.register_buffer if torch.is_tensor(member) else self.add_module)(name, member)
        self.eval()

    def forward(self, *inputs: Any) -> Any:
        return self.function(self, *inputs) if self.has_members else self.function(*inputs)


@dataclass
class Method:
    module: Any  # It gives one output, or a dictionary of them by their labels.
    runs: Sequence[tuple[Any, ...]]  # The inputs of each. It is exported with the first.
    dynamic_shapes: Any = None
    tolerance: float = 1e-5

    def export(self) -> Any:
        shapes = self.dynamic_shapes
        if shapes is not None and isinstance(self.module, Module):
            shapes = (shapes,)
        return torch.export.export(copy.deepcopy(self.module), self.runs[0], dynamic_shapes=shapes)


def describe(role: str, label: object, value: Any) -> str:
    tensor = torch.as_tensor(value, dtype=torch.float64 if isinstance(value, float) else None)
    elements = (f"{x:.9g}" for x in tensor.detach().double().flatten().tolist())
    shape = ",".join(map(str, tensor.shape))
    dtype = str(tensor.dtype).removeprefix("torch.")
    return " ".join([role, str(label), dtype, f"[{shape}]", *elements])


@dataclass
class Program:
    methods: dict[str, Method]
    order: Sequence[str] = ()  # The method of each run. By default they come one after another.
    constants: dict[str, Any] = field(default_factory=dict)
    preserved: Sequence[Any] = ()  # Operators that export is not to decompose.
    passes: Sequence[Any] = ()
    partitioner: Any = None
    config: dict[str, Any] = field(default_factory=dict)  # For ExecutorchBackendConfig.
    is_recorded: bool = True  # Or else a test of its own says what to expect.

    def lower(self) -> Any:
        exported = {name: method.export() for name, method in self.methods.items()}
        edge_config = EdgeCompileConfig(_check_ir_validity=False, preserve_ops=list(self.preserved))
        options = {"compile_config": edge_config, "constant_methods": self.constants or None}
        if self.partitioner is None:
            edge = to_edge(exported, **options).transform(list(self.passes))
        else:
            edge = to_edge_transform_and_lower(
                exported, list(self.passes), [self.partitioner], **options
            )
        return edge.to_executorch(ExecutorchBackendConfig(**self.config))

    def record(self) -> list[str]:
        pending = {name: iter(method.runs) for name, method in self.methods.items()}
        order = self.order or [name for name, method in self.methods.items() for _ in method.runs]
        lines = []
        for name in order:
            inputs = next(pending[name])
            lines.append(f"run {name} {self.methods[name].tolerance}")
            lines += [describe("input", i, value) for i, value in enumerate(inputs)]
            with torch.no_grad():
                outputs = self.methods[name].module(*inputs)
            labelled = outputs if isinstance(outputs, dict) else {"result": outputs}
            for label, values in labelled.items():
                several = isinstance(values, tuple | list)
                lines += [describe("output", label, x) for x in (values if several else [values])]
        for name, value in self.constants.items():
            if not isinstance(value, str):
                lines += [f"run {name} 0", describe("output", "constant", value)]
        return lines

    def write(self, stem: Path) -> None:
        lowered = self.lower()
        stem.with_suffix(".pte").write_bytes(lowered.buffer)
        for data in lowered._tensor_data.values():
            stem.with_suffix(".ptd").write_bytes(bytes(data))
        if self.is_recorded:
            stem.with_suffix(".txt").write_text("\n".join(self.record()) + "\n", encoding="utf-8")
