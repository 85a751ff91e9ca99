#include "import/executorch/xnnpack/nodes.h"

#include <algorithm>
#include <set>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "builder/quantization.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/image.h"
#include "import/executorch/xnnpack/call.h"
#include "import/executorch/xnnpack/container.h"
#include "import/executorch/xnnpack/layers.h"
#include "import/executorch/xnnpack/payload.h"
#include "import/flat_buffer.h"
#include "import/idioms/functions.h"
#include "import/idioms/indexing.h"
#include "import/idioms/normalization.h"
#include "import/idioms/products.h"

namespace baton::executorch::xnnpack {
namespace {

using ir::Value;
using wire::Operation;

constexpr uint32_t kLeftOut = UINT32_MAX;

// For a node whose whole work is in its bounds, or in how its output is quantized.
Results Copy(const Call& call) { return {call.Real(0)}; }

template <Op kOp>
Results Map(const Call& call) {
  return {Apply(kOp, call.Real(0))};
}

template <Op kOp>
Results Zip(const Call& call) {
  return {ir::Combine(kOp, call.Real(0), call.Real(1))};
}

Results ApproximateGelu(const Call& call) {
  return {Apply(Op::kGelu, call.Real(0), GeluAttributes{.approximate = true})};
}

Results Elu(const Call& call) {
  return {ir::Elu(call.Real(0), call.options<wire::Sloped>().alpha())};
}

Results LeakyRelu(const Call& call) {
  const float alpha = call.options<wire::Sloped>().alpha();
  return {Apply(Op::kLeakyRelu, call.Real(0), LeakyReluAttributes{alpha})};
}

Results Softmax(const Call& call) { return {ir::Softmax(Op::kSoftmax, call.Real(0), -1)}; }

Results MatMul(const Call& call) { return {ir::MatMul(call.Real(0), call.Real(1))}; }

Results GlobalAverage(const Call& call) {
  const Value x = call.Real(0);
  return {Reduce(Op::kMean, x, Shape{x.Axis(-3), x.Axis(-2)}, call.has(kKeepDims))};
}

Results Resize(const Call& call) {
  const auto& size = call.options<wire::Resize>();
  const bool corners = call.has(kAlignCorners);
  return {call.b.Emit(Op::kResizeBilinear,
                      {call.Real(0), call.b.Indices({size.height(), size.width()})},
                      ResizeAttributes{.align_corners = corners, .half_pixel_centers = !corners})};
}

// A list with a number for each axis. In a list of sizes, 0 takes what is left, as -1 does in the
// IR.
Shape PerAxis(const Call& call, const flatbuffers::Vector<uint32_t>& numbers, int64_t zero = 0) {
  if (numbers.size() > kMaxRank) {
    call.b.Fail(Unimplemented("it has ", numbers.size(), " axes, and Baton takes ", kMaxRank));
  }
  Shape list;
  for (int64_t number : ToShape(&numbers)) list.push_back(number == 0 ? zero : number);
  return list;
}

Results Transpose(const Call& call) {
  return {ir::Transpose(call.Real(0), PerAxis(call, *call.options<wire::Listed>().list()))};
}

Results Reshape(const Call& call) {
  const Shape sizes = PerAxis(call, *call.options<wire::Listed>().list(), -1);
  return {ir::Reshape(call.Real(0), call.b.Indices(sizes))};
}

Results Slice(const Call& call) {
  const auto& slice = call.options<wire::Slice>();
  return {call.b.Emit(Op::kSlice, {call.Real(0), call.b.Indices(PerAxis(call, *slice.offsets())),
                                   call.b.Indices(PerAxis(call, *slice.sizes(), -1))})};
}

Results Pad(const Call& call) {
  const auto& pad = call.options<wire::Pad>();
  return {ir::Pad(call.Real(0), call.b.Indices(PerAxis(call, *pad.before())),
                  call.b.Indices(PerAxis(call, *pad.after())), ir::PadMode::kConstant,
                  pad.filler() != 0 ? call.b.Constant<float>({}, {pad.filler()}) : Value())};
}

Results Concatenate(const Call& call) {
  std::vector<Value> parts;
  for (const Operand& operand : call.operands) parts.push_back(operand.Real());
  return {Concat(parts, call.options<wire::Concatenation>().axis())};
}

template <typename Table, int kParts = 0>
Ports PortsIn(const void* options) {
  const auto& table = *static_cast<const Table*>(options);
  Ports ports = {{table.input()}, {table.output()}, table.flags()};
  if constexpr (requires { table.second(); }) ports.inputs.push_back(table.second());
  if constexpr (requires { table.indices(); }) ports.outputs.push_back(table.indices());
  if constexpr (requires { table.filter(); }) {
    ports.inputs.push_back(table.filter());
    if (table.bias() != kLeftOut) ports.inputs.push_back(table.bias());
    ports.has_weights = true;
  }
  if constexpr (kParts != 0) {
    ports.inputs.insert(ports.inputs.end(), {table.third(), table.fourth(), table.fifth()});
    ports.inputs.resize(kParts);
  }
  return ports;
}

struct Rule {
  Operation operation;
  Ports (*ports)(const void* options);
  Results (*lower)(const Call& call);
  uint32_t flags = 0;  // Those that it may have.
};

constexpr auto kUnary = PortsIn<wire::Unary>;
constexpr auto kBinary = PortsIn<wire::Binary>;

constexpr Rule kRules[] = {
    {Operation::XNNAbs, kUnary, Map<Op::kAbs>},
    {Operation::XNNApproxGelu, kUnary, ApproximateGelu},
    {Operation::XNNCeiling, kUnary, Map<Op::kCeil>},
    {Operation::XNNClamp, kUnary, Copy},
    {Operation::XNNConvert, kUnary, Copy},
    {Operation::XNNCopy, kUnary, Copy},
    {Operation::XNNCos, kUnary, Map<Op::kCos>},
    {Operation::XNNELU, PortsIn<wire::Sloped>, Elu},
    {Operation::XNNExp, kUnary, Map<Op::kExp>},
    {Operation::XNNFloor, kUnary, Map<Op::kFloor>},
    {Operation::XNNGelu, kUnary, Map<Op::kGelu>},
    {Operation::XNNHardswish, kUnary, Map<Op::kHardSwish>},
    {Operation::XNNLeakyReLU, PortsIn<wire::Sloped>, LeakyRelu},
    {Operation::XNNLog, kUnary, Map<Op::kLog>},
    {Operation::XNNNegate, kUnary, Map<Op::kNeg>},
    {Operation::XNNReciprocalSquareRoot, kUnary, Map<Op::kRsqrt>},
    {Operation::XNNSigmoid, kUnary, Map<Op::kLogistic>},
    {Operation::XNNSin, kUnary, Map<Op::kSin>},
    {Operation::XNNSoftmax, kUnary, Softmax},
    {Operation::XNNSquare, kUnary, Map<Op::kSquare>},
    {Operation::XNNSquareRoot, kUnary, Map<Op::kSqrt>},
    {Operation::XNNTanh, kUnary, Map<Op::kTanh>},

    {Operation::XNNAdd, kBinary, Zip<Op::kAdd>},
    {Operation::XNNBatchMatrixMultiply, kBinary, MatMul},
    {Operation::XNNDiv, kBinary, Zip<Op::kDiv>},
    {Operation::XNNMaximum, kBinary, Zip<Op::kMaximum>},
    {Operation::XNNMinimum, kBinary, Zip<Op::kMinimum>},
    {Operation::XNNMultiply, kBinary, Zip<Op::kMul>},
    {Operation::XNNPReLU, kBinary, Zip<Op::kPrelu>},
    {Operation::XNNSubtract, kBinary, Zip<Op::kSub>},

    {Operation::XNNConv2d, PortsIn<wire::Convolution>, Convolution},
    {Operation::XNNConvTranspose2d, PortsIn<wire::Convolution>, TransposedConvolution},
    {Operation::XNNDepthwiseConv2d, PortsIn<wire::Convolution>, Convolution},
    {Operation::XNNFullyConnected, PortsIn<wire::FullyConnected>, FullyConnected,
     kTransposedWeights},

    // A pool with a window keeps its axes with or without the flag.
    {Operation::XNNArgMaxPooling2d, PortsIn<wire::ArgMaxPool>, ArgMaxPool},
    {Operation::XNNAvgPooling2d, PortsIn<wire::Pool>, AveragePool, kKeepDims},
    {Operation::XNNGlobalAvgPooling2d, kUnary, GlobalAverage, kKeepDims},
    {Operation::XNNMaxPooling2d, PortsIn<wire::Pool>, MaxPool, kKeepDims},
    {Operation::XNNStaticResizeBilinear2D, PortsIn<wire::Resize>, Resize, kAlignCorners},

    {Operation::XNNConcatenate2, PortsIn<wire::Concatenation, 2>, Concatenate},
    {Operation::XNNConcatenate3, PortsIn<wire::Concatenation, 3>, Concatenate},
    {Operation::XNNConcatenate4, PortsIn<wire::Concatenation, 4>, Concatenate},
    {Operation::XNNConcatenate5, PortsIn<wire::Concatenation, 5>, Concatenate},
    {Operation::XNNStaticConstantPad, PortsIn<wire::Pad>, Pad},
    {Operation::XNNStaticReshape, PortsIn<wire::Listed>, Reshape},
    {Operation::XNNStaticSlice, PortsIn<wire::Slice>, Slice},
    {Operation::XNNStaticTranspose, PortsIn<wire::Listed>, Transpose},
};

const Rule* FindRule(const wire::Node& node) {
  const Rule* rule = std::ranges::find(kRules, node.operation_type(), &Rule::operation);
  return rule != std::end(kRules) ? rule : nullptr;
}

Operand OperandOf(const Tensor& tensor, Value x) {
  const TensorInfo& declared = tensor.info;
  if (declared.quantization.empty()) return {x, tensor.rounded_axes};
  if (x.type() == declared.type) return {Relabel(x, declared.quantization)};
  return {x.builder().Fail(InvalidArgument("it takes ", declared.type, ", but gets ", x.type()))};
}

}  // namespace

std::string NameOf(const wire::Node& node) {
  const std::string name = EnumNameOperation(node.operation_type());
  return name.starts_with("XNN") ? name : Text("type ", static_cast<int>(node.operation_type()));
}

Status CheckOperations(const wire::Graph& graph) {
  std::set<std::string> unknown;
  for (const wire::Node* node : *graph.nodes()) {
    if (FindRule(*node) == nullptr) unknown.insert(NameOf(*node));
  }
  if (unknown.empty()) return {};
  std::string list;
  for (const std::string& name : unknown) list += (list.empty() ? "" : ", ") + name;
  return Unimplemented("Baton lacks these nodes of XNNPACK: ", list);
}

Result<Ports> ReadPorts(const wire::Node& node) {
  const Rule& rule = *FindRule(node);
  Ports ports = rule.ports(node.operation());
  if (const uint32_t unknown = ports.flags & ~rule.flags; unknown != 0) {
    return Unimplemented("Baton lacks its flags, ", unknown);
  }
  const wire::Bounds* bounds = node.bounds();
  if (bounds == nullptr || bounds->min() <= bounds->max()) return ports;
  return InvalidArgument("its output's bounds, ", bounds->min(), " and ", bounds->max(),
                         ", are out of order");
}

std::vector<Value> Lower(ir::Builder& b, const Payload& payload, const Node& node,
                         const std::vector<Value>& inputs) {
  const Rule& rule = *FindRule(*node.source);
  Call call = {b, *node.source, {}, rule.ports(node.source->operation()).flags};
  for (size_t i = 0; i < inputs.size(); ++i) {
    call.operands.push_back(OperandOf(payload.tensors[node.inputs[i]], inputs[i]));
  }
  if (!b.ok()) return {};

  Results results = rule.lower(call);
  if (const wire::Bounds* bounds = node.source->bounds()) {
    results[0] = Clip(results[0], {bounds->min(), bounds->max()});
  }
  const TensorInfo& output = payload.tensors[node.outputs[0]].info;
  if (!output.quantization.empty()) {
    results[0] = Quantize(results[0], {output.type, output.quantization});
  }
  return results;
}

}  // namespace baton::executorch::xnnpack
