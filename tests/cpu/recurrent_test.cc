#include "base/text.h"
#include "graph/op_definition.h"
#include "graph/ops/scan.h"
#include "tests/cpu/comparison.h"
#include "tests/support/recurrence.h"

namespace baton::test {
namespace {

class CpuRecurrence : public Comparison {
 protected:
  static void CheckRandom(Precision precision) {
    ForEachSeed(12, [=](Random& random) {
      Sketch sketch(random);
      const RandomRecurrence node(random, precision, random.Pick({12, 12, 150}), sketch.builder());
      const StepNames steps = Compare(sketch, node.outputs);
      ASSERT_EQ(steps.size(), 1);
      EXPECT_TRUE(steps[0].ends_with(": recurrent gemm")) << steps[0];
    });
  }
};

BATON_ON_EACH_KERNEL_SET(CpuRecurrence);

TEST_P(CpuRecurrence, AgreesOnFloats) { CheckRandom(Precision::kFloat); }

TEST_P(CpuRecurrence, GivesTheSameIntegers) { CheckRandom(Precision::kInteger); }

TEST_P(CpuRecurrence, AgreesOnScans) {
  ForEachSeed(4, [](Random& random) {
    for (const auto& [op, gates] :
         {std::pair{Op::kScanRnn, 1}, {Op::kScanGru, 3}, {Op::kScanLstm, 4}}) {
      Sketch s(random, DataType::kFloat32);
      const int64_t cells = s.AnyChannels();
      const int64_t batch = random.Pick({1, 2, 9});
      const Shape weights = {gates * cells, cells};
      std::vector inputs = {s.Input({4, batch, gates * cells}), s.Reals(weights, 0.2F),
                            s.Input({batch, cells})};
      std::vector<int32_t> lengths(batch);
      for (int32_t& length : lengths) length = random.Int(1, 4);
      inputs.push_back(s.builder().Indices(lengths));
      if (op == Op::kScanGru) inputs.push_back(s.Reals({cells}));
      if (op == Op::kScanLstm)
        inputs.insert(inputs.end(), {s.Input({batch, cells}), s.Reals({3 * cells})});
      const ScanAttributes options = {.reverse = random.OneIn(2),
                                      .resets_product = op == Op::kScanGru && random.OneIn(2)};
      const std::vector<Encoding> outputs(op == Op::kScanLstm ? 3 : 2);
      Check(s, s.builder().AddWithOutputs(op, inputs, options, outputs),
            {Text(Name(op), ": recurrent gemm")});
    }
  });
}

// A last digit could tip the rounding of a later step's input, so this has only one.
TEST_P(CpuRecurrence, AgreesOnIntegerWeights) {
  ForEachSeed(4, [](Random& random) {
    Sketch sketch(random);
    GraphBuilder& builder = sketch.builder();
    const auto weights = [&](const Shape& shape) {
      std::vector<int8_t> elements(shape.elements());
      random.Fill(std::as_writable_bytes(std::span(elements)));
      return builder.Constant(shape, elements, {{0.002F}, {0}});
    };
    const int64_t cells = sketch.AnyChannels();
    const TensorId y = builder.Add(
        Op::kRnn,
        {builder.Input({3, 21}), weights({cells, 21}), weights({cells, cells}),
         builder.Constant({cells}, std::vector<float>(cells, 1)), builder.Variable({3, cells})},
        RecurrentAttributes{.asymmetric_inputs = random.OneIn(2)});
    Check(sketch, {y}, {"RNN: recurrent gemm"});
  });
}

// Each product's partial sums pass 2^24 and then cancel, so that in floats they would go astray.
TEST_P(CpuRecurrence, KeepsDeepIntegerSumsExact) {
  ForEachSeed(2, [](Random& random) {
    constexpr int kDepth = 4000;
    Sketch sketch(random);
    GraphBuilder& builder = sketch.builder();
    std::vector<int8_t> weights(kDepth);
    std::vector<int8_t> input(kDepth);
    for (int k = 0; k < kDepth / 2; ++k) {
      input[k] = input[k + kDepth / 2] = static_cast<int8_t>(random.Int(100, 127));
      weights[k] = static_cast<int8_t>(random.Int(100, 127));
      weights[k + kDepth / 2] = static_cast<int8_t>(-weights[k]);
    }
    const TensorId x = builder.Constant({1, kDepth}, input, {{1}, {-128}});
    const TensorId w = builder.Constant({1, kDepth}, weights, {{0.25}, {0}});
    const TensorId r = builder.Constant<int8_t>({1, 1}, {0}, {{1}, {0}});
    const TensorId b = builder.Constant<int32_t>({1}, {2});
    const TensorId y = builder.Add(
        Op::kLstm,
        {x,
         w,
         w,
         w,
         w,
         r,
         r,
         r,
         r,
         -1,
         -1,
         -1,
         b,
         b,
         b,
         b,
         -1,
         -1,
         builder.Variable({1, 1}, Int8(0.01F)),
         builder.Variable({1, 1}, Int16(0x1p-11F))},
        RecurrentAttributes{.activation = kTanhActivation, .hidden_scale = 0.01F}, Int8(0.01F));
    Check(sketch, {y}, {"LSTM: recurrent gemm"});
  });
}

}  // namespace
}  // namespace baton::test
