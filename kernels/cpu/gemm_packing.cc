#include "kernels/cpu/gemm_packing.h"

#include <algorithm>
#include <vector>

#include "base/errors.h"
#include "kernels/cpu/stored_weights.h"
#include "kernels/cpu/transpose_plane.h"
#include "kernels/reference/elements.h"

namespace baton::cpu {
namespace {

// Calls body(group), with an unsigned integer as wide as the weights that one lane takes at once.
template <typename Body>
void WithGroupOf(int64_t bytes, Body body) {
  switch (bytes) {
    case 1:
      return body(uint8_t{});
    case 2:
      return body(uint16_t{});
    case 4:
      return body(uint32_t{});
    default:
      return body(uint64_t{});
  }
}

// Quantized weights as int8.
void ReadPackedBytes(const TensorView& filter, int64_t first, int64_t count, int8_t* to) {
  if (filter.type() == DataType::kInt4) {
    for (int64_t i = 0; i < count; ++i) {
      to[i] = static_cast<int8_t>(reference::LoadInteger(filter, first + i));
    }
    return;
  }
  const uint8_t flip = filter.type() == DataType::kUint8 ? 0x80 : 0;
  const uint8_t* from = filter.as<uint8_t>() + first;
  for (int64_t i = 0; i < count; ++i) to[i] = static_cast<int8_t>(from[i] ^ flip);
}

int32_t SumOfWeights(const int8_t* weights, int64_t count) {
  // As many as cannot overflow 16 bits, of which a vector holds more.
  constexpr int64_t kRun = 256;
  int32_t sum = 0;
  for (int64_t first = 0; first < count; first += kRun) {
    int16_t run = 0;
    for (int64_t i = first; i < std::min(first + kRun, count); ++i) {
      run = static_cast<int16_t>(run + weights[i]);
    }
    sum += run;
  }
  return sum;
}

// Gathers the weights of a few channels as rows, in their packed type, and transposes those.
class Packer {
 public:
  Packer(const TensorView& filter, const FilterPart& part, const PackedFilter& packed,
         const micro::GemmFamily& family)
      : filter_(filter),
        part_(part),
        layout_(part.layout),
        packed_(packed),
        family_(family),
        rows_(CeilDiv(std::min(kRows, layout_.group_outputs) * packed.channel_bytes,
                      sizeof(float))) {}

  // `sums` is for bytes.
  void Pack(int64_t panel, std::byte* panels, int32_t* sums) {
    for (int64_t group = 0; group < layout_.groups; ++group) {
      for (int64_t first = 0; first < layout_.group_outputs; first += panel) {
        const int64_t channel = group * layout_.group_outputs + first;
        PackPanel({channel, channel + std::min(panel, layout_.group_outputs - first)},
                  panels + group * packed_.group_bytes + first * packed_.channel_bytes, sums);
      }
    }
  }

 private:
  // Enough to fill whole cache lines of a panel.
  static constexpr int64_t kRows = 16;

  bool packs_bytes() const { return family_.stage != nullptr; }

  void PackPanel(Range channels, std::byte* panel, int32_t* sums) {
    const int64_t width = RoundUp(channels.size(), family_.lanes);
    const int64_t lane_bytes = family_.group * (packs_bytes() ? 1 : int64_t{sizeof(float)});
    for (int64_t first = channels.begin; first < channels.end; first += kRows) {
      const int64_t count = std::min(kRows, channels.end - first);
      for (int64_t row = 0; row < count; ++row) Gather(first + row, row, sums);
      WithGroupOf(lane_bytes, [&]<typename Group>(Group) {
        // A wider group comes only in panels of one channel, where any pieces of it will do.
        const int64_t steps = packed_.channel_bytes / sizeof(Group);
        TransposePlane(reinterpret_cast<const Group*>(rows_.data()),
                       reinterpret_cast<Group*>(panel) + (first - channels.begin),
                       {count, steps, steps, width});
      });
    }
  }

