"""Programs that are lowered to XNNPACK."""

from typing import Any

import structure_programs
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer import xnnpack_quantizer
from executorch.exir.pass_base import PassResult
from program import Method, Module, Program, reals
from quantized_programs import INT8, qd, scales_of
from torch import nn
from torch.export import Dim
from torch.nn import functional
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e


def lowered(**methods: Method) -> Program:
    return Program(methods, partitioner=XnnpackPartitioner())


def quantized(module: Any, x: Any, **options: Any) -> Method:
    config = xnnpack_quantizer.get_symmetric_quantization_config(**options)
    quantizer = xnnpack_quantizer.XNNPACKQuantizer().set_global(config)
    observed = prepare_pt2e(torch.export.export(module, (x,)).module(), quantizer)
    observed(x)
    return Method(convert_pt2e(observed), [(x,)])


def xnnpack_elementwise() -> Program:
    def forward(x: Any, y: Any) -> dict[str, Any]:
        positive = x.abs() + 0.5
        return {
            "arithmetic": (x - y, (x * y).relu(), y / positive, -x, x**2),
            "extremes": (x.maximum(y), x.minimum(y), x.clamp(-0.25, 0.5)),
            "rounded": (x.floor(), x.ceil()),
            "roots": (positive.sqrt(), positive.rsqrt()),
            "functions": (positive.log(), x.exp(), x.sin(), x.cos(), x.tanh(), x.sigmoid()),
            "gelu": (functional.gelu(x), functional.gelu(x, approximate="tanh")),
            "sloped": (functional.elu(x, 0.5), functional.leaky_relu(x, 0.25)),
            "hardswish": functional.hardswish(x * 3),
            "softmax": x.softmax(-1),
        }

    return lowered(forward=Method(Module(forward), [(reals(2, 3), reals(3))]))


def xnnpack_movement() -> Program:
    def forward(x: Any, y: Any) -> dict[str, Any]:
        return {
            "joined": [torch.cat([x, -x, y, x, -y][:count], count % 3) for count in range(2, 6)],
            "padded": (functional.pad(x, (1, 0, 0, 1)), functional.pad(x, (0, 2), value=1.5)),
            "moved": (x.permute(2, 0, 1), x.view(-1, 2), x[:, :, 1:3], y.clone()),
        }

    return lowered(forward=Method(Module(forward), [(reals(1, 2, 3), reals(1, 2, 3))]))


def xnnpack_layers() -> Program:
    def convolutions(m: Any, x: Any) -> dict[str, Any]:
        return {name: layer(x) for name, layer in m.named_children()}

    def pools(x: Any) -> dict[str, Any]:
        return {
            "average": functional.avg_pool2d(x, 3, 2, 1, count_include_pad=False),
            "global": x.mean((2, 3), keepdim=True),
            "max": functional.max_pool2d(x, (2, 3), 2, (0, 1), ceil_mode=True),
            "dilated": functional.max_pool2d(x, 2, 1, 1, dilation=2),
            "resized": [
                functional.interpolate(x, (3, 6), mode="bilinear", align_corners=corners)
                for corners in (False, True)
            ],
        }

    def products(m: Any, x: Any, y: Any) -> dict[str, Any]:
        return {"linear": m.linear(x), "transposed": x[0] @ m.matrix, "batch": x @ y}

    layers = {
        "same": nn.Sequential(nn.Conv2d(4, 2, 3, padding=1), nn.Hardtanh(-0.5, 0.25)),
        "strided": nn.Conv2d(4, 2, (3, 2), (2, 1), (1, 2), (1, 2), groups=2, bias=False),
        "depthwise": nn.Conv2d(4, 8, 3, 2, 1, groups=4),
        "transposed": nn.ConvTranspose2d(4, 2, (2, 3), (2, 1), (0, 1), (1, 0), groups=2),
        "sloped": nn.PReLU(4),
    }
    layers["sloped"].weight.data = reals(4)
    weights = Module(products, linear=nn.Linear(3, 2), matrix=reals(3, 2))
    return lowered(
        convolutions=Method(Module(convolutions, **layers), [(reals(1, 4, 3, 3),)]),
        pools=Method(Module(pools), [(reals(1, 2, 5, 4),)]),
        products=Method(weights, [(reals(2, 2, 3), reals(2, 3, 1))]),
    )


