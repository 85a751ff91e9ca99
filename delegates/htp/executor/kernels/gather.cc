#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/runs.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool CheckGather(const Command& command) {
  const View& input = command.inputs[0];
  const View& output = command.output;
  for (int axis = 1; axis < kRank; ++axis) {
    const View& table = command.inputs[axis];
    if ((table.present() ? table.channels() : input.size[axis]) != output.size[axis]) return false;
    if (table.present() && table.element != Element::kS32) return false;
  }
  return input.element == output.element && input.size[0] == output.size[0];
}

// Along one axis, from a position in the output's tile to one in the input's.
class Picks {
 public:
  Picks(const Call& call, int axis)
      : table_(call.inputs[axis].present() ? call.inputs[axis].at<uint32_t>() : nullptr),
        origin_(call.inputs[0].origin[axis]),
        last_(call.inputs[0].size[axis] - 1) {}

  int32_t operator[](int32_t i) const {
    return table_ != nullptr ? static_cast<int32_t>(Min(table_[i] - origin_, last_)) : i;
  }

 private:
  const uint32_t* table_;
  uint32_t origin_;
  uint32_t last_;
};

void Gather(const Call& call) {
  const Tile input = call.inputs[0];
  const Tile output = call.output;
  const Picks rows(call, 1);
  const Picks columns(call, 2);
  const Picks channels(call, kChannels);
  const int32_t pixel_bytes = output.channels() * output.element_bytes();
  const int32_t runs = call.inputs[kChannels].present() ? output.channels() : 1;
  const int32_t run_bytes = pixel_bytes / runs;

  const auto gather_row = [&](uint8_t* to, const uint8_t* from) {
    WithRunCopier(run_bytes, [=](auto copy) {
      for (int32_t run = 0; run < runs; ++run) {
        const uint8_t* source = from + channels[run] * run_bytes;
        for (int32_t x = 0; x < output.size[2]; ++x) {
          copy(to + run * run_bytes + x * output.stride[2], source + columns[x] * input.stride[2]);
        }
      }
    });
  };
  for (int32_t batch = 0; batch < output.size[0]; ++batch) {
    for (int32_t y = 0; y < output.size[1]; ++y) {
      if (output.abuts(2) && y > 0 && rows[y] == rows[y - 1]) {
        __builtin_memcpy(output.at(batch, y), output.at(batch, y - 1),
                         output.size[2] * pixel_bytes);
      } else {
        gather_row(output.at(batch, y), input.at(batch, rows[y]));
      }
    }
  }
}

}  // namespace

constexpr Kernel kGather = {CheckGather, Gather};

}  // namespace baton::htp::BATON_HTP_ISA
