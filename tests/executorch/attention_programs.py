"""Programs with the `llama` operators. ExecuTorch's own kernels give their outputs."""

from typing import Any

import executorch.extension.llm.custom_ops.custom_ops  # noqa: F401 (registers the operators)
import torch
from program import Method, Module, Program, reals
from torch.export import Dim

llama = torch.ops.llama
CAPACITY = 6


def cached_attention() -> Program:
    def forward(m: Any, query: Any, key: Any, position: Any) -> dict[str, Any]:
        steps, start = query.shape[1], position.item()
        torch._check(start >= 0)
        torch._check(start + steps <= CAPACITY)
        llama.update_cache(key, m.keys, start)
        places = torch.arange(steps).expand(2, steps) + start
        llama.update_cache_with_indices(-key, m.values, 0, CAPACITY - 1 - places)
        caches = (m.keys, m.values)
        return {
            "causal": llama.custom_sdpa(query, *caches, start, None, 0, True),
            "open": llama.custom_sdpa(query, *caches, start, None, 0, False, 0.3),
            "masked": llama.custom_sdpa(query, *caches, 0, m.mask[:steps]),
            "fused": llama.sdpa_with_kv_cache(
                query, key, -key, m.other_keys, m.other_values, start, steps, None, 0, True
            ),
        }

    names = ("keys", "values", "other_keys", "other_values")
    caches = {name: torch.zeros(2, CAPACITY, 2, 2) for name in names}
    module = Module(forward, mask=reals(4, CAPACITY), **caches)
    runs = [
        (reals(2, steps, 4, 2), reals(2, steps, 2, 2), torch.tensor(start))
        for steps, start in ((2, 0), (1, 2), (2, 3))
    ]
    length = {1: Dim("steps", min=1, max=3)}
    return Program({"forward": Method(module, runs, (length, length, None))})


def quantized_attention() -> Program:
    def operand(*shape: int) -> list[Any]:
        numbers = torch.randint(-100, 100, (*shape, 4), dtype=torch.int8)
        zeros = torch.randint(-9, 9, (*shape, 1), dtype=torch.int8)
        return [numbers, zeros, torch.randint(1, 9, (*shape, 1)) / 512]

    def forward(*inputs: Any) -> dict[str, Any]:
        def attend(heads_first: bool) -> Any:
            tables = [x for i, x in enumerate(inputs) if i % 3]
            return llama.custom_quantized_sdpa(
                *inputs[::3], 0, None, 0, True, None, *tables, heads_first
            )

        return {"steps_first": attend(False), "heads_first": attend(True)}

    inputs = (*operand(1, 2, 2), *operand(1, 2, 2), *operand(1, 2, 2))
    return Program({"forward": Method(Module(forward), [inputs])})


MAKERS = [cached_attention, quantized_attention]
