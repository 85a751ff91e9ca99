#include "import/executorch/xnnpack/payload.h"

#include <cstdint>
#include <utility>

#include "base/errors.h"
#include "import/executorch/xnnpack/file.h"
#include "import/executorch/xnnpack/nodes.h"
#include "import/executorch/xnnpack/tensors.h"

namespace baton::executorch::xnnpack {
namespace {

Result<std::vector<ir::Value>> LowerGraph(ir::Builder& b, const SharedBytes& payload,
                                          const std::vector<ir::Value>& inputs,
                                          const NamedData& data) {
  BATON_ASSIGN_OR_RETURN(const File file, File::Open(payload));
  BATON_RETURN_IF_ERROR(CheckOperations(file.graph()));
  Tensors tensors(b, file, data);
  BATON_RETURN_IF_ERROR(tensors.Declare(inputs));
  for (uint32_t i = 0; i < file.graph().nodes()->size(); ++i) {
    const wire::Node& node = *file.graph().nodes()->Get(i);
    LowerNode(b, node, tensors);
    if (!b.ok()) return Within(Text("XNNPACK node ", i, " ", NameOf(node)), b.status());
  }
  return tensors.Outputs();
}

}  // namespace

Result<int> CountInputs(const SharedBytes& payload) {
  BATON_ASSIGN_OR_RETURN(const File file, File::Open(payload));
  int64_t count = file.graph().argument_count();
  for (const wire::Value* value : *file.graph().values()) {
    const wire::QuantizedTensor* quantized = value->tensor_as_QuantizedTensor();
    const wire::Tensor* tensor =
        quantized != nullptr ? quantized->tensor() : value->tensor_as_Tensor();
    if (tensor != nullptr && (tensor->flags() & 2) != 0) --count;
  }
  if (count < 0 || count > INT32_MAX) return InvalidArgument("XNNPACK's arguments do not add up");
  return static_cast<int>(count);
}

std::vector<ir::Value> Lower(ir::Builder& b, const SharedBytes& payload,
                             const std::vector<ir::Value>& inputs, const NamedData& data) {
  if (!b.ok()) return {};
  Result<std::vector<ir::Value>> outputs = LowerGraph(b, payload, inputs, data);
  if (outputs.ok()) return *std::move(outputs);
  b.Restate(outputs.status());
  return {};
}

}  // namespace baton::executorch::xnnpack
