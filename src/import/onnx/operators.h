// The operators that Baton reads. Each family, in operators/, has a table of its own.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "baton/status.h"
#include "import/onnx/call.h"
#include "import/onnx/messages.h"

namespace baton::onnx {

inline constexpr int64_t kLatestOpset = 29;
inline constexpr std::string_view kMicrosoft = "com.microsoft";

struct Operator {
  std::string_view name;
  // It returns the first output, or nothing if it has set that itself.
  Value (*lower)(Call& n);
  // The first opset whose rules the lowering knows.
  int64_t since = 1;
  std::string_view domain = {};
};

// The error says what Baton lacks, as an entry for a list.
Result<const Operator*> FindOperator(const OperatorId& id, const Opsets& opsets);

// That each node which the main graph can reach is an operator or a function. It lists all others.
Status CheckOperators(const ModelProto& model);

std::span<const Operator> AttentionOperators();
std::span<const Operator> BlockOperators();
std::span<const Operator> ControlFlowOperators();
std::span<const Operator> DetectionOperators();
std::span<const Operator> ElementwiseOperators();
std::span<const Operator> FusedAttentionOperators();
std::span<const Operator> GeneratingOperators();
std::span<const Operator> IndexingOperators();
std::span<const Operator> IntegerOperators();
std::span<const Operator> LossOperators();
std::span<const Operator> NormalizationOperators();
std::span<const Operator> ProductOperators();
std::span<const Operator> QuantizedOperators();
std::span<const Operator> RecurrentOperators();
std::span<const Operator> ReductionOperators();
std::span<const Operator> ResamplingOperators();
std::span<const Operator> SequenceOperators();
std::span<const Operator> ShapeOperators();
std::span<const Operator> SignalOperators();
std::span<const Operator> WindowOperators();

}  // namespace baton::onnx
