#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/products.h"
#include "delegates/htp/executor/vector.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool CheckPackWeights(const Command& command) {
  const auto pack = command.parameters.as<PackParameters>();
  const View& matrices = command.inputs[0];
  const View& headers = command.inputs[1];
  const View& output = command.output;
  if (pack.input_bytes < matrices.element_bytes() || pack.input_bytes > 2) return false;
  const int64_t groups = GroupsOf(matrices.size[2], static_cast<Element>(pack.input_bytes));
  return Holds(matrices.element, pack.centre) && SameSize(matrices, output, 2) &&
         matrices.channels() == output.size[2] * kBlockChannels &&
         headers.element == Element::kS32 && headers.size[2] == output.size[2] &&
         headers.channels() == kHeaderWords && output.element == Element::kS32 &&
         output.channels() == BlockWords(groups);
}

// Packs kLanes columns, and returns the sums of their weights.
template <typename T, int kInputBytes>
Ints PackColumns(const uint8_t* from, uint32_t stride, int32_t depth, int32_t centre, int32_t* to) {
  constexpr int kGroup = kWordBytes / kInputBytes;
  constexpr int kBits = 8 * kInputBytes;
  Ints sums = {};
  for (int32_t k = 0; k < depth; k += kGroup, to += kBlockChannels) {
    Ints words = {};
    for (int i = 0; i < kGroup && k + i < depth; ++i) {
      const Ints weights = Load(reinterpret_cast<const T*>(from + (k + i) * stride)) - centre;
      words |= (weights & ((1 << kBits) - 1)) << (i * kBits);
    }
    Store(to, words);
    sums = kInputBytes == 1 ? DotBytes(sums, Splat(0x01010101), words)
                            : DotShorts(sums, Splat(0x00010001), words);
  }
  return sums;
}

void PackWeights(const Call& call) {
  const auto pack = call.parameters.as<PackParameters>();
  const Tile& matrices = call.inputs[0];
  const auto pack_columns = matrices.element == Element::kS16 ? PackColumns<int16_t, 2>
                            : pack.input_bytes == 2           ? PackColumns<uint8_t, 2>
                                                              : PackColumns<uint8_t, 1>;
  ForEachPixel(call.output, [&](int32_t batch, int32_t y, int32_t block) {
    auto& header = *call.output.at<BlockHeader>(batch, y, block);
    __builtin_memmove(&header, call.inputs[1].at(0, 0, block), sizeof(header));
    for (int32_t lane = 0; lane < kBlockChannels; lane += kLanes) {
      const int32_t column = block * kBlockChannels + lane;
      const Ints sums =
          pack_columns(matrices.at(batch, y) + column * matrices.element_bytes(),
                       matrices.stride[2], matrices.size[2], pack.centre,
                       call.output.at<int32_t>(batch, y, block) + kHeaderWords + lane);
      for (int i = 0; i < kLanes; ++i) {
        header.set_bias(lane + i, header.bias(lane + i) - int64_t{pack.input_zero_point} * sums[i]);
      }
    }
  });
}

}  // namespace

constexpr Kernel kPackWeights = {CheckPackWeights, PackWeights};

}  // namespace baton::htp::BATON_HTP_ISA
