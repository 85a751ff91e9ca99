#include "kernels/cpu/lowering.h"

#include <algorithm>

#include "graph/op_definition.h"
#include "kernels/cpu/table_bytes.h"

namespace baton::cpu {

extern const Lowering kArgMax;
extern const Lowering kBatchNorm;
extern const Lowering kBinary;
extern const Lowering kConversion;
extern const Lowering kDepthwise;
extern const Lowering kGemm;
extern const Lowering kHybrid;
extern const Lowering kJoin;
extern const Lowering kLookup;
extern const Lowering kMagnitude;
extern const Lowering kMatMul;
extern const Lowering kNormalize;
extern const Lowering kPhased;
extern const Lowering kPool;
extern const Lowering kRecurrent;
extern const Lowering kReduce;
extern const Lowering kResize;
extern const Lowering kRfft;
extern const Lowering kScan;
extern const Lowering kSoftmax;
extern const Lowering kTranspose;
extern const Lowering kUnary;
extern const Lowering kView;

std::span<const Lowering* const> AllLowerings() {
  static constexpr const Lowering* kAll[] = {
      &kArgMax,      //
      &kBatchNorm,   //
      &kBinary,      //
      &kConversion,  //
      &kDepthwise,   //
      &kGemm,        //
      &kHybrid,      //
      &kJoin,        //
      &kLookup,      //
      &kMagnitude,   //
      &kMatMul,      //
      &kNormalize,   //
      &kPhased,      //
      &kPool,        //
      &kRecurrent,   //
      &kReduce,      //
      &kResize,      //
      &kRfft,        //
      &kScan,        //
      &kSoftmax,     //
      &kUnary,       //
      &kView,        //
      &kTranspose,   // Takes those that are not views.
  };
  return kAll;
}

const Lowering* FindLowering(const Operands& node) {
  if (!node.has_input(0) || node.input(0).elements() == 0 || node.output().elements() == 0 ||
      EstimateTableBytes(node) > kMaxTableBytes) {
    return nullptr;
  }
  const int typed = FindDefinition(node.op())->typed_operand;
  const DataType type = (typed == OpDefinition::kOutput ? node.output() : node.input(typed)).type();
  for (const Lowering* lowering : AllLowerings()) {
    if (std::ranges::count(lowering->ops, node.op()) > 0 && lowering->types.contains(type) &&
        (lowering->takes == nullptr || lowering->takes(node))) {
      return lowering;
    }
  }
  return nullptr;
}

}  // namespace baton::cpu
