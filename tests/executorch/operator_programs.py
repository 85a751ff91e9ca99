"""Programs that between them call each ATen operator, with an output for each call."""

from collections.abc import Callable
from typing import Any

import torch
from program import Method, Module, Program, reals
from torch.nn import functional

aten = torch.ops.aten
Outputs = dict[str, Any]

# Export decomposes these unless it is told not to.
PRESERVED = """
    _embedding_bag adaptive_avg_pool1d arange avg_pool1d col2im fill.Scalar fill.Tensor floor_divide
    glu hardsigmoid hardswish linear logit masked_fill.Scalar narrow_copy ones pixel_shuffle
    pixel_unshuffle reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d
    replication_pad2d replication_pad3d roll rsub.Scalar select_scatter silu split_copy.Tensor
    squeeze_copy.dim stack t_copy transpose_copy.int tril triu unbind_copy.int
    var.dim zeros
"""


def program_of(function: Callable[..., Outputs], *inputs: Any) -> Program:
    names = (name.partition(".") for name in PRESERVED.split())
    preserved = [getattr(getattr(aten, name), overload or "default") for name, _, overload in names]
    return Program({"forward": Method(Module(function), [inputs])}, preserved=preserved)


def each(names: str, *arguments: Any, suffix: str = "") -> Outputs:
    return {name + suffix: getattr(torch, name)(*arguments) for name in names.split()}


def functions() -> Program:
    def forward(x: Any, n: Any, odd: Any) -> Outputs:
        return {
            **each("abs asinh atan ceil cos cosh erf exp expm1 floor neg reciprocal relu", x),
            **each("round sigmoid sign sin sinh tan tanh trunc", x),
            **each("acos asin atanh", x / 4),
            **each("acosh log log10 log1p log2 rsqrt sqrt", x + 4),
            **each("abs bitwise_not ceil exp logical_not neg relu sign", n, suffix="_int"),
            **each("isinf isnan", odd),
            "logit": torch.logit(x, 0.1),
            "clamp": (x.clamp(-0.5, 1), x.clamp(max=0), n.clamp(min=0.5), n.clamp(-1, 2)),
            "clamp_tensor": x.clamp(n, x.abs()),
            "hardtanh": functional.relu6(x * 4),
            "elu": (functional.elu(x, 0.5), functional.selu(x), functional.celu(x, 2.0)),
            "gelu": (functional.gelu(x), functional.gelu(x, approximate="tanh")),
            "glu": functional.glu(x),
            "leaky_relu": functional.leaky_relu(x, 0.2),
            "gates": (functional.silu(x), functional.hardswish(x), functional.hardsigmoid(x)),
            "convert": (x.int(), x.bool(), n.float(), (x / 3).half().float(), x.double()),
        }

    odd = torch.tensor([1, torch.inf, -torch.inf, torch.nan])
    return program_of(
        forward, torch.tensor([-2.5, -0.25, 0.5, 1.75]), torch.tensor([-3, 0, 1, 4]), odd
    )


def arithmetic() -> Program:
    def forward(x: Any, y: Any, n: Any, m: Any) -> Outputs:
        both = "add div floor_divide fmod maximum minimum mul remainder sub eq ge gt le lt ne"
        bits = "bitwise_and bitwise_or bitwise_xor"
        modes = ("floor", "trunc")
        return {
            **each(both + " atan2", x, y),
            **each(both + " logical_and logical_or logical_xor " + bits, n, m, suffix="_int"),
            **each("add div fmod mul remainder sub rsub eq ge gt le lt ne", n, 2.5, suffix="_2.5"),
            **each(bits + " bitwise_left_shift bitwise_right_shift", n, 2, suffix="_2"),
            **each("bitwise_left_shift bitwise_right_shift pow", n, m.abs()),
            **each("add mul lt", x, n, suffix="_mixed"),
            **each(bits + " add", x > 0, n > 0, suffix="_bool"),
            "alpha": (x.add(y, alpha=2), x.sub(y, alpha=0.5), torch.rsub(x, 1, alpha=3)),
            "scalar": (aten.add.Scalar(x, 1, 2), aten.sub.Scalar(n, 1), aten.mul.Scalar(x, 3)),
            "div_scalar": (
                aten.div.Scalar(n, 2),
                aten.div.Scalar_mode(n, 2, rounding_mode="floor"),
            ),
            "div_mode": [a.div(b, rounding_mode=r) for r in modes for a, b in ((x, y), (n, m))],
            "powers": (x**2, x.abs() ** -1.5, 2**x, n**2, x.abs() ** y),
            "where": (torch.where(x > 0, x, n), x.masked_fill(n > 0, -9)),
        }

    n = torch.tensor([-7, 0, 2, 7], dtype=torch.int32)
    return program_of(forward, reals(4), reals(2, 1), n, torch.tensor([2, -3, 2, -2]))


