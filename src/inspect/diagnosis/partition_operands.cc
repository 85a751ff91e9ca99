#include "inspect/diagnosis/partition_operands.h"

#include <algorithm>

#include "base/errors.h"
#include "inspect/elements.h"

namespace baton {

Result<PartitionOperands> PartitionOperands::Copy(const Recording& recording,
                                                  const PartitionStep& partition) {
  PartitionOperands operands;
  const auto copy = [&](const std::vector<TensorId>& ids,
                        std::vector<TrialTensor>& copies) -> Status {
    for (TensorId id : ids) {
      TensorView value = recording.tensors()[id];
      BATON_ASSIGN_OR_RETURN(operands.memory.emplace_back(), Buffer::Allocate(value.bytes()));
      std::copy_n(value.data, value.bytes(), operands.memory.back().data());
      value.data = operands.memory.back().data();
      copies.push_back({id, value});
    }
    return {};
  };
  BATON_RETURN_IF_ERROR(copy(partition.info().inputs, operands.inputs));
  BATON_RETURN_IF_ERROR(copy(partition.info().outputs, operands.outputs));
  return operands;
}

void PartitionOperands::Shuffle() const {
  for (const TrialTensor& input : inputs) {
    const Elements elements(input.value);
    if (elements.size() == 0 || (elements.integral() && !elements.quantized())) continue;
    const std::span bytes = elements.bytes();
    std::ranges::rotate(bytes, bytes.begin() + ElementBytes(elements.type()));
  }
}

Status PartitionOperands::RunOn(PartitionStep& partition) const {
  std::vector<const std::byte*> from;
  std::vector<std::byte*> to;
  for (const TrialTensor& input : inputs) from.push_back(input.value.data);
  for (const TrialTensor& output : outputs) {
    Poison(output.value);
    to.push_back(output.value.data);
  }
  return partition.Compute(from, to);
}

}  // namespace baton
