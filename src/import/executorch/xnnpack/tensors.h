// The tensors of one call of a payload, and what each holds so far.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "baton/status.h"
#include "builder/builder.h"
#include "import/executorch/xnnpack/file.h"

namespace baton::executorch::xnnpack {

inline constexpr uint32_t kLeftOut = UINT32_MAX;

struct Operand {
  // Floats are float32, and integers carry their table.
  ir::Value stored = {};
  // Unless 0, the reader has to round these floats to 8 bits, with one scale for this many axes.
  int rounded_axes = 0;

  // What it stands for, in float32.
  ir::Value Real() const;
};

class Tensors {
 public:
  // All three must outlast it.
  Tensors(ir::Builder& b, const File& file, const NamedData& data)
      : b_(b), file_(file), data_(data) {}

  // Reads the payload's list of tensors, and gives its inputs their values.
  Status Declare(const std::vector<ir::Value>& inputs);

  // These two fail the builder. An operand that is left out is absent.
  Operand Read(uint32_t id);
  // Quantizes `real` if the tensor is declared so.
  void Write(uint32_t id, ir::Value real);

  Result<std::vector<ir::Value>> Outputs();

 private:
  struct Slot {
    const wire::Tensor* tensor = nullptr;
    const wire::QuantizedTensor* quantized = nullptr;
    ir::Value held = {};
  };

  Slot* Find(uint32_t id);
  Result<ir::Encoding> EncodingOf(const Slot& slot) const;
  Status Feed(Slot& slot, const std::vector<ir::Value>& inputs);
  Result<TensorInfo> LoadConstant(const Slot& slot) const;

  ir::Builder& b_;
  const File& file_;
  const NamedData& data_;
  std::map<uint32_t, Slot> slots_;
  std::map<uint32_t, uint32_t> output_ids_;  // By their places among the arguments.
};

}  // namespace baton::executorch::xnnpack
