#include "graph/op_definition.h"

#include <algorithm>
#include <vector>

#include "graph/ops/families.h"

namespace baton {
namespace {

std::vector<OpDefinition> SortedDefinitions() {
  std::vector<OpDefinition> all;
  const std::span<const OpDefinition> families[] = {
      ConvNdOps(),         //
      ConversionOps(),     //
      ConvolutionOps(),    //
      DetectionOps(),      //
      ElementwiseOps(),    //
      GatheringOps(),      //
      GeneratingOps(),     //
      ImageOps(),          //
      InterpretedOps(),    //
      MatMulOps(),         //
      MovementOps(),       //
      NormalizationOps(),  //
      PaddingOps(),        //
      RandomOps(),         //
      RearrangingOps(),    //
      RecurrentOps(),      //
      ReduceWindowOps(),   //
      ReductionOps(),      //
      ReshapeOps(),        //
      ScanOps(),           //
      ScatteringOps(),     //
      SegmentOps(),        //
      SortingOps(),        //
      SpectralOps(),       //
      StablehloOps(),      //
  };
  for (std::span family : families) {
    all.insert(all.end(), family.begin(), family.end());
  }
  std::ranges::sort(all, {}, &OpDefinition::op);
  return all;
}

}  // namespace

std::span<const OpDefinition> AllDefinitions() {
  static const std::vector<OpDefinition> kAll = SortedDefinitions();
  return kAll;
}

const OpDefinition* FindDefinition(Op op) {
  const std::span all = AllDefinitions();
  const auto found = std::ranges::lower_bound(all, op, {}, &OpDefinition::op);
  return found != all.end() && found->op == op ? &*found : nullptr;
}

std::string_view Name(Op op) {
  const OpDefinition* definition = FindDefinition(op);
  return definition != nullptr ? definition->name : "unknown";
}

}  // namespace baton
