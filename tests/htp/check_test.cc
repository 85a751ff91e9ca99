// Whatever passes the executor's check stays within its memories.

#include <algorithm>
#include <set>
#include <vector>

#include "delegates/htp/compiler/compiler.h"
#include "delegates/htp/compiler/encoding.h"
#include "delegates/htp/executor/executor.h"
#include "graph/ops/image.h"
#include "tests/htp/fixture.h"
#include "tests/htp/shaped.h"
#include "tests/support/guarded.h"

namespace baton::test {
namespace {

Graph GraphWithEveryKernel(Random& random) {
  using enum Op;
  Sketch s(random, AnyQuantizedType(random));
  GraphBuilder& b = s.builder();
  const TensorId x = s.Input({2, 4, 5, 6});
  const TensorId turned = b.Add(kTranspose, {x, b.Indices({0, 1, 3, 2})});
  const PoolAttributes pool = {Padding::kSame, {2, 3}};
  return Shaped(s.Build({
      s.Weighted(kConv2D, x, {5, {2, 2}}, {Padding::kSame}),
      s.Weighted(kDepthwiseConv2D, x, {6, {3, 3}}, {}),
      s.Add(kBatchMatmul, {x, turned}),
      s.Add(random.Pick({kAdd, kMul, kDiv, kPrelu, kSquaredDifference}), {x, s.Constant({6})}),
      s.Add(kTanh, {x}),
      s.Add(kBatchNorm, {x, s.Reals({6}), s.Reals({6})}),
      b.Add(kMaxPool2D, {x}, pool),
      s.Add(kAveragePool2D, {x}, pool),
      s.Add(kResizeBilinear, {x, b.Indices({7, 3})}),
      b.Add(kResizeNearestNeighbor, {x, b.Indices({7, 3})}),
      s.Add(random.Pick({kSum, kReduceMax}), {x, b.Indices({random.Int(1, 3)})}),
      s.Add(random.Pick({kSoftmax, kLogSoftmax}), {x}),
      s.Add(random.Pick({kL2Normalization, kLayerNorm}), {x}),
  }));
}

// Changes a few fields, mostly by a little, since a large change seldom passes.
void Alter(htp::Command& command, Random& random) {
  const std::span words(reinterpret_cast<uint32_t*>(&command), sizeof(command) / 4);
  for (int count = random.Int(1, 3); count > 0; --count) {
    uint32_t& word = words[random.Int(0, std::ssize(words) - 1)];
    word = random.Pick({word + 1, word - 1, word * 2, -word, 0U, word ^ 1U << random.Int(0, 31)});
  }
}

// Moves the views up against the end of VTCM, behind which nothing may be touched.
void Crowd(htp::View& view, int64_t vtcm_bytes) {
  if (view.space != htp::Space::kVtcm) return;
  int64_t span = view.channels() * int64_t{view.element_bytes()};
  for (int axis = 0; axis < htp::kChannels; ++axis) {
    span += (view.size[axis] - int64_t{1}) * view.stride[axis];
  }
  view.address = vtcm_bytes - htp::kVectorBytes - span;
}

TEST(HtpCheck, LetsNoAlteredCommandLeaveItsMemories) {
  std::set<htp::Opcode> opcodes;
  int passed = 0;
  int refused = 0;
  ForEachSeed(6, [&](Random& random) {
    ASSERT_OK_AND_ASSIGN(
        const SharedBytes compiled,
        htp::CompilePartition(GraphWithEveryKernel(random), {}, [](LogLevel, std::string_view) {}));
    const GuardedBytes binary(compiled.size());
    std::ranges::copy(compiled.span(), binary.data());
    const auto* bytes = reinterpret_cast<const uint8_t*>(binary.data());
    const auto header = htp::ReadAs<htp::Header>(bytes);
    const Guarded<uint8_t> vtcm(header.vtcm_bytes);
    const Guarded<uint8_t> ddr(header.ddr_bytes);
    auto* commands = reinterpret_cast<htp::Command*>(binary.data() + header.commands.offset);
    const std::span sets = htp::HostInstructionSets();
    for (uint32_t index = 0; index < header.commands.bytes / sizeof(htp::Command); ++index) {
      htp::Command& command = commands[index];
      const htp::Command original = command;
      opcodes.insert(command.opcode);
      random.Fill(vtcm.bytes());
      for (int trial = command.opcode > htp::Opcode::kSet ? 150 : 5; trial > 0; --trial) {
        Alter(command, random);
        const int crowded = random.Int(-1, htp::kMostInputs - 1);
        Crowd(crowded < 0 ? command.output : command.inputs[crowded], header.vtcm_bytes);
        htp::Seal(binary.bytes());
        const htp::KernelSet kernels = sets[trial % sets.size()].kernels;
        const bool passes = htp::Check(bytes, compiled.size(), kernels) == htp::Damage::kNone;
        if (passes) htp::Machine(bytes, vtcm.data(), ddr.data(), kernels).Run(index);
        ++(passes ? passed : refused);
        command = original;
      }
    }
  });
  EXPECT_EQ(opcodes.size(), static_cast<size_t>(htp::Opcode::kNormalize) + 1);
  EXPECT_GT(passed, refused / 20);
  EXPECT_GT(refused, passed / 20);
}

}  // namespace
}  // namespace baton::test
