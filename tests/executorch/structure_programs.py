"""Programs for what lies around the operators: memory, methods, state, shapes and branches."""

from typing import Any

import torch
from executorch.exir.passes import MemoryPlanningPass
from executorch.exir.passes.init_mutable_pass import InitializedMutableBufferPass
from program import Method, Module, Program, reals
from torch import nn
from torch._higher_order_ops import map as map_rows
from torch.export import Dim


def small_network() -> Any:
    norm = nn.BatchNorm2d(4)
    norm.running_mean, norm.running_var = reals(4), reals(4).abs() + 0.5
    pool = [nn.MaxPool2d(2), nn.Flatten()]
    return nn.Sequential(nn.Conv2d(2, 4, 3, padding=1), norm, nn.ReLU6(), *pool, nn.Linear(16, 3))


def network() -> Program:
    return Program({"forward": Method(small_network().eval(), [(reals(1, 2, 4, 4),)])})


def external_weights() -> Program:
    return Program(network().methods, config={"external_constants": True})


def channels_last() -> Program:
    def forward(m: Any, x: Any) -> dict[str, Any]:
        y = m.conv(x)
        plain = y.contiguous()
        return {"last": y, "flat": plain.flatten(), "back": plain.to(memory_format=last) + 1}

    last = torch.channels_last
    module = Module(forward, conv=nn.Conv2d(2, 3, 2).to(memory_format=last))
    return Program({"forward": Method(module, [(reals(1, 2, 3, 4).to(memory_format=last),)])})


def halves() -> Program:
    module = Module(lambda m, x: m.linear(x.view(2, 2)).relu(), linear=nn.Linear(2, 3).half())
    return Program({"forward": Method(module, [(reals(4).half(),)], tolerance=1e-3)})


def methods() -> Program:
    def passes(x: Any) -> dict[str, Any]:
        y = x + 1
        return {"input": x, "sum": y, "again": y, "view": y.view(1, 2), "number": 7}

    def scalars(x: Any, count: int) -> dict[str, Any]:
        return {"tensor": x * count, "number": count + 1}

    return Program(
        {
            "encode": Method(Module(passes), [(reals(2),)]),
            "forward": Method(Module(torch.neg), [(reals(3),)]),
            "scalars": Method(Module(scalars), [(reals(2), 3), (reals(2), 5)], (None, Dim.DYNAMIC)),
        },
        constants={
            "get_max_seq_len": 128,
            "get_name": "tiny",
            "get_scale": 0.5,
            "get_table": torch.tensor([1, 2]),
            "use_cache": True,
        },
        config={
            "memory_planning_pass": MemoryPlanningPass(
                alloc_graph_input=False, alloc_graph_output=False
            )
        },
    )


def attend(m: Any, x: Any, position: Any) -> dict[str, Any]:
    before = m.total.view(4) * 1
    m.cache.index_copy_(1, position, x)
    m.total.add_(x.sum())
    return {"before": before, "cache": m.cache.view(2, 3).sum(0), "total": m.total * 2}


def state() -> Program:
    module = Module(attend, cache=torch.zeros(1, 3, 2), total=reals(2, 2))
    runs = [(reals(1, 1, 2), torch.tensor([position])) for position in (0, 2, 0)]
    passes = [InitializedMutableBufferPass(["total"])]
    return Program({"forward": Method(module, runs)}, config={"passes": passes})


def state_in_place() -> Program:
    program = state()
    program.config |= {"run_reinplace_pass": True, "emit_mutable_buffer_names": True}
    return program


def shared_state() -> Program:
    total = torch.zeros(2)
    return Program(
        {
            "add": Method(Module(lambda m, x: m.total.add_(x) * 1, total=total), [(reals(2),)] * 2),
            "scale": Method(Module(lambda m, x: m.total * x, total=total), [(reals(2),)] * 3),
        },
        order=["scale", "add", "scale", "add", "scale"],
        config={"memory_planning_pass": MemoryPlanningPass(share_mutable_buffers=True)},
    )


def private_state() -> Program:
    def add(m: Any, x: Any) -> Any:
        return m.total.add_(x) * 1

    return Program(
        {name: Method(Module(add, total=torch.zeros(2)), [(reals(2),)] * 2) for name in "ab"},
        order="abab",
    )


