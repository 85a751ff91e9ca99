#include "graph/ops/movement.h"

#include <cstdint>
#include <optional>
#include <string_view>

#include "export/rules/families.h"
#include "graph/ops/gathering.h"
#include "graph/ops/padding.h"
#include "graph/ops/rearranging.h"
#include "graph/ops/reshape.h"
#include "graph/ops/scattering.h"

namespace baton::tflite {
namespace {

// Also for IDENTITY. The shape is given both ways, because some readers know only one.
void Reshape(Draft& draft) {
  // A requested shape may have a -1, and then outlasts a resize. But [0] is an old way to write [].
  const std::optional<Shape>& requested = draft.attributes<ReshapeAttributes>().shape;
  const Shape& shape = requested && *requested != Shape{0} ? *requested : draft.output().shape;
  draft.Become(Op::kReshape);
  draft.SetList("new_shape", shape);
  if (draft.has_input(1) && draft.input(1).shape.rank() == 1) return;
  draft.op().inputs = {draft.node().inputs[0], draft.AddIndices(shape)};
}

void Squeeze(Draft& draft) {
  draft.SetList("squeeze_dims", draft.attributes<SqueezeAttributes>().axes);
}

void ShapeOf(Draft& draft) { SetIndexType(draft, "out_type"); }

void Axis(Draft& draft) { draft.Set("axis", draft.attributes<AxisAttributes>().axis); }

void Concatenation(Draft& draft) {
  Axis(draft);
  NoActivation(draft);
}

void Pack(Draft& draft) {
  draft.Set("values_count", draft.node().inputs.size());
  Axis(draft);
}

void Unpack(Draft& draft) {
  draft.Set("num", draft.node().outputs.size());
  Axis(draft);
}

void Split(Draft& draft) { draft.Set("num_splits", draft.node().outputs.size()); }

void StridedSlice(Draft& draft) {
  const auto& slice = draft.attributes<StridedSliceAttributes>();
  draft.Set("begin_mask", static_cast<int32_t>(slice.begin_mask));
  draft.Set("end_mask", static_cast<int32_t>(slice.end_mask));
  draft.Set("ellipsis_mask", static_cast<int32_t>(slice.ellipsis_mask));
  draft.Set("new_axis_mask", static_cast<int32_t>(slice.new_axis_mask));
  draft.Set("shrink_axis_mask", static_cast<int32_t>(slice.shrink_axis_mask));
  draft.Set("offset", slice.end_is_offset);
}

void Gather(Draft& draft) {
  const auto& gather = draft.attributes<GatherAttributes>();
  draft.Set("axis", gather.axis);
  draft.Set("batch_dims", gather.batch_axes);
}

void MirrorPad(Draft& draft) {
  draft.Set("mode", draft.attributes<MirrorPadAttributes>().repeats_edge ? "SYMMETRIC" : "REFLECT");
}

void DepthBlock(Draft& draft) {
  draft.Set("block_size", draft.attributes<DepthBlockAttributes>().block_size);
}

void ReverseSequence(Draft& draft) {
  const auto& axes = draft.attributes<ReverseSequenceAttributes>();
  draft.Set("seq_dim", axes.sequence_axis);
  draft.Set("batch_dim", axes.batch_axis);
}

void SparseToDense(Draft& draft) {
  draft.Set("validate_indices", draft.attributes<SparseToDenseAttributes>().ordered);
}

void SparseLookup(Draft& draft) {
  constexpr std::string_view kDivisors[] = {"SUM", "MEAN", "SQRTN"};
  const auto divisor = draft.attributes<SparseLookupAttributes>().divisor;
  draft.Set("combiner", kDivisors[static_cast<int>(divisor)]);
}

constexpr Rule kMovementRules[] = {
    {Op::kConcatenation, "ConcatenationOptions", Concatenation},
    {Op::kDepthToSpace, "DepthToSpaceOptions", DepthBlock},
    {Op::kEmbeddingLookupSparse, "EmbeddingLookupSparseOptions", SparseLookup},
    {Op::kGather, "GatherOptions", Gather},
    {Op::kIdentity, "ReshapeOptions", Reshape},
    {Op::kMirrorPad, "MirrorPadOptions", MirrorPad},
    {Op::kOneHot, "OneHotOptions", Axis},
    {Op::kPack, "PackOptions", Pack},
    {Op::kReshape, "ReshapeOptions", Reshape},
    {Op::kReverseSequence, "ReverseSequenceOptions", ReverseSequence},
    {Op::kShape, "ShapeOptions", ShapeOf},
    {Op::kSpaceToDepth, "SpaceToDepthOptions", DepthBlock},
    {Op::kSparseToDense, "SparseToDenseOptions", SparseToDense},
    {Op::kSplit, "SplitOptions", Split},
    {Op::kSplitV, "SplitVOptions", Split},
    {Op::kSqueeze, "SqueezeOptions", Squeeze},
    {Op::kStridedSlice, "StridedSliceOptions", StridedSlice},
    {Op::kUnpack, "UnpackOptions", Unpack},
};

}  // namespace

std::span<const Rule> MovementRules() { return kMovementRules; }

}  // namespace baton::tflite