def movement() -> Program:
    def forward(x: Any) -> Outputs:
        row, image = x[0, 1], x.view(1, 1, 4, 3)
        pad = functional.pad
        return {
            "permute": (x.permute(2, 0, 1), aten.t_copy(x[1]), aten.transpose_copy(x, 0, -1)),
            "squeeze": (image.squeeze((0, 2)), aten.squeeze_copy.dim(image, 1), row.unsqueeze(-1)),
            "expand": (row.expand(2, -1), row.repeat(2, 2)),
            "join": (torch.cat([x[0], x[1, :1].int()], -2), torch.stack([row, -row], -1)),
            "split": (*aten.split_copy(x, 2, -1), *row.split([1, 2]), *aten.unbind_copy(x, 1)),
            "slice": (x[:, -1:, ::2], x[..., -1], x[:, :, 1:9], aten.narrow_copy(x, 2, -2, 2)),
            "slice_scatter": (
                x.slice_scatter(-x[..., :1], 2, 1, 2),
                x.slice_scatter(-x[..., :2], -1, step=2),
                x.select_scatter(-x[0], 0, -1),
            ),
            "reorder": (x.flip(0, -1), x.roll((1, -4), (0, 2)), x.roll(5)),
            "diagonal": (x.diagonal(1, 0, 2), x.diagonal(-1, 2, 1)),
            "strided": (x.as_strided((2, 3), (1, 4), 1), aten.unfold_copy(x.view(6, 2), 0, 3, 2)),
            "shuffle": (
                aten.pixel_shuffle(x.view(4, 1, 3), 2),
                aten.pixel_unshuffle(x.view(1, 1, 2, 6), 2),
            ),
            "pad": (pad(x[0], (1, -1, 0, 1), value=7), pad(row, (0, 2))),
            "pad_edges": [
                padding(y, margins)
                for mode in ("reflection", "replication")
                for y, margins in (
                    (x[0], [2, 1]),
                    (x[:1], [0, 1, 1, 0]),
                    (x[None], [1, 0, 0, 0, 0, 1]),
                )
                for padding in [getattr(aten, f"{mode}_pad{len(margins) // 2}d")]
            ],
            "full": (torch.full((2,), 3), torch.full_like(row, 0.5), torch.scalar_tensor(2.0)),
            "fill": (torch.zeros(2), torch.ones(1), aten.fill(row, 2), aten.fill(row, row[1])),
            "arange": (torch.arange(3), torch.arange(5, 0, -2), torch.arange(0.5, 1.6, 0.25)),
            "copy": (torch.empty(2, 3).copy_(row), row.clone()),
        }

    x = torch.arange(12.0).view(2, 2, 3)
    return program_of(forward, x)


def indexing() -> Program:
    def forward(x: Any, i: Any, j: Any) -> Outputs:
        matrix, mask = x[0], x[1] > 0
        updates = -x[1]
        return {
            "index": (x[:, i], x[:, i, j[:, :1] - 3], x[i, :, j[0, :2]], matrix[mask]),
            "index_put": (
                aten.index_put(x, [None, i], updates[0]),
                aten.index_put(x, [i * 0, None, i * 0], updates[:, :2], True),
                aten.index_put(matrix, [mask], x[0, 0, 0]),
                aten.index_put(x, [None, mask], x[:, :1, 0]),
            ),
            "select": (functional.embedding(i[None], matrix), x.index_select(-1, i)),
            "bags": [
                functional.embedding_bag(
                    j.flatten(), x.view(3, 4), i.flip(0) * 2, mode=mode, padding_idx=1
                )
                for mode in ("sum", "mean", "max")
            ],
            "gather": matrix.gather(1, j),
            "scatter": (
                matrix.scatter(1, j[:, :2], updates),
                matrix.scatter(1, j, 9.0),
                matrix.scatter_add(1, j, updates),
            ),
            "scatter_reduce": [
                matrix.scatter_reduce(1, j, updates, reduction, include_self=include_self)
                for reduction in ("sum", "prod", "mean", "amax", "amin")
                for include_self in (False, True)
            ],
            "masked": (
                x.masked_select(mask),
                matrix.masked_scatter(mask, x),
                mask.flatten().nonzero(),
            ),
            "triangle": (x.tril(), matrix.triu(1)),
            "bucketize": [torch.bucketize(j, i.flip(0), right=right) for right in (False, True)],
            "bucketize_number": aten.bucketize.Scalar(0.5, i.flip(0)),
            "repeat_interleave": torch.repeat_interleave(j[0], output_size=4),
        }

    j = torch.tensor([[2, 0, 2], [1, 0, 0]])
    return program_of(forward, reals(2, 2, 3), torch.tensor([1, 0]), j)


def reductions() -> Program:
    def forward(x: Any, n: Any) -> Outputs:
        return {
            **each("amax amin any argmax argmin max mean min prod sum var", x, suffix="_all"),
            **each("amax amin argmax argmin max mean min prod sum", x, -2, True),
            **each("any cummax cummin cumsum max sum", n, 1, suffix="_int"),
            "axes": (x.sum((0, -1)), (x > 1).any((0, 2)), (x > 0).sum(0), x[0, 0, 0].sum(0)),
            "var": (x.var(1, False), x.var((0, 2), correction=2), *torch.var_mean(x, 2)),
            "topk": (*x.topk(2), *x.topk(1, 0, largest=False)),
            "sort": (*x.sort(1), *n.sort(stable=True, descending=True)),
            "cdist": [aten._cdist_forward(x[0], x[1], p, None) for p in (0, 1, 2, 3, torch.inf)],
            "pdist": torch.pdist(x.view(4, 3)),
        }

    return program_of(forward, reals(2, 2, 3), torch.tensor([[3, 1, 1, 4], [0, 0, 0, 0]]))


