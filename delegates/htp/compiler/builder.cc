#include "delegates/htp/compiler/builder.h"

#include <bit>

#include "base/errors.h"

namespace baton::htp {

Dims DimsOf(const Shape& shape) {
  const Shape all = shape.Extended(std::max(shape.rank(), kRank));
  const int rank = all.rank();
  return {all.Product(0, rank - 3), all[rank - 3], all[rank - 2], all[rank - 1]};
}

Status CheckSpanCount(int64_t positions) {
  constexpr int64_t kMostSpans = 1 << 22;
  if (positions <= kMostSpans) return {};
  return ResourceExhausted("the output takes ", positions, " positions by index; htp's limit is ",
                           kMostSpans, " along an axis (use a smaller input or batch)");
}

void Builder::Begin(int node) {
  node_ = node;
  first_operation_ = network_.operations.size();
  network_.layers.push_back(graph_.nodes[node].origins);
}

Value Builder::Temporary(Element element, const Dims& shape) {
  network_.arrays.push_back({element, Volume(shape)});
  return {static_cast<int>(network_.arrays.size()) - 1, shape};
}

Value Builder::ValueOf(TensorId id) {
  const TensorView& tensor = tensors_[id];
  const Dims shape = DimsOf(tensor.shape);
  if (const auto known = arrays_.find(id); known != arrays_.end()) return {known->second, shape};
  const Value value = Temporary(ElementOf(tensor.type()), shape);
  arrays_[id] = value.array;
  if (!tensor.is_constant()) {
    inputs_.push_back({id, id, value.array});
    return value;
  }
  network_.arrays.back().fill = [&tensor](std::byte* to) {
    const auto flip = static_cast<std::byte>(OffsetOf(tensor.type()));
    for (int64_t i = 0, end = tensor.bytes(); i < end; ++i) to[i] = tensor.data[i] ^ flip;
  };
  return value;
}

Value Builder::Input(int i) { return ValueOf(node().node().inputs[i]); }

Value Builder::Output(int i) {
  const TensorView& tensor = node().output(i);
  const Value value = Temporary(ElementOf(tensor.type()), DimsOf(tensor.shape));
  SetOutput(i, value);
  return value;
}

Status Builder::RequireConstant(int i, std::string_view what) const {
  if (node().input(i).is_constant()) return {};
  return Unimplemented("input ", i, " is computed in the run; htp needs ", what,
                       " to be a constant (export the model with that folded)");
}

Value Builder::Add(Operation operation) {
  if (operation.part.empty()) operation.part = {.size = operation.result.shape};
  operation.layer = static_cast<int>(network_.layers.size()) - 1;
  return network_.operations.emplace_back(std::move(operation)).result;
}

void Builder::QuantizeOnHost() {
  const Node& node = graph_.nodes[node_];
  inputs_.push_back({node.inputs.front(), node.outputs.front(), Output().array});
}

void Builder::DequantizeOnHost() {
  const Node& node = graph_.nodes[node_];
  dequantized_[node.outputs.front()] = node.inputs.front();
}

Port Builder::PortOf(const Crossing& crossing, int64_t index, bool is_output) const {
  const TensorView& inside = tensors_[crossing.inside];
  Port port = {};
  port.index = index;
  port.element = ElementOf(inside.type());
  port.is_output = is_output ? 1 : 0;
  port.zero_point = ZeroPointOf(inside);
  port.scale_bits = std::bit_cast<uint32_t>(inside.quantization().scale());
  return port;
}

Result<Network> Builder::Finish() && {
  if (network_.layers.empty()) network_.layers.emplace_back();  // Rewriting may leave no node.
  for (int index = 0; index < std::ssize(graph_.outputs); ++index) {
    const TensorId outside = graph_.outputs[index];
    const TensorId inside = dequantized_.contains(outside) ? dequantized_[outside] : outside;
    Value value = ValueOf(inside);
    // The host sees only DDR.
    if (network_.arrays[value.array].fill) {
      value = Add({Opcode::kCopy, {}, {Read{value}}, Temporary(element(value), value.shape)});
    }
    network_.boundaries.push_back(
        {PortOf({outside, inside, value.array}, index, true), value.array});
  }
  std::map<TensorId, int> positions;
  for (int index = 0; index < std::ssize(graph_.inputs); ++index) {
    positions[graph_.inputs[index]] = index;
  }
  for (const Crossing& input : inputs_) {
    if (!positions.contains(input.outside)) {
      return Unimplemented(DescribeTensor(graph_, input.outside), " is ",
                           tensors_[input.outside].type(), " inside the partition");
    }
    network_.boundaries.push_back({PortOf(input, positions[input.outside], false), input.array});
  }
  return std::move(network_);
}

}  // namespace baton::htp