  // The padding of each segment is never written, and stays zero.
  void Gather(int64_t channel, int64_t row, int32_t* sums) {
    const int64_t length = packed_.segments * packed_.depth;
    const int64_t segment_taps = layout_.taps / packed_.segments;
    auto* bytes = reinterpret_cast<int8_t*>(rows_.data());
    for (int64_t segment = 0; segment < packed_.segments; ++segment) {
      for (int64_t tap = 0; tap < segment_taps; ++tap) {
        const int64_t from = part_.locate(channel, segment * segment_taps + tap);
        const int64_t to = row * length + segment * packed_.depth + tap * layout_.depth;
        if (packs_bytes()) {
          ReadPackedBytes(filter_, from, layout_.depth, bytes + to);
        } else {
          ReadReals(filter_, from, layout_.depth, rows_.data() + to);
        }
      }
    }
    if (packs_bytes()) sums[channel] = SumOfWeights(bytes + row * length, length);
  }

  const TensorView& filter_;
  const FilterPart& part_;
  const FilterLayout& layout_;
  const PackedFilter& packed_;
  const micro::GemmFamily& family_;
  std::vector<float> rows_;  // Or bytes.
};

// The loops follow whichever axis of the matrix is dense.
void PackFloatPanel(const MatrixView& matrix, Range columns, int64_t width, float* panel) {
  const float* from =
      reinterpret_cast<const float*>(matrix.data) + columns.begin * matrix.column_stride;
  if (matrix.column_stride == 1) {
    for (int64_t k = 0; k < matrix.depth; ++k) {
      std::copy_n(from + k * matrix.depth_stride, columns.size(), panel + k * width);
    }
    return;
  }
  TransposePlane(from, panel, {columns.size(), matrix.depth, matrix.column_stride, width});
}

// A `Group` is the weights of one lane, as one unsigned integer.
template <typename Group>
void PackBytePanel(const MatrixView matrix, Range columns, int64_t width, Group* __restrict panel) {
  constexpr int64_t kGroup = sizeof(Group);
  const uint8_t flip = matrix.type == DataType::kUint8 ? 0x80 : 0;
  const uint8_t* from =
      reinterpret_cast<const uint8_t*>(matrix.data) + columns.begin * matrix.column_stride;
  const int64_t whole = matrix.depth / kGroup;
  const auto gather = [&](int64_t group, int64_t count, int64_t column_stride) {
    const uint8_t* rows = from + group * kGroup * matrix.depth_stride;
    for (int64_t c = 0; c < columns.size(); ++c) {
      Group weights = 0;
      for (int64_t k = 0; k < count; ++k) {
        weights |= static_cast<Group>(rows[k * matrix.depth_stride + c * column_stride] ^ flip)
                   << (8 * k);
      }
      panel[group * width + c] = weights;
    }
  };

  if (matrix.column_stride == 1) {
    // With these constants, the compiler vectorizes it.
    for (int64_t group = 0; group < whole; ++group) gather(group, kGroup, 1);
  } else if (flip == 0 && matrix.column_stride % kGroup == 0 &&
             reinterpret_cast<uintptr_t>(from) % kGroup == 0) {
    TransposePlane(reinterpret_cast<const Group*>(from), panel,
                   {columns.size(), whole, matrix.column_stride / kGroup, width});
  } else {
    for (int64_t group = 0; group < whole; ++group) gather(group, kGroup, matrix.column_stride);
  }
  if (matrix.depth % kGroup != 0) gather(whole, matrix.depth % kGroup, matrix.column_stride);
}

// Of the weights as they are packed.
void SumColumns(const MatrixView matrix, int32_t* __restrict sums) {
  const uint8_t flip = matrix.type == DataType::kUint8 ? 0x80 : 0;
  const auto weight = [&](int64_t i) {
    return static_cast<int8_t>(static_cast<uint8_t>(matrix.data[i]) ^ flip);
  };
  std::fill_n(sums, matrix.columns, 0);
  if (matrix.column_stride == 1) {
    for (int64_t k = 0; k < matrix.depth; ++k) {
      for (int64_t c = 0; c < matrix.columns; ++c) sums[c] += weight(k * matrix.depth_stride + c);
    }
    return;
  }
  for (int64_t c = 0; c < matrix.columns; ++c) {
    for (int64_t k = 0; k < matrix.depth; ++k) sums[c] += weight(c * matrix.column_stride + k);
  }
}

}  // namespace

bool HasExactSums(const Operands& node, int64_t depth) {
  if (node.input(0).type() == DataType::kInt16) return depth * 128 <= INT32_MAX;
  if (!kByteTypes.contains(node.input(0).type())) return true;
  const std::vector<int32_t>& zeros = node.input(1).quantization().zero_points;
  if (std::ranges::adjacent_find(zeros, std::not_equal_to()) != zeros.end()) return false;
  const int64_t largest_product = 255 * (128 + int64_t{std::abs(PackedZero(node.input(1)))});
  const int64_t room = INT32_MAX - depth * largest_product;
  const TensorView* bias = node.optional_input(2);
  if (bias == nullptr) return room >= 0;
  const auto fits = [room](int64_t value) { return std::abs(value) <= room; };
  return bias->is_known() && bias->type() == DataType::kInt32 &&
         std::ranges::all_of(bias->values<int32_t>(), fits);
}

void PackMatrix(const MatrixView& matrix, const micro::GemmFamily& family,
                const micro::GemmKernel& kernel, std::byte* panels, int32_t* sums) {
  const int64_t panel = int64_t{kernel.vectors} * family.lanes;
  for (int64_t first = 0; first < matrix.columns; first += panel) {
    const Range columns = {first, std::min(first + panel, matrix.columns)};
    const int64_t width = RoundUp(columns.size(), family.lanes);
    const int64_t start = first * RoundUp(matrix.depth, family.group);
    if (matrix.type == DataType::kFloat32) {
      PackFloatPanel(matrix, columns, width, reinterpret_cast<float*>(panels) + start);
    } else {
      WithGroupOf(family.group, [&]<typename Group>(Group) {
        PackBytePanel(matrix, columns, width, reinterpret_cast<Group*>(panels + start));
      });
    }
  }
  if (matrix.type != DataType::kFloat32) SumColumns(matrix, sums);
}

Result<PackedFilter> PackFilter(const TensorView& filter, const FilterLayout& layout,
                                int64_t segment_taps, const micro::GemmFamily& family,
                                const micro::GemmKernel& kernel, WeightStore& store) {
  const auto locate = [&](int64_t channel, int64_t tap) {
    return channel * layout.channel_stride + tap * layout.tap_stride;
  };
  return PackFilterPart(filter, {"whole", layout, locate}, segment_taps, family, kernel, store);
}

Result<PackedFilter> PackFilterPart(const TensorView& filter, const FilterPart& part,
                                    int64_t segment_taps, const micro::GemmFamily& family,
                                    const micro::GemmKernel& kernel, WeightStore& store) {
  const FilterLayout& layout = part.layout;
  const bool bytes = family.stage != nullptr;
  PackedFilter packed = {};
  packed.segments = layout.taps / segment_taps;
  packed.segment_weights = segment_taps * layout.depth;
  packed.depth = RoundUp(packed.segment_weights, family.group);
  packed.read_depth = bytes ? packed.depth : packed.segment_weights;
  packed.channel_bytes = packed.segments * packed.depth * (bytes ? 1 : int64_t{sizeof(float)});
  packed.group_bytes = RoundUp(layout.group_outputs, family.lanes) * packed.channel_bytes;
  const int64_t panel = int64_t{kernel.vectors} * family.lanes;
  const int64_t sums_offset = RoundUp(layout.groups * packed.group_bytes, sizeof(int32_t));

  const auto pack = [&](std::byte* memory) {
    Packer(filter, part, packed, family)
        .Pack(panel, memory, reinterpret_cast<int32_t*>(memory + sums_offset));
  };
  const std::string packing =
      Text(bytes ? "byte" : "float", " gemm ", part.name, " ", layout.groups, " ", layout.depth,
           " ", segment_taps, " ", family.lanes, " ", family.group, " ", panel);
  const int64_t size = sums_offset + (bytes ? layout.outputs() * int64_t{sizeof(int32_t)} : 0);
  BATON_ASSIGN_OR_RETURN(packed.panels, store.Get(filter, packing, size, pack));
  packed.sums = reinterpret_cast<const int32_t*>(packed.panels + sums_offset);
  return packed;
}

}  // namespace baton::cpu
