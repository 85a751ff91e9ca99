#include "delegates/htp/compiler/islands/integer_passes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/quantization.h"
#include "delegates/htp/compiler/islands/lookups.h"
#include "delegates/htp/compiler/islands/rounding.h"
#include "graph/operands.h"
#include "graph/ops/elementwise.h"
#include "graph/shape_inference.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace baton::htp {
namespace {

using ir::Encoding;
using ir::Value;

// More than this is a float model. The limit bounds recursion, and the time that one island takes.
constexpr size_t kMaxIslandNodes = 256;

// The other passes look for clamps that are nodes, and fuse them again.
Value SplitActivation(const Value& y, Rewriter& rewriter) {
  const Clamp bounds = ActivationOf(*y.producer()).value_or(Clamp());
  if (bounds == Clamp() || y.type() != DataType::kFloat32) return {};
  const Attributes plain = WithActivation(*y.producer(), {});
  return Clip(rewriter.Redo(y, OperandsOf(y), {}, &plain), bounds);
}

// Moves quantizes up, and dequantizes down, past the nodes that only move elements. A quantize then
// reads an input, which is the host's work, or a dequantize, which makes it a requantize, or
// arithmetic, which may be a lookup.
class ConversionMover {
 public:
  Value operator()(const Value& y, Rewriter& rewriter) {
    if (y.made_by(Op::kQuantize) && y.operand(0).type() == DataType::kFloat32 && HasOneScale(y)) {
      return Quantized(y.operand(0), Encoding::Of(y), rewriter);
    }
    if ((y.made_by(Op::kArgMax) || y.made_by(Op::kArgMin)) &&
        y.operand(0).made_by(Op::kDequantize) && HasOneScale(y.operand(0).operand(0))) {
      return rewriter.Redo(y, OperandsWith(y, y.operand(0).operand(0)), Encoding::Of(y));
    }
    std::vector<Value> operands = OperandsOf(y);
    const std::vector<Value*> moved = MovedOperands(y, operands);
    if (moved.empty() || !moved.front()->made_by(Op::kDequantize)) return {};
    const Value stored = moved.front()->operand(0);
    const Encoding encoding = Encoding::Of(stored);
    const auto is_alike = [&](const Value* x) {
      return x->made_by(Op::kDequantize) && Encoding::Of(x->operand(0)) == encoding;
    };
    if (!HasOneScale(stored) || !std::ranges::all_of(moved, is_alike)) return {};
    return Dequantize(Quantized(y, encoding, rewriter), encoding.quantization);
  }

 private:
  // Those that `y` takes its elements from, if it has no others but zeros.
  static std::vector<Value*> MovedOperands(const Value& y, std::vector<Value>& operands) {
    std::vector<Value*> moved;
    switch (y.producer()->op) {
      case Op::kConcatenation:
      case Op::kPack:
        for (Value& x : operands) moved.push_back(&x);
        return moved;
      case Op::kSelectV2:
        if (y.operand(0).is_constant()) moved = {&operands[1], &operands[2]};
        return moved;
      case Op::kSplit:
        return {&operands[1]};
      case Op::kPadv2:
        if (y.operand(2)) return {&operands[0], &operands[2]};
        [[fallthrough]];
      case Op::kBatchToSpaceNd:
      case Op::kPad:
      case Op::kReduceMax:
      case Op::kReduceMin:
      case Op::kSpaceToBatchNd:
        return {&operands[0]};
      default:
        if (OnlyPicks(y)) moved.push_back(&operands[0]);
        return moved;
    }
  }

  Value Quantized(const Value& real, const Encoding& encoding, Rewriter& rewriter) {
    for (const Value& known : quantized_[real.id()]) {
      if (Encoding::Of(known) == encoding) return known;
    }
    const std::vector<int> origins = rewriter.origins();
    const Value result = Derive(real, encoding, rewriter);
    rewriter.set_origins(origins);
    if (real.builder().ok()) quantized_[real.id()].push_back(result);
    return result;
  }

