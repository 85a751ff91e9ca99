"""Programs with the operators of `quantized_decomposed`."""

from typing import Any

import torch
from program import Method, Module, Program, reals
from torch.nn import functional

qd = torch.ops.quantized_decomposed
INT8 = (-128, 127, torch.int8)

# ExecuTorch leaves the out variants of these to whoever has kernels for them.
LIBRARY = torch.library.Library("quantized_decomposed", "FRAGMENT")
for operator in (qd.quantize_per_channel_group, qd.dequantize_per_channel_group):
    signature = str(operator.default._schema).removesuffix(") -> Tensor").replace("(", ".out(", 1)
    if not hasattr(operator, "out"):
        LIBRARY.define(f"{signature}, *, Tensor(a!) out) -> Tensor(a!)")


def bytes_of(*shape: int) -> Any:
    return torch.randint(-127, 128, shape, dtype=torch.int8)


def scales_of(*shape: int) -> Any:
    return torch.randint(1, 9, shape) / 512


def quantized_operators() -> Program:
    def forward(m: Any, x: Any, ids: Any) -> dict[str, Any]:
        narrow = qd.quantize_per_tensor(x, 0.011, 3, -100, 100, torch.int8)
        unsigned = qd.quantize_per_tensor(x, 0.023, 120, 0, 255, torch.uint8)
        scales, zeros = m.scales[:, 0].double() * 3, m.zeros[:, 0].long()
        channels = qd.quantize_per_channel(x, scales, zeros, 0, *INT8)
        chosen = qd.choose_qparams.tensor(x, -128, 127, 2**-12, torch.int8)
        dynamic = qd.quantize_per_tensor.tensor(x, *chosen, *INT8)
        by_token = qd.choose_qparams_per_token_asymmetric(x, torch.int8)
        tokens = qd.quantize_per_token(x, *by_token, *INT8)
        groups = qd.quantize_per_channel_group(x, m.scales * 3, m.zeros, *INT8, 2)
        packed = m.table.to(torch.uint8)
        return {
            "tensor": (narrow, qd.dequantize_per_tensor(unsigned, 0.023, 120, 0, 255, torch.uint8)),
            "channel": (channels, qd.dequantize_per_channel(channels, scales, zeros, 0, *INT8)),
            "dynamic": (*chosen, dynamic, qd.dequantize_per_tensor.tensor(dynamic, *chosen, *INT8)),
            "token": (tokens, qd.dequantize_per_token(tokens, *by_token, *INT8, torch.float32)),
            "group": [
                qd.dequantize_per_channel_group(q, m.scales, m.zeros, *INT8, 2, torch.float32)
                for q in (groups, m.table)
            ],
            "embedding": (
                qd.embedding_byte(m.table, m.scales[:, 0], None, -128, 127, ids),
                qd.embedding_byte(m.table, m.scales, m.zeros, -128, 127, ids),
                qd.embedding_4bit.dtype(packed, m.scales, None, -8, 7, ids, dtype=torch.float32),
                qd.embedding_2bit(packed, m.scales, None, -2, 1, ids),
            ),
        }

    zeros = torch.randint(-5, 5, (3, 2)).float()
    module = Module(forward, table=bytes_of(3, 4), scales=scales_of(3, 2), zeros=zeros)
    return Program({"forward": Method(module, [(reals(3, 4), torch.tensor([2, 0]))])})


def dynamic_linear() -> Program:
    def connect(m: Any, x: Any) -> Any:
        weights = qd.dequantize_per_channel(m.weights, m.scales, None, 0, -127, 127, torch.int8)
        return functional.linear(x, weights, m.bias)

    def by_tensor(m: Any, x: Any) -> Any:
        chosen = qd.choose_qparams.tensor(x, -128, 127, 2**-12, torch.int8)
        rounded = qd.quantize_per_tensor.tensor(x, *chosen, *INT8)
        return connect(m, qd.dequantize_per_tensor.tensor(rounded, *chosen, *INT8))

    def by_token(m: Any, x: Any) -> Any:
        chosen = qd.choose_qparams_per_token_asymmetric(x, torch.int8)
        rounded = qd.quantize_per_token(x, *chosen, *INT8)
        return connect(m, qd.dequantize_per_token(rounded, *chosen, *INT8, torch.float32))

    members = {"weights": bytes_of(3, 8), "scales": scales_of(3), "bias": reals(3)}
    return Program(
        {
            function.__name__: Method(Module(function, **members), [(reals(2, 2, 8),)])
            for function in (by_tensor, by_token)
        }
    )


def quantized_sum() -> Program:
    def forward(x: Any, y: Any) -> Any:
        return qd.add(x, 0.011, 3, 0, 255, y, 0.023, 120, 0, 255, 0.017, 90, 10, 200)

    inputs = (bytes_of(2, 4).to(torch.uint8), bytes_of(2, 4).to(torch.uint8))
    return Program({"forward": Method(Module(forward), [inputs])})


MAKERS = [quantized_operators, dynamic_linear, quantized_sum]
