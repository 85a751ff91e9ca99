#include "graph/ops/scan.h"

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"

namespace baton {
namespace {

Status CheckIfPresent(const Operands& node, ScanInput input, DataType type, const Shape& shape) {
  if (!node.has_input(input)) return {};
  BATON_RETURN_IF_ERROR(CheckType(node, input, {type}));
  return CheckShape(node, input, shape);
}

Status CheckScanOptions(const Operands& node) {
  const auto& scan = node.attributes<ScanAttributes>();
  if (!(scan.clip > 0)) return InvalidArgument("its clip is ", scan.clip, ", but must be positive");
  if (scan.resets_product && node.op() != Op::kScanGru) {
    return InvalidArgument("only a GRU has a reset gate");
  }
  if (scan.coupled && node.op() != Op::kScanLstm) {
    return InvalidArgument("only an LSTM has input and forget gates to couple");
  }
  return {};
}

template <int kGates>
Status Scan(const Operands& node) {
  using enum DataType;
  BATON_RETURN_IF_ERROR(CheckScanOptions(node));
  BATON_RETURN_IF_ERROR(CheckRank(node, kScanGates, 3));
  const Shape& gates = node.input(kScanGates).shape;
  if (gates[2] % kGates != 0) {
    return InvalidArgument("the last axis of the input ", gates, " does not divide into ", kGates,
                           " gates");
  }
  const int64_t cells = gates[2] / kGates;
  const Shape state = {gates[1], cells};
  BATON_RETURN_IF_ERROR(CheckIfPresent(node, kScanWeights, kFloat32, {gates[2], cells}));
  BATON_RETURN_IF_ERROR(CheckIfPresent(node, kScanHidden, kFloat32, state));
  BATON_RETURN_IF_ERROR(CheckIfPresent(node, kScanLengths, kInt32, {gates[1]}));
  if (node.op() == Op::kScanGru) {
    BATON_RETURN_IF_ERROR(CheckIfPresent(node, kScanCandidateBias, kFloat32, {cells}));
  } else {
    BATON_RETURN_IF_ERROR(CheckIfPresent(node, kScanCell, kFloat32, state));
    BATON_RETURN_IF_ERROR(CheckIfPresent(node, kScanPeepholes, kFloat32, {3 * cells}));
  }
  for (int i = 0; i < node.output_count(); ++i) {
    BATON_RETURN_IF_ERROR(CheckOutputType(node, kFloatType, i));
    node.output(i).shape = i == 0 ? Shape{gates[0], gates[1], cells} : state;
  }
  return {};
}

constexpr OpDefinition kScanOps[] = {
    {Op::kScanGru, "SCAN_GRU", {2, 5}, kFloatType, Scan<3>, {}, {2}},
    {Op::kScanLstm, "SCAN_LSTM", {2, 6}, kFloatType, Scan<4>, {}, {3}},
    {Op::kScanRnn, "SCAN_RNN", {2, 4}, kFloatType, Scan<1>, {}, {2}},
};

}  // namespace

std::span<const OpDefinition> ScanOps() { return kScanOps; }

}  // namespace baton