  Value Derive(const Value& real, const Encoding& encoding, Rewriter& rewriter) {
    ir::Builder& builder = real.builder();
    const auto quantize = [&](const Value& x) {
      return Encoding::Of(x) == encoding ? x : builder.Emit(Op::kQuantize, {x}, {}, encoding);
    };
    if (real.producer() == nullptr || real.is_constant()) return quantize(real);
    if (real.made_by(Op::kDequantize)) {
      return quantize(HasOneScale(real.operand(0)) ? real.operand(0) : real);
    }

    const Node& node = *real.producer();
    std::vector<Value> operands = OperandsOf(real);
    if (const std::vector<Value*> moved = MovedOperands(real, operands); !moved.empty()) {
      for (Value* x : moved) *x = Quantized(*x, encoding, rewriter);
      rewriter.set_origins(node.origins);
      const std::vector<Value> results = builder.EmitAll(
          node.op, operands, node.options, std::vector(node.outputs.size(), encoding));
      if (!builder.ok()) return results.front();
      for (size_t i = 0; i < results.size(); ++i) quantized_[node.outputs[i]].push_back(results[i]);
      return quantized_[real.id()].back();
    }
    const std::vector<int> origins = rewriter.origins();
    if (const Value lookup = AsLookup(real, encoding, rewriter)) return lookup;
    const Value fusible = ForFusing(real, rewriter);
    rewriter.set_origins(origins);
    return quantize(fusible);
  }

  // A quantize fuses only with arithmetic that nothing else reads, so each gets a copy of its own.
  static Value ForFusing(const Value& real, Rewriter& rewriter) {
    const Node* node = real.producer();
    if (node == nullptr || node->op == Op::kDequantize || node->outputs.size() > 1) return real;
    std::vector<Value> operands = OperandsOf(real);
    if (ReluBounds(node->op)) operands[0] = ForFusing(operands[0], rewriter);
    rewriter.set_origins(node->origins);
    return rewriter.Redo(real, operands, {});
  }

