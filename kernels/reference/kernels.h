// The kernels that define what each operator means. Everything else is tested against them.
#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.h"
#include "baton/status.h"
#include "graph/op.h"
#include "graph/operands.h"

namespace baton::reference {

struct Kernel {
  Op op;
  // Computes a node whose shape rule has passed and whose tensors have memory. It allocates
  // nothing, and fails only for what the elements themselves hold.
  Status (*compute)(const Operands& node);
  // The scratch that `compute` needs, from the shapes alone. Null if none.
  int64_t (*scratch_bytes)(const Operands& node) = nullptr;

  // `compute`, unless there is nothing to write: the other axes of an empty tensor can be huge.
  Status Run(const Operands& node) const;
  int64_t ScratchBytes(const Operands& node) const {
    return scratch_bytes != nullptr ? scratch_bytes(node) : 0;
  }
};

// Every operator has one, except those that the interpreter runs itself.
const Kernel* FindKernel(Op op);

// Computes a node outside any run, once its shapes are inferred. Its outputs then point into the
// buffers that are returned, one for each. After a failure they point nowhere.
Result<std::vector<Buffer>> Evaluate(const Node& node, std::span<TensorView> tensors);

}  // namespace baton::reference