def dynamic_shapes() -> Program:
    def forward(m: Any, x: Any) -> dict[str, Any]:
        length = x.shape[1]
        y = m.norm(m.linear(x))
        scores = (y @ y.transpose(1, 2)).softmax(-1) * torch.ones(length, length).tril()
        return {
            "attended": (scores @ y).view(length * 2, 2),
            "tail": x[:, 2:].squeeze(0),
            "steps": torch.arange(length) / (length - 1),
            "last": x[:, length - 1],
            "joined": torch.cat([x, x[:, -1:].expand(1, length, 2)], 1).mean(-1),
            "convolved": m.conv(x.transpose(1, 2)),
            "length": length + 1,
        }

    module = Module(forward, linear=nn.Linear(2, 4), norm=nn.LayerNorm(4), conv=nn.Conv1d(2, 1, 2))
    runs = [(reals(1, length, 2),) for length in (5, 8, 4)]
    return Program({"forward": Method(module, runs, ({1: Dim("length", min=4, max=8)},))})


def window() -> Program:
    def forward(x: Any, position: Any) -> Any:
        start = position.item()
        torch._check(start >= 0)
        torch._check(start + 2 <= len(x))
        return x.narrow(0, start, 2)

    runs = [(reals(5), torch.tensor(start)) for start in (1, 3)]
    return Program({"forward": Method(Module(forward), runs)})


def strides() -> Program:
    def forward(x: Any) -> dict[str, Any]:
        return {"scaled": [x * torch.ops.aten.sym_stride.int(x, axis) for axis in (0, 1, 2)]}

    runs = [(reals(2, height, width),) for height, width in ((2, 3), (3, 2))]
    shapes = ({1: Dim("height", max=4), 2: Dim("width", max=4)},)
    return Program({"forward": Method(Module(forward), runs, shapes)})


def numbers() -> Program:
    def forward(x: Any, n: Any) -> dict[str, Any]:
        size, item = x.shape[0], n.item()
        real = torch.sym_float(size) / 2
        return {
            "scaled": x * real,
            "integers": (-size, size * item, size - item, item // size, item % size),
            "extremes": (torch.sym_max(size, item), torch.sym_min(size, item)),
            "rounded": (round(real), torch.sym_int(real * 1.5), real.__ceil__()),
            "chosen": torch.sym_ite(torch.sym_not(size > item), size, item * 2),
            "truths": (size > item, size < item, size >= item, size <= item, size == item),
        }

    runs = [(reals(size), torch.tensor(item)) for size, item in ((5, -7), (7, 7))]
    return Program({"forward": Method(Module(forward), runs, ({0: Dim("size", max=8)}, None))})


def branches() -> Program:
    def forward(m: Any, x: Any, y: Any) -> dict[str, Any]:
        def if_true(a: Any, b: Any) -> Any:
            inner = torch.cond(b.sum() > 0, torch.sin, torch.cos, (a,))
            return m.linear(inner), b.view(1, 2) * 2

        def if_false(a: Any, b: Any) -> Any:
            return a - b, a.view(1, 2).clone()

        first, second = torch.cond(x.sum() > 0, if_true, if_false, (x * 2, y))
        return {"first": first + x, "second": second}

    x, y = reals(2).abs(), reals(2).abs()
    module = Module(forward, linear=nn.Linear(2, 2))
    return Program({"forward": Method(module, [(x, y), (-x, y), (x, -y)])})


def loop() -> Program:
    module = Module(lambda x: map_rows(torch.sin, x))
    return Program({"forward": Method(module, [(reals(2, 2),)])}, is_recorded=False)


def random() -> Program:
    module = Module(
        lambda x: (torch.rand(64), torch.rand(64), torch.randn(64), torch.randperm(5), -x)
    )
    return Program({"forward": Method(module, [(reals(1),)])}, is_recorded=False)


MAKERS = [
    network,
    external_weights,
    channels_last,
    halves,
    methods,
    state,
    state_in_place,
    shared_state,
    private_state,
    dynamic_shapes,
    window,
    strides,
    numbers,
    branches,
    loop,
    random,
]