  // By float tensor, the integers that have been made of it.
  std::map<TensorId, std::vector<Value>> quantized_;
};

// An integer batch norm takes float vectors, which no other arithmetic does. So this puts one that
// changes nothing before each sum or product with a vector, and FoldMultiplyAdds does the rest.
Value SeedBatchNorm(const Value& y, Rewriter& rewriter) {
  if (!y.made_by(Op::kAdd) && !y.made_by(Op::kMul) && !y.made_by(Op::kSub)) return {};
  std::vector<Value> operands = OperandsOf(y);
  const int side = operands[0].is_constant() ? 1 : 0;
  const TensorInfo& vector = operands[1 - side].info();
  Value& x = operands[side];
  if (!vector.constant || vector.shape.elements() <= 1 || x.type() != DataType::kFloat32 ||
      x.rank() == 0 || x.size(-1) != vector.shape.elements()) {
    return {};
  }
  const auto all = [&](float number) {
    return y.builder().Constant({x.size(-1)}, std::vector(x.size(-1), number));
  };
  x = y.builder().Emit(Op::kBatchNorm, {x, all(1), all(0)});
  return rewriter.Redo(y, operands, {});
}

Value DivideOne(const Value& y, Rewriter& /*rewriter*/) {
  if (!y.made_by(Op::kReciprocal) || !kQuantizedTypes.contains(y.type())) return {};
  const Value one = Relabel(ir::Term(1).Lift(y.builder(), y.type()), {{1}, {0}});
  return y.builder().Emit(Op::kDiv, {one, y.operand(0)}, {}, Encoding::Of(y));
}

// A fixed choice, such as an attention mask, is the greater of its two sides once each has been
// brought down to the least element wherever the other is chosen.
Value MaskByExtremes(const Value& y, Rewriter& /*rewriter*/) {
  const Encoding encoding = Encoding::Of(y);
  if (!y.made_by(Op::kSelectV2) || !HasOneScale(y) || !y.operand(0).is_constant() ||
      Encoding::Of(y.operand(1)) != encoding || Encoding::Of(y.operand(2)) != encoding) {
    return {};
  }
  ir::Builder& builder = y.builder();
  const auto capped = [&](int side, float if_true) {
    const Value cap = Select(y.operand(0), builder.Constant<float>({}, {if_true}), -if_true);
    return builder.Emit(Op::kMinimum,
                        {y.operand(side), builder.Emit(Op::kQuantize, {cap}, {}, encoding)});
  };
  return builder.Emit(Op::kMaximum, {capped(1, INFINITY), capped(2, -INFINITY)});
}

Status RunIslandPasses(Graph& graph) {
  BATON_RETURN_IF_ERROR(Rewriter::Apply(SplitActivation, graph));
  BATON_RETURN_IF_ERROR(Rewriter::Apply(ConversionMover(), graph));
  BATON_RETURN_IF_ERROR(RecognizeWideFormulas(graph));
  BATON_RETURN_IF_ERROR(Rewriter::Apply(SeedBatchNorm, graph));
  BATON_RETURN_IF_ERROR(FoldMultiplyAdds(graph));
  BATON_RETURN_IF_ERROR(FuseQuantizeGroups(graph));
  BATON_RETURN_IF_ERROR(Rewriter::Apply(DivideOne, graph));
  BATON_RETURN_IF_ERROR(Rewriter::Apply(MaskByExtremes, graph));
  return FoldConstants(graph);
}

bool LeavesFloatsToHost(const Graph& graph) {
  const std::vector<int> producers = FindProducers(graph);
  const auto is_float = [&](TensorId id) {
    return id != kNoTensor && graph.tensors[id].type == DataType::kFloat32 &&
           !graph.tensors[id].constant;
  };
  return std::ranges::all_of(graph.nodes, [&](const Node& node) {
    const bool quantizes_input = node.op == Op::kQuantize && producers[node.inputs[0]] == kNoNode;
    return (quantizes_input || std::ranges::none_of(node.inputs, is_float)) &&
           (node.op == Op::kDequantize || std::ranges::none_of(node.outputs, is_float));
  });
}

// The passes cannot see a shape through a lookup, which has no shape rule.
Status DeclareShapes(Graph& graph) {
  TensorTable tensors = MakeTensorTable(graph);
  for (const Node& node : graph.nodes) {
    const Operands operands(node, tensors);
    if (node.op == Op::kCustom) {
      operands.output().shape = operands.input(0).shape;
    } else {
      BATON_RETURN_IF_ERROR(InferShapes(operands));
    }
    for (TensorId id : node.outputs) graph.tensors[id].shape = tensors[id].shape;
  }
  return {};
}

// Gives the nodes that left no trace, such as dequantizes, to the last that does any work.
void AccountForOrigins(const Graph& before, Graph& after) {
  std::set<int> missing;
  for (const Node& node : before.nodes) missing.insert(node.origins.front());
  Node* heir = nullptr;
  for (Node& node : after.nodes) {
    for (int origin : node.origins) missing.erase(origin);
    if (heir == nullptr || node.op != Op::kDequantize) heir = &node;
  }
  if (heir != nullptr) heir->origins.insert(heir->origins.end(), missing.begin(), missing.end());
}

}  // namespace

Result<std::optional<Graph>> InIntegers(const Island& island) {
  if (island.nodes.size() > kMaxIslandNodes) return std::optional<Graph>();
  Graph graph = island.graph;
  BATON_RETURN_IF_ERROR(RunIslandPasses(graph));
  if (!LeavesFloatsToHost(graph)) {
    BATON_RETURN_IF_ERROR(RoundIntermediates(graph));
    BATON_RETURN_IF_ERROR(RunIslandPasses(graph));
  }
  if (!LeavesFloatsToHost(graph)) return std::optional<Graph>();
  BATON_RETURN_IF_ERROR(DeclareShapes(graph));
  AccountForOrigins(island.graph, graph);
  return std::optional(std::move(graph));
}

}  // namespace baton::htp
