#include "graph/ops/movement.h"

#include "graph/ops/gathering.h"
#include "graph/ops/generating.h"
#include "graph/ops/image.h"
#include "graph/ops/padding.h"
#include "graph/ops/rearranging.h"
#include "graph/ops/reshape.h"
#include "graph/ops/scattering.h"
#include "import/tflite/options/readers.h"

namespace baton::tflite {
namespace {

Result<Attributes> Concatenation(const wire::ConcatenationOptions& options) {
  if (options.fused_activation_function() != wire::ActivationFunctionType::NONE) {
    return Unimplemented("Baton lacks a fused activation on this operator");
  }
  return AxisAttributes{.axis = options.axis()};
}

// Some options repeat the number of the node's inputs or outputs.
Result<Attributes> IfCountIs(int stated, int found, std::string_view noun,
                             Attributes attributes = {}) {
  if (stated == found) return attributes;
  return InvalidArgument("it has ", Counted(found, noun), ", but its options say ", stated);
}

Result<Attributes> Pack(const wire::PackOptions& options, const StoredNode& stored) {
  return IfCountIs(options.values_count(), Size(stored.node.inputs()), "input",
                   AxisAttributes{options.axis()});
}

Result<Attributes> Unpack(const wire::UnpackOptions& options, const StoredNode& stored) {
  return IfCountIs(options.num(), Size(stored.node.outputs()), "output",
                   AxisAttributes{options.axis()});
}

template <typename Options>
Result<Attributes> Split(const Options& options, const StoredNode& stored) {
  return IfCountIs(options.num_splits(), Size(stored.node.outputs()), "output");
}

template <typename Options>
Result<Attributes> DepthBlock(const Options& options) {
  return DepthBlockAttributes{.block_size = options.block_size()};
}

Result<Attributes> Gather(const wire::GatherOptions& options) {
  return GatherAttributes{.axis = options.axis(), .batch_axes = options.batch_dims()};
}

Result<Attributes> MirrorPad(const wire::MirrorPadOptions& options) {
  if (options.mode() == wire::MirrorPadMode::REFLECT) return MirrorPadAttributes();
  if (options.mode() == wire::MirrorPadMode::SYMMETRIC)
    return MirrorPadAttributes{.repeats_edge = true};
  return InvalidArgument("its mode has the unknown code ", static_cast<int>(options.mode()));
}

Result<Attributes> OneHot(const wire::OneHotOptions& options) {
  return AxisAttributes{.axis = options.axis()};
}

Result<Attributes> ReverseSequence(const wire::ReverseSequenceOptions& options) {
  return ReverseSequenceAttributes{.sequence_axis = options.seq_dim(),
                                   .batch_axis = options.batch_dim()};
}

Result<Attributes> ShapeOf(const wire::ShapeOptions& options) {
  if (options.out_type() == wire::TensorType::INT32) return ShapeAttributes{DataType::kInt32};
  if (options.out_type() == wire::TensorType::INT64) return ShapeAttributes{DataType::kInt64};
  return InvalidArgument("its out_type has the code ", static_cast<int>(options.out_type()),
                         ", but must be int32 or int64");
}

Result<Attributes> SparseLookup(const wire::EmbeddingLookupSparseOptions& options) {
  using enum SparseLookupAttributes::Divisor;
  switch (options.combiner()) {
    case wire::CombinerType::SUM:
      return SparseLookupAttributes{kOne};
    case wire::CombinerType::MEAN:
      return SparseLookupAttributes{kSumOfWeights};
    case wire::CombinerType::SQRTN:
      return SparseLookupAttributes{kNormOfWeights};
  }
  return InvalidArgument("its combiner has the unknown code ",
                         static_cast<int>(options.combiner()));
}

Result<Attributes> SparseToDense(const wire::SparseToDenseOptions& options) {
  return SparseToDenseAttributes{.ordered = options.validate_indices()};
}

Result<Attributes> Reshape(const wire::ReshapeOptions& options) {
  if (options.new_shape() == nullptr) return ReshapeAttributes();
  return ReshapeAttributes{.shape = ToShape(options.new_shape())};
}

template <typename Options>
Result<Attributes> Resize(const Options& options) {
  return ResizeAttributes{.align_corners = options.align_corners(),
                          .half_pixel_centers = options.half_pixel_centers()};
}

Result<Attributes> Squeeze(const wire::SqueezeOptions& options) {
  if (const int count = Size(options.squeeze_dims()); count > kMaxRank) {
    return ResourceExhausted("it lists ", count, " axes, over the limit of ", kMaxRank);
  }
  return SqueezeAttributes{.axes = ToShape(options.squeeze_dims())};
}

Result<Attributes> StridedSlice(const wire::StridedSliceOptions& options) {
  return StridedSliceAttributes{
      .begin_mask = static_cast<uint32_t>(options.begin_mask()),
      .end_mask = static_cast<uint32_t>(options.end_mask()),
      .ellipsis_mask = static_cast<uint32_t>(options.ellipsis_mask()),
      .new_axis_mask = static_cast<uint32_t>(options.new_axis_mask()),
      .shrink_axis_mask = static_cast<uint32_t>(options.shrink_axis_mask()),
      .end_is_offset = options.offset()};
}

constexpr Reader kMovement[] = {
    {Op::kConcatenation, Read<Concatenation>},
    {Op::kDepthToSpace, Read<DepthBlock<wire::DepthToSpaceOptions>>},
    {Op::kEmbeddingLookupSparse, Read<SparseLookup>},
    {Op::kGather, Read<Gather>},
    {Op::kMirrorPad, Read<MirrorPad>},
    {Op::kOneHot, Read<OneHot>},
    {Op::kPack, Read<Pack>},
    {Op::kReshape, Read<Reshape>},
    {Op::kResizeBilinear, Read<Resize<wire::ResizeBilinearOptions>>},
    {Op::kResizeNearestNeighbor, Read<Resize<wire::ResizeNearestNeighborOptions>>},
    {Op::kReverseSequence, Read<ReverseSequence>},
    {Op::kShape, Read<ShapeOf>},
    {Op::kSpaceToDepth, Read<DepthBlock<wire::SpaceToDepthOptions>>},
    {Op::kSparseToDense, Read<SparseToDense>},
    {Op::kSplit, Read<Split<wire::SplitOptions>>},
    {Op::kSplitV, Read<Split<wire::SplitVOptions>>},
    {Op::kSqueeze, Read<Squeeze>},
    {Op::kStridedSlice, Read<StridedSlice>},
    {Op::kUnpack, Read<Unpack>},
};

}  // namespace

std::span<const Reader> MovementReaders() { return kMovement; }

}  // namespace baton::tflite
