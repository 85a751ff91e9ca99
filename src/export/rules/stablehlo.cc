#include "graph/ops/stablehlo.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "export/rules/families.h"
#include "graph/ops/reduce_window.h"

namespace baton::tflite {
namespace {

// By Combiner. A body has one of StableHLO's own operators, most of which the IR lacks.
constexpr struct {
  std::string_view function;
  std::string_view body;
} kCombiners[] = {{"ADD", "STABLEHLO_ADD"},         {"MUL", "STABLEHLO_MULTIPLY"},
                  {"MINIMUM", "STABLEHLO_MINIMUM"}, {"MAXIMUM", "STABLEHLO_MAXIMUM"},
                  {"ALL", "STABLEHLO_AND"},         {"ANY", "STABLEHLO_OR"}};

int AddCombiner(Draft& draft, std::optional<Combiner> function) {
  return draft.AddBody(
      {draft.output().type, function ? kCombiners[static_cast<int>(*function)].body : ""});
}

void ReduceWindow(Draft& draft) {
  const Combiner function = draft.attributes<ReduceWindowAttributes>().function;
  draft.Set("reduce_function", kCombiners[static_cast<int>(function)].function);
}

void StablehloReduceWindow(Draft& draft) {
  const auto& windows = draft.attributes<ReduceWindowAttributes>();
  const int rank = draft.input(0).shape.rank();
  const auto filled = [&](const Shape& list, int64_t neutral) {
    return list.rank() > 0 ? list : Shape::Filled(rank, neutral);
  };
  draft.SetList("window_dimensions", filled(windows.window, 1));
  draft.SetList("window_strides", filled(windows.strides, 1));
  draft.SetList("base_dilations", filled(windows.input_dilations, 1));
  draft.SetList("window_dilations", filled(windows.dilations, 1));
  std::vector<int64_t> padding;
  for (int axis = 0; axis < rank; ++axis) {
    padding.push_back(filled(windows.pad_before, 0)[axis]);
    padding.push_back(filled(windows.pad_after, 0)[axis]);
  }
  draft.SetList("padding", padding);
  draft.Set("body_subgraph_index", AddCombiner(draft, windows.function));
}

void StablehloPad(Draft& draft) {
  const auto& pad = draft.attributes<StablehloPadAttributes>();
  draft.SetList("edge_padding_low", pad.before);
  draft.SetList("edge_padding_high", pad.after);
  draft.SetList("interior_padding", pad.between);
}

void StablehloGather(Draft& draft) {
  const auto& stack = draft.attributes<SliceStackAttributes>();
  draft.SetList("offset_dims", stack.slice_axes);
  draft.SetList("collapsed_slice_dims", stack.dropped_axes);
  draft.SetList("start_index_map", stack.indexed_axes);
  draft.Set("index_vector_dim", stack.vector_axis);
  draft.SetList("slice_sizes", stack.slice_shape);
  draft.Set("indices_are_sorted", false);
}

void StablehloScatter(Draft& draft) {
  const auto& stack = draft.attributes<SliceStackAttributes>();
  if (stack.checks_indices)
    draft.Fail(Unimplemented("TFLite lacks a scatter that checks its indices"));
  draft.Set("indices_are_sorted", false);
  draft.SetList("update_window_dims", stack.slice_axes);
  draft.SetList("inserted_window_dims", stack.dropped_axes);
  draft.SetList("scatter_dims_to_operand_dims", stack.indexed_axes);
  draft.Set("index_vector_dim", stack.vector_axis);
  draft.Set("unique_indices", false);
  draft.Set("update_computation_subgraph_index", AddCombiner(draft, stack.function));
}

constexpr Rule kStablehloRules[] = {
    {Op::kReduceWindow, "ReduceWindowOptions", ReduceWindow},
    {Op::kStablehloGather, "StablehloGatherOptions", StablehloGather},
    {Op::kStablehloPad, "StablehloPadOptions", StablehloPad},
    {Op::kStablehloReduceWindow, "StablehloReduceWindowOptions", StablehloReduceWindow},
    {Op::kStablehloScatter, "StablehloScatterOptions", StablehloScatter},
};

}  // namespace

std::span<const Rule> StablehloRules() { return kStablehloRules; }

}  // namespace baton::tflite
