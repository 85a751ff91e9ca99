#include "import/transcript.h"

#include <memory>
#include <utility>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "graph/ops/elementwise.h"
#include "graph/verifier.h"

namespace baton {
namespace {

std::vector<TensorId> IdsOf(const std::vector<ir::Value>& values) {
  std::vector<TensorId> ids;
  for (const ir::Value& value : values) ids.push_back(value.id());
  return ids;
}

}  // namespace

Transcript::Transcript(Graph graph, std::vector<FileNode> nodes)
    : graph_(std::move(graph)), builder_(graph_), widened_(graph_.tensors.size()) {
  const auto file = std::make_shared<FileGraph>();
  file->nodes = std::move(nodes);
  for (TensorId id = 0; id < std::ssize(graph_.tensors); ++id) {
    file->stored.push_back(graph_.tensors[id].constant.has_value());
    if (const Status status = VerifyTensor(graph_.tensors[id], false); !status.ok()) {
      builder_.Fail(Within(DescribeTensor(graph_, id), status));
    }
  }
  graph_.file = file;
}

ir::Value Transcript::Read(TensorId id) {
  if (id == kNoTensor) return {};
  if (!builder_.ok()) return builder_.Fail({});
  const ir::Value value = builder_[id];
  if (!value.is_written()) {
    return builder_.Fail(InvalidArgument(
        DescribeTensor(graph_, id), " is not an input, a constant or an earlier node's output"));
  }
  if (!kHalfTypes.contains(value.type())) return value;
  if (!widened_[id]) widened_[id] = Cast(value, DataType::kFloat32);
  return widened_[id];
}

Status Transcript::Lower(int node, const std::function<void()>& lower) {
  BATON_RETURN_IF_ERROR(builder_.status());
  builder_.set_origins({node});
  lower();
  if (builder_.ok()) return {};
  return Within(DescribeNode(graph_, {.origins = {node}}), builder_.status());
}

ir::Value Transcript::AddInput(const ir::Encoding& encoding, const ir::Outline& outline) {
  TensorInfo input = {.type = encoding.type, .quantization = encoding.quantization};
  ir::Declare(outline, input);
  const ir::Value value = builder_.Add(std::move(input));
  graph_.inputs.push_back(value.id());
  return value;
}

void Transcript::SetInputs(const std::vector<ir::Value>& inputs) { graph_.inputs = IdsOf(inputs); }

void Transcript::SetOutputs(const std::vector<ir::Value>& outputs) {
  graph_.outputs = IdsOf(outputs);
}

Result<Graph> Transcript::Finish() && {
  for (TensorId& id : graph_.outputs) {
    if (id >= std::ssize(graph_.tensors)) continue;
    const TensorInfo& declared = graph_.tensors[id];
    const ir::Value value = builder_[id];
    if (!kHalfTypes.contains(declared.type) || value.type() != DataType::kFloat32) continue;
    if (value.producer() != nullptr) builder_.set_origins(value.producer()->origins);
    const ir::Value rounded = Cast(value, declared.type);
    builder_.Name(rounded, declared.name);
    id = rounded.id();
  }
  BATON_RETURN_IF_ERROR(builder_.Finish(graph_));
  return std::move(graph_);
}

}  // namespace baton