def xnnpack_quantized() -> Program:
    def forward(m: Any, x: Any) -> Any:
        y = m.first(x).relu()
        y = torch.cat([y + m.depthwise(y), y * y], 1)
        y = functional.max_pool2d(m.transposed(y), 2)
        return m.linear(functional.adaptive_avg_pool2d(y, 1).flatten(1))

    module = Module(
        forward,
        first=nn.Conv2d(2, 3, 3, 2, 1),
        depthwise=nn.Conv2d(3, 3, 3, padding=1, groups=3),
        transposed=nn.ConvTranspose2d(6, 4, 2, 2),
        linear=nn.Linear(4, 5),
    )
    # The pool then averages nine numbers. An even count would often give a tie.
    x = torch.randn(1, 2, 6, 6)
    return lowered(
        by_channel=quantized(module, x, is_per_channel=True), by_tensor=quantized(module, x)
    )


def xnnpack_dynamically_quantized() -> Program:
    def in_blocks(m: Any, x: Any) -> Any:
        chosen = qd.choose_qparams_per_token_asymmetric(x, torch.int8)
        rounded = qd.quantize_per_token(x, *chosen, *INT8)
        x = qd.dequantize_per_token(rounded, *chosen, *INT8, torch.float32)
        weights = qd.dequantize_per_channel_group(
            m.weights, m.scales, m.zeros, -8, 7, torch.int8, 32, torch.float32
        )
        return functional.linear(x, weights)

    # PyTorch has one scale for the input and XNNPACK one for each row or image, so there is one.
    # The inputs are not `reals`, which often lie just halfway between two levels.
    dynamic = {"is_per_channel": True, "is_dynamic": True}
    weights, zeros = torch.randint(-8, 8, (3, 64), dtype=torch.int8), torch.zeros(3, 2)
    blocks = Module(in_blocks, weights=weights, scales=scales_of(3, 2), zeros=zeros)
    return lowered(
        int8=quantized(nn.Linear(8, 3), torch.randn(1, 8), **dynamic),
        int4=quantized(
            nn.Linear(7, 3), torch.randn(1, 7), **dynamic, weight_qmin=-8, weight_qmax=7
        ),
        blocks=Method(blocks, [(torch.randn(2, 64),)]),
        convolution=quantized(nn.Conv2d(2, 3, 3, 2, 1), torch.randn(1, 2, 4, 4), **dynamic),
        transposed=quantized(nn.ConvTranspose2d(2, 3, 2, 2), torch.randn(1, 2, 2, 2), **dynamic),
    )


def xnnpack_arguments() -> Program:
    def resized(m: Any, x: Any) -> Any:
        return m.linear(m.conv(x).permute(0, 2, 3, 1).reshape(-1, 3))

    module = Module(resized, conv=nn.Conv2d(2, 3, 3, 2, 1), linear=nn.Linear(3, 2))
    runs = [(reals(1, 2, height, 3),) for height in (5, 8, 4)]
    image = reals(1, 2, 3, 4).to(memory_format=torch.channels_last)
    return lowered(
        channels_last=Method(nn.Conv2d(2, 3, 2), [(image,)]),
        halves=structure_programs.halves().methods["forward"],
        resized=Method(module, runs, ({2: Dim("height", min=4, max=8)},)),
        scalars=Method(Module(lambda x, y: (x + 1) * y), [(reals(), reals())]),
    )


def xnnpack_network() -> Program:
    return lowered(**structure_programs.network().methods)


def xnnpack_external_weights() -> Program:
    def tag_weights(module: Any) -> Any:
        for node in module.graph.find_nodes(op="placeholder"):
            node.meta["custom"] = {"delegate_constant_tag": "weights"}
        return PassResult(module, True)

    program = lowered(forward=Method(nn.Linear(5, 2), [(reals(1, 5),)]))
    program.passes = [tag_weights]
    return program


MAKERS = [
    xnnpack_elementwise,
    xnnpack_movement,
    xnnpack_layers,
    xnnpack_quantized,
    xnnpack_dynamically_quantized,
    xnnpack_arguments,
    xnnpack_network,
    xnnpack_external_weights,
]