def layers() -> Program:
    def forward(x: Any, w: Any, b: Any) -> Outputs:
        f, matrix, variance = functional, w.view(2, 8), b.abs() + 0.5
        return {
            "conv": (
                f.conv2d(x, w, b, (2, 1), (1, 0), (1, 2)),
                f.conv2d(x, w[:, :1], None, 2, groups=2),
                f.conv1d(x[:, :, 0], w[:, :, 0], b, padding=1),
                f.conv3d(x[None], w[:, None], b, 2),
                f.conv_transpose2d(x[..., :2, :2], w, b, 2, 1, (1, 0)),
            ),
            "max_pool": (
                f.max_pool2d(x, 2, ceil_mode=True),
                *f.max_pool2d(x[0], 2, 2, 1, (1, 2), return_indices=True),
                f.max_pool3d(x[None], 2),
            ),
            "avg_pool": (
                f.avg_pool2d(x, 3, 2, 1),
                f.avg_pool2d(x, 3, 2, 1, True, False),
                f.avg_pool2d(x, 2, divisor_override=3),
                f.avg_pool1d(x[0], 2, 1, 1),
                f.adaptive_avg_pool1d(x[0], 3),
                f.avg_pool3d(x[None], 2),
                f.adaptive_avg_pool2d(x, (2, 3)),
                f.adaptive_avg_pool3d(x, (1, 2, 2)),
            ),
            "fold": f.fold(x.view(1, 4, 6), (3, 3), 2, (1, 2), 1, (2, 1)),
            "batch_norm": (
                f.batch_norm(x, b, variance, -b, b),
                f.instance_norm(x, weight=b),
                *aten._native_batch_norm_legit(w, b, None, True, 0.1, 1e-5),
            ),
            "layer_norm": torch.native_layer_norm(w, (2, 2), w[0, 0], None, 1e-3),
            "group_norm": torch.native_group_norm(w, b, -b, 2, 2, 4, 1, 1e-3),
            "softmax": (matrix.softmax(0), matrix.log_softmax(-1)),
            "products": (
                torch.addmm(b, matrix, matrix.t(), beta=2, alpha=0.5),
                matrix @ matrix.t(),
                torch.bmm(w[0], w[1]),
                f.linear(w, w[0, 0], b),
            ),
        }

    return program_of(forward, reals(1, 2, 3, 4), reals(2, 2, 2, 2), reals(2))


def spelled_out() -> Program:
    def forward(x: Any, mask: Any) -> Outputs:
        attend = functional.scaled_dot_product_attention
        return {
            "attention": (attend(x, x, x), attend(x, x, x, mask)),
            "hardswish": functional.hardswish(x * 4),
            "restrided": x.as_strided((6, 1, 2), (2, 12, 1)),
        }

    # The second query sees no key.
    mask = torch.tensor([[1, 0, 1], [0, 0, 0], [0, 1, 1]]).bool()
    return Program({"forward": Method(Module(forward), [(reals(1, 2, 3, 2), mask)])})


def resampling() -> Program:
    def forward(x: Any, grid: Any) -> Outputs:
        resize = functional.interpolate
        return {
            "nearest": (resize(x, (2, 7)), resize(x, scale_factor=1.4)),
            "bilinear": [
                resize(x, size, factor, "bilinear", align)
                for size, factor in (((1, 6), None), (None, (0.7, 1.3)))
                for align in (False, True)
            ],
            "antialias": [
                resize(x, (4, 2), mode=mode, align_corners=align, antialias=True)
                for mode in ("bilinear", "bicubic")
                for align in (False, True)
            ],
            "grid_sample": [
                functional.grid_sample(x, grid, mode, padding, padding == "border")
                for mode, padding in (
                    ("bilinear", "zeros"),
                    ("nearest", "border"),
                    ("bicubic", "reflection"),
                )
            ],
        }

    return program_of(forward, reals(1, 1, 3, 5), reals(1, 2, 3, 2))


def spectra() -> Program:
    def forward(x: Any) -> Outputs:
        fast, slow = torch.fft.rfft(x, dim=0, norm="ortho"), torch.fft.rfft(x)
        return {
            "forward": [torch.view_as_real(z) for z in (fast, slow, aten._conj_physical(slow))],
            "magnitude": slow.abs(),
            "back": (torch.fft.irfft(fast, dim=0), torch.fft.irfft(slow, 5, norm="forward")),
        }

    return program_of(forward, reals(4, 5))


MAKERS = [
    functions,
    arithmetic,
    movement,
    indexing,
    reductions,
    layers,
    spelled_out,
    resampling,
    spectra,
]
