#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "baton/export.h"
#include "baton/status.h"
#include "baton/tensor.h"

namespace baton {

// The tensors of one node of an app's own operator. It is valid during the call that receives it.
class BATON_API CustomNode {
 public:
  int input_count() const;
  int output_count() const;
  // An optional input that the node leaves out is a handle to nothing. Inputs must not be written.
  Tensor input(int index) const;
  Tensor output(int index) const;

  // Outputs have the types that the file declares, and the shapes that this gives them.
  Status SetOutputShape(int index, std::span<const int64_t> shape);

  struct Impl;

 private:
  explicit CustomNode(Impl& impl) : impl_(&impl) {}

  Impl* impl_;
};

// Computes one node for one interpreter, which owns it, and may replace it in a resize. Its errors
// are reported with the node's name.
class BATON_API CustomKernel {
 public:
  virtual ~CustomKernel() = default;

  // Checks the inputs and sets the outputs' shapes. It is called before the first Run and whenever
  // an input's shape has changed, and only constant inputs are sure to have their elements. An
  // output whose shape depends on those of other inputs is left for Run to set.
  virtual Status Prepare(CustomNode& node) = 0;

  virtual Status Run(CustomNode& node) = 0;
};

// Makes the kernel of a node that has these options, which stay valid while the kernel lives. It
// may be called from any thread that creates, resizes or runs an interpreter.
using CustomKernelFactory =
    std::function<Result<std::unique_ptr<CustomKernel>>(std::span<const std::byte> options)>;

}  // namespace baton
