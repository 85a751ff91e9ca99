"""Exports torchvision's classifiers with ExecuTorch, each beside PyTorch's answer for one image.

Usage: export_classifiers.py FOLDER

Each program gets a folder with model.pte, input_0.npy, output_0.npy and case.json. Those that are
already there are kept.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import executorch.kernels.quantized  # noqa: F401 (registers the quantized operators' out variants)
import numpy as np
import torch
import torchvision
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer import xnnpack_quantizer
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

# Each with the side of its images.
NETWORKS: dict[str, tuple[Callable[[], Any], int]] = {
    "mobilenet_v2": (torchvision.models.mobilenet_v2, 224),
    "inception_v3": (
        lambda: torchvision.models.inception_v3(
            transform_input=True, aux_logits=False, init_weights=False
        ),
        299,
    ),
}
CALIBRATION_IMAGES = 4
FLOAT_TOLERANCE = 1e-4  # Of the output's range.
QUANTIZED_TOLERANCE = 8  # Steps.
# Another image must move some logit by this many tolerances, or a wrong answer could pass.
LEAST_VARIATION = 4


def make_images(count: int, side: int) -> Any:
    """A tint and ever fainter detail, as in photographs. Pooling would average plain noise away."""
    octaves = (torch.randn(count, 3, size, size) / size**0.4 for size in (1, 4, 16, 64, side))
    return sum(torch.nn.functional.interpolate(x, side, mode="bilinear") for x in octaves)


def initialize(network: Any, images: Any) -> None:
    """Seeds the weights, and gives each batch norm the statistics of what reaches it."""
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
        elif isinstance(layer, torch.nn.Linear):
            # All of the features' common mean would drown what depends on the image. With none of
            # it the steps are so fine that ExecuTorch's own runtime is off by 7.
            torch.nn.init.kaiming_normal_(layer.weight)
            layer.weight -= layer.weight.mean(dim=1, keepdim=True) / 2
        elif isinstance(layer, torch.nn.BatchNorm2d):
            # With biases near 0, each batch norm and ReLU magnifies a perturbation by a fifth. The
            # network is then chaotic, as no trained one is: one rounding changes all its logits.
            torch.nn.init.uniform_(layer.weight, 0.75, 1.25)
            torch.nn.init.uniform_(layer.bias, 1, 2)
            layer.momentum = 1
    # So that rounding noise stays far below the image's part, residual branches are faint, and
    # depthwise filters lean on their centres: otherwise the padding dominates a small image.
    for layer in network.modules():
        if getattr(layer, "use_res_connect", False):
            for parameter in layer.conv[-1].parameters():
                parameter /= 4
        elif getattr(layer, "groups", 1) > 1:
            layer.weight[..., 1, 1] *= 4
    network.train()(images)
    network.eval()


def quantize(network: Any, images: Any) -> Any:
    config = xnnpack_quantizer.get_symmetric_quantization_config(is_per_channel=True)
    quantizer = xnnpack_quantizer.XNNPACKQuantizer().set_global(config)
    observed = prepare_pt2e(torch.export.export(network, (images[:1],)).module(), quantizer)
    for image in images.split(1):
        observed(image)
    return convert_pt2e(observed)


def output_step(quantized: Any) -> float:
    (dequantize,) = quantized.graph.output_node().all_input_nodes
    return float(dequantize.args[1])


def write_case(folder: Path, program: bytes, image: Any, logits: Any, spec: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.pte").write_bytes(program)
    np.save(folder / "input_0.npy", image.numpy())
    np.save(folder / "output_0.npy", logits.numpy())
    # It comes last, so that an interrupted export is done again.
    (folder / "case.json").write_text(json.dumps(spec, indent=2) + "\n")


def export(name: str, kind: str, folders: list[Path]) -> None:
    """Writes the programs of one network and kind: the plain one, XNNPACK's, or both."""
    make_network, side = NETWORKS[name]
    torch.manual_seed(0)
    network, images = make_network(), make_images(CALIBRATION_IMAGES, side)
    initialize(network, images)
    if kind == "int8":
        network = quantize(network, images)

    image, others = images[:1].clone(), images[1:].split(1)
    logits = network(image)
    if kind == "int8":
        unit, tolerance = "steps", QUANTIZED_TOLERANCE * output_step(network)
        allowed: float = QUANTIZED_TOLERANCE
    else:
        unit, tolerance = "of the range", FLOAT_TOLERANCE * float(logits.max() - logits.min())
        allowed = FLOAT_TOLERANCE
    variation = max(float((network(x) - logits).abs().max()) for x in others) / tolerance
    if variation < LEAST_VARIATION:
        sys.exit(f"{name}: other images move the logits by only {variation:.2g} tolerances")
    spec = {
        "oracle": f"PyTorch {torch.__version__}",
        "kind": kind,
        "atol": [tolerance],
        "allowed": [allowed, unit],
        "variation": variation,
    }

    for folder in folders:
        print(f"Exporting {folder.name}", file=sys.stderr)
        edge = to_edge_transform_and_lower(
            torch.export.export(network, (image,)),
            partitioner=[XnnpackPartitioner()] if folder.name.endswith("_xnnpack") else [],
            compile_config=EdgeCompileConfig(_check_ir_validity=False),
        )
        write_case(folder, edge.to_executorch().buffer, image, logits, spec)


def main(root: Path) -> None:
    torch.set_grad_enabled(False)
    for name in NETWORKS:
        for kind in ("float32", "int8"):
            folders = [root / f"{name}_{kind}_{lowering}" for lowering in ("plain", "xnnpack")]
            if missing := [folder for folder in folders if not (folder / "case.json").exists()]:
                export(name, kind, missing)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
