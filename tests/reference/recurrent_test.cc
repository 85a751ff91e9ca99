#include "graph/ops/recurrent.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/allocations.h"
#include "tests/support/recurrence.h"
#include "tests/support/run_op.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using enum Op;
using enum StatusCode;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;
using Vector = std::vector<double>;

// The equations of the papers, in doubles, for one member of the batch in one direction.
class Textbook {
 public:
  Textbook(const RandomRecurrence& node, int direction)
      : node_(node), layer_(node.layers[direction]), hidden_(node.width), cell_(node.cells) {}

  Vector Step(const Vector& x, const Vector& auxiliary) {
    const Vector candidate = Gate(kCellGate, x, auxiliary);
    if (node_.is_rnn) return hidden_ = candidate;
    const Vector forget = Gate(kForgetGate, x, auxiliary);
    const Vector input = Gate(kInputGate, x, auxiliary);
    for (int c = 0; c < node_.cells; ++c) {
      const double admitted = input.empty() ? 1 - forget[c] : input[c];
      cell_[c] = Clip(forget[c] * cell_[c] + admitted * candidate[c], node_.options.cell_clip);
    }
    Vector output = Gate(kOutputGate, x, auxiliary);
    for (int c = 0; c < node_.cells; ++c) output[c] *= Activate(cell_[c]);
    if (layer_.projection.reals.empty()) return hidden_ = output;
    hidden_ = layer_.projection_bias.reals;
    hidden_.resize(node_.width);
    AddProduct(layer_.projection.reals, output, hidden_);
    for (double& h : hidden_) h = Clip(h, node_.options.projection_clip);
    return hidden_;
  }

 private:
  static double Clip(double x, double limit) {
    return limit > 0 ? std::clamp(x, -limit, limit) : x;
  }
  double Activate(double x) const {
    return node_.options.activation == kTanhActivation ? std::tanh(x) : Clip(x, 1);
  }

  // By a matrix, by a diagonal or by nothing.
  static void AddProduct(const Vector& weights, const Vector& x, Vector& sums) {
    const bool diagonal = weights.size() != x.size() * sums.size();
    for (size_t i = 0; i < weights.size(); ++i) {
      sums[diagonal ? i : i / x.size()] += weights[i] * x[i % x.size()];
    }
  }

  Vector Gate(int g, const Vector& x, const Vector& auxiliary) const {
    const RandomRecurrence::Gate& gate = layer_.gates[g];
    if (gate.input.reals.empty()) return {};
    Vector y(node_.cells);
    AddProduct(gate.input.reals, x, y);
    AddProduct(gate.auxiliary.reals, auxiliary, y);
    AddProduct(gate.recurrent.reals, hidden_, y);
    AddProduct(gate.peephole.reals, cell_, y);
    const double mean = std::reduce(y.begin(), y.end()) / node_.cells;
    const double square = std::inner_product(y.begin(), y.end(), y.begin(), 0.0) / node_.cells;
    for (int c = 0; c < node_.cells; ++c) {
      if (!gate.norm.reals.empty()) {
        y[c] = (y[c] - mean) / std::sqrt(square - mean * mean) * gate.norm.reals[c];
      }
      y[c] += gate.bias.reals[c];
      y[c] = g == kCellGate ? Activate(y[c]) : 1 / (1 + std::exp(-y[c]));
    }
    return y;
  }

  const RandomRecurrence& node_;
  const RandomRecurrence::Layer& layer_;
  Vector hidden_;
  Vector cell_;
};

Vector RealsOf(const Tensor& tensor, const Encoding& encoding) {
  if (encoding.type == DataType::kFloat32) {
    return {tensor.data<float>().begin(), tensor.data<float>().end()};
  }
  Vector reals;
  for (int8_t q : tensor.data<int8_t>()) {
    reals.push_back((q - encoding.quantization.zero_point()) * encoding.quantization.scale());
  }
  return reals;
}

// `models` has one for each direction and member of the batch.
void ExpectTextbook(const RandomRecurrence& node, const Interpreter& run,
                    std::vector<Textbook>& models, double tolerance) {
  const Vector first = RealsOf(run.input(0), node.input_encoding);
  const Vector last = RealsOf(run.input(run.input_count() - 1), node.input_encoding);
  const bool crossed = !node.layers[0].gates[kCellGate].auxiliary.reals.empty();
  const auto part = [](const Vector& all, int index, int size) {
    return Vector(all.begin() + index * size, all.begin() + (index + 1) * size);
  };
  for (int i = 0; i < std::ssize(models); ++i) {
    const int direction = i / node.batch;
    const int member = i % node.batch;
    const bool merged = std::ssize(node.layers) > run.output_count();
    const Vector output = RealsOf(run.output(merged ? 0 : direction), node.output_encoding);
    for (int step = 0; step < node.steps; ++step) {
      const int t = direction == 0 ? step : node.steps - 1 - step;
      const int row = node.options.time_major ? t * node.batch + member : member * node.steps + t;
      const Vector& x = direction == 1 && !crossed ? last : first;
      ASSERT_THAT(part(output, merged ? 2 * row + direction : row, node.width),
                  Pointwise(DoubleNear(tolerance),
                            models[i].Step(part(x, row, node.depth), part(last, row, node.depth))));
    }
  }
}

void CheckAgainstTextbook(Random& random, Precision precision, double tolerance) {
  GraphBuilder builder;
  const RandomRecurrence node(random, precision, 9, builder);
  ASSERT_OK_AND_ASSIGN(Interpreter run,
                       MakeInterpreter(builder.Build(node.outputs), {{ReferenceDelegate()}, 1}));
  std::vector<Textbook> models;
  for (int round = 0; round < 4; ++round) {
    if (round == 3) run.ResetState();
    if (round % 3 == 0) {
      models.clear();
      for (int i = 0; i < std::ssize(node.layers) * node.batch; ++i) {
        models.emplace_back(node, i / node.batch);
      }
    }
    for (int i = 0; i < run.input_count(); ++i) {
      const Tensor input = run.input(i);
      precision == Precision::kInteger ? random.Fill(input.bytes())
                                       : random.Fill(input.data<float>(), 1);
    }
    EXPECT_EQ(CountAllocations([&] { EXPECT_TRUE(run.Invoke().ok()); }), 0);
    ExpectTextbook(node, run, models, tolerance);
  }
}

TEST(Recurrence, FollowsItsEquationsOverSeveralRunsAndAReset) {
  ForEachSeed(80, [](Random& random) { CheckAgainstTextbook(random, Precision::kFloat, 1e-5); });
}

// Each of the tolerances is a few steps of a byte.
TEST(Recurrence, FollowsThemWithIntegerWeights) {
  ForEachSeed(40, [](Random& random) { CheckAgainstTextbook(random, Precision::kHybrid, 0.03); });
}

TEST(Recurrence, FollowsThemInIntegers) {
  ForEachSeed(40, [](Random& random) { CheckAgainstTextbook(random, Precision::kInteger, 0.04); });
}

class Stateful : public ::testing::Test {
 protected:
  Result<Interpreter> Load(Op op, const std::vector<TensorId>& inputs, const Attributes& options,
                           const std::vector<Encoding>& outputs = {{}}) {
    GraphBuilder copy = builder;
    return MakeInterpreter(copy.Build(copy.AddWithOutputs(op, inputs, options, outputs)),
                           {{ReferenceDelegate()}, 1});
  }

  template <typename T>
  static std::vector<T> Step(Interpreter& run, const std::vector<T>& input) {
    SetInput(run, 0, input);
    EXPECT_TRUE(run.Invoke().ok());
    return GetOutput<T>(run);
  }

  TensorId Real(const Shape& shape, const std::vector<float>& values) {
    return builder.Constant(shape, values);
  }

  // One cell, all of whose gates have the input weight 1 and the bias 0.
  std::vector<TensorId> IntegerLstm(int8_t recurrent_weight) {
    const TensorId w = builder.Constant<int8_t>({1, 1}, {1}, {{1}, {0}});
    const TensorId r = builder.Constant<int8_t>({1, 1}, {recurrent_weight}, {{1}, {0}});
    const TensorId b = builder.Constant<int32_t>({1}, {0});
    const TensorId x = builder.Input({1, 1}, Int8(1));
    const TensorId h = builder.Variable({1, 1}, Int8(0x1p-7F));
    const TensorId c = builder.Variable({1, 1}, Int16(0x1p-11F));
    return {x, w, w, w, w, r, r, r, r, -1, -1, -1, b, b, b, b, -1, -1, h, c};
  }

  GraphBuilder builder;
};

constexpr RecurrentAttributes kIntegerOptions = {.activation = kTanhActivation,
                                                 .hidden_scale = 0x1p-7F};

TEST_F(Stateful, AnIntegerLstmSaturatesItsInputBeforeAddingItsState) {
  ASSERT_OK_AND_ASSIGN(Interpreter run,
                       Load(kLstm, IntegerLstm(-21), kIntegerOptions, {Int8(0x1p-7F)}));
  // Each gate is 8, so the output is about tanh(1). Then each is 8 - 16, and no longer 100 - 16.
  EXPECT_THAT(Step<int8_t>(run, {100}), ElementsAre(97));
  EXPECT_THAT(Step<int8_t>(run, {100}), ElementsAre(0));
}

TEST_F(Stateful, AnLstmWithByteGatesSaturatesEachProduct) {
  const TensorId w = builder.Constant<int8_t>({2, 1}, {1, 2}, {{1}, {0}});
  const TensorId r = builder.Constant<int8_t>({2, 1}, {0, -127}, {{16}, {0}});
  const TensorId b = builder.Constant<int32_t>({2}, {0, 0});
  const TensorId p = builder.Constant<int8_t>({1, 2}, {0, 1}, {{1}, {0}});
  const TensorId n = builder.Constant<int16_t>({2}, {1, 1}, {{1}, {0}});
  const TensorId x = builder.Input({1, 1}, Int8(1));
  const TensorId h = builder.Variable({1, 1}, Int8(0x1p-7F));
  const TensorId c = builder.Variable({1, 2}, Int16(0x1p-15F));
  std::vector<TensorId> operands = {x,  -1, w, w, w, -1, r, r, r,  -1, -1, -1,
                                    -1, b,  b, b, p, -1, h, c, -1, n,  n,  n};
  const auto two_steps = [&](ByteProducts products) -> Result<std::vector<int>> {
    RecurrentAttributes options = {
        .activation = kTanhActivation, .gate_scales = {1, 1, 1, 1}, .hidden_scale = 0x1p-15F};
    options.byte_products.emplace().fill(products);
    BATON_ASSIGN_OR_RETURN(Interpreter run, Load(kLstm, operands, options, {Int8(0x1p-7F)}));
    return std::vector<int>{Step<int8_t>(run, {100})[0], Step<int8_t>(run, {100})[0]};
  };
  // The output is the second cell's. Its gates are normalized to the sign g of its sum less the
  // first cell's, so c = s(g) c + s(-g) tanh(g), and the output is s(g) tanh(c).
  // The sums are 100 and 127, and then 100 and 127 - 128.
  EXPECT_THAT(two_steps({{1, 0}, {1, 0}}), IsOkAnd(ElementsAre(19, -16)));
  // In the second step, 100 and 127 - 8.
  EXPECT_THAT(two_steps({{1, 0}, {1, -120}}), IsOkAnd(ElementsAre(19, 32)));
  // Always 27 and 27.
  EXPECT_THAT(two_steps({{1, 100}, {1, 0}}), IsOkAnd(ElementsAre(0, 0)));
  EXPECT_THAT(two_steps({{1, 0}, {0, 0}}), FailsWith(kInvalidArgument, "quantized intermediate"));
  operands.resize(20);
  EXPECT_THAT(two_steps({{1, 0}, {1, 0}}),
              FailsWith(kInvalidArgument, "needs layer normalization"));
}

TEST_F(Stateful, AHybridRnnRoundsItsInputToAByte) {
  const std::vector<TensorId> operands = {builder.Input({1, 2}),
                                          builder.Constant<int8_t>({1, 2}, {0, 4}, {{0.25}, {0}}),
                                          builder.Constant<int8_t>({1, 1}, {0}, {{1}, {0}}),
                                          Real({1}, {0.5}), builder.Variable({1, 1})};
  ASSERT_OK_AND_ASSIGN(Interpreter symmetric, Load(kRnn, operands, RecurrentAttributes()));
  EXPECT_THAT(Step<float>(symmetric, {254, 3.2F}), ElementsAre(4.5));
  EXPECT_THAT(Step<float>(symmetric, {0, 0}), ElementsAre(0.5));
  ASSERT_OK_AND_ASSIGN(Interpreter asymmetric,
                       Load(kRnn, operands, RecurrentAttributes{.asymmetric_inputs = true}));
  EXPECT_THAT(Step<float>(asymmetric, {255, 3.2F}), ElementsAre(3.5));
}

TEST_F(Stateful, AMatrixMayHaveAScaleForEachRowButNotForEachColumn) {
  const auto load = [&](const Quantization& table) {
    const TensorId w = builder.Constant<int8_t>({2, 2}, {1, 2, 3, 4}, table);
    return Load(kRnn, {Real({1, 2}, {1, 1}), w, w, Real({2}, {0, 0}), builder.Variable({1, 2})},
                {});
  };
  EXPECT_TRUE(load({{1, 2}, {0, 0}}).ok());
  EXPECT_THAT(load({{1, 2}, {0, 0}, 1}), FailsWith(kUnimplemented, "or one for each row"));
  EXPECT_THAT(load({{1, 2}, {0, 5}}), FailsWith(kUnimplemented, "input weights, not 5"));
}

TEST_F(Stateful, SvdfSumsWhatItsFiltersRemember) {
  const TensorId x = builder.Input({2, 1});
  const TensorId state = builder.Variable({2, 4});
  const Quantization half = {{0.5}, {0}};
  const Quantization rows = {{0.5, 0.25}, {0, 0}};
  const std::pair<TensorId, TensorId> weights[] = {
      {Real({2, 1}, {1, -2}), Real({2, 2}, {10, 1, 3, 0})},
      {builder.Constant<int8_t>({2, 1}, {2, -4}, half),
       builder.Constant<int8_t>({2, 2}, {20, 2, 6, 0}, half)},
      {builder.Constant<int8_t>({2, 1}, {2, -8}, rows),
       builder.Constant<int8_t>({2, 2}, {20, 2, 12, 0}, rows)}};
  for (const auto& [features, times] : weights) {
    ASSERT_OK_AND_ASSIGN(Interpreter run,
                         Load(kSvdf, {x, features, times, Real({1}, {0.5}), state},
                              SvdfAttributes{.rank = 2, .activation = {.bounds = kReluBounds}}));
    // The output is relu(4 * the input before + the input + 0.5).
    const auto near = [](float a, float b) { return Pointwise(FloatNear(1e-5), {a, b}); };
    EXPECT_THAT(Step<float>(run, {1, -3}), near(1.5, 0));
    EXPECT_THAT(Step<float>(run, {2, 13}), near(6.5, 1.5));
    EXPECT_THAT(Step<float>(run, {0, 0}), near(8.5, 52.5));
    run.ResetState();
    EXPECT_THAT(Step<float>(run, {1, -3}), near(1.5, 0));
  }
}

TEST_F(Stateful, SvdfRunsInIntegers) {
  const std::vector<TensorId> operands = {
      builder.Input({1, 1}, Int8(0.5, 1)), builder.Constant<int8_t>({1, 1}, {3}, {{1}, {0}}),
      builder.Constant<int16_t>({1, 2}, {8, 4}, {{0.25}, {0}}),
      builder.Constant<int32_t>({1}, {16}), builder.Variable({1, 2}, Int16(0.25))};
  const SvdfAttributes relu = {.activation = {.bounds = kReluBounds}};
  ASSERT_OK_AND_ASSIGN(Interpreter run, Load(kSvdf, operands, relu, {Int8(0.5, -128)}));
  // The output is 6 * the input before + 3 * the input + 1.
  EXPECT_THAT(Step<int8_t>(run, {5}), ElementsAre(14 - 128));
  EXPECT_THAT(Step<int8_t>(run, {3}), ElementsAre(32 - 128));
  EXPECT_THAT(Load(kSvdf, operands, SvdfAttributes{.rank = 2}, {Int8(1)}),
              FailsWith(kInvalidArgument, "its rank 2 does not divide its 1 filter"));
}

TEST_F(Stateful, AnLstmNamesTheOperandAtFault) {
  const std::vector<TensorId> valid = IntegerLstm(1);
  const auto with = [&](int position, TensorId id, RecurrentAttributes options = kIntegerOptions) {
    std::vector<TensorId> operands = valid;
    operands[position] = id;
    return Load(kLstm, operands, options, {Int8(1)});
  };
  EXPECT_THAT(with(1, kNoTensor), FailsWith(kInvalidArgument, "lacks the input gate's input w"));
  EXPECT_THAT(with(6, builder.Constant<int8_t>({1, 2}, {1, 2})),
              FailsWith(kInvalidArgument, "forget gate's recurrent weights must be [1,1], not"));
  EXPECT_THAT(with(15, Real({1}, {0})),
              FailsWith(kUnimplemented, "the output gate's bias as int32, not as float32"));
  EXPECT_THAT(with(17, valid[12]), FailsWith(kInvalidArgument, "lacks the projection weights"));
  EXPECT_THAT(with(18, valid[1]), FailsWith(kInvalidArgument, "hidden state must be a variable"));
  EXPECT_THAT(with(19, builder.Variable({2, 1}, Int16(1))),
              FailsWith(kInvalidArgument, "the cell state is [2,1], but must hold 1"));
  EXPECT_THAT(with(0, valid[0], {}), FailsWith(kInvalidArgument, "quantized intermediate"));
}

constexpr RecurrentAttributes kBasic = {.activation = kTanhActivation, .basic = true};

TEST(BasicLstm, TakesItsGatesFromOneMatrix) {
  // The cell is s(1) tanh(0.5) + s(-0.5) * 2, and the output s(0.25) tanh of that.
  const Numbers weights = {2, 0, 0, -1, 0, 1, 1, 1};
  EXPECT_THAT(RunOp(kLstm,
                    {Floats({1, 1}, {0.5}), Floats({1, 1}, {-0.5}), Floats({4, 2}, weights),
                     Floats({4}, {0, 0, 0, 0.25}), Floats({1, 1}, {2})},
                    kBasic),
              GivesAll({Floats({1, 1}, {0.44856}), Floats({1, 1}, {1.09292}),
                        Floats({1, 2}, {0.5, -0.5}), Floats({1, 4}, {1, 0.5, -0.5, 0.25})},
                       1e-4));
  const Encoding byte = Uint8(0x1p-7F, 128);
  const Encoding cell = Int16(0x1p-11F);
  EXPECT_THAT(RunOp(kLstm,
                    {Reals(byte, {1, 1}, {0.5}), Reals(byte, {1, 1}, {-0.5}),
                     Reals(Uint8(0.5, 9), {4, 2}, weights),
                     Reals({DataType::kInt32, {{0x1p-8F}, {0}}}, {4}, {0, 0, 0, 0.25}),
                     Reals(cell, {1, 1}, {2})},
                    kBasic),
              GivesAll({Stored(byte, {1, 1}, {185}), Stored(cell, {1, 1}, {2238}),
                        Reals(byte, {1, 2}, {0.5, -0.5}),
                        Reals(Int16(0x1p-12F), {1, 4}, {1, 0.5, -0.5, 0.25})}));
}

TEST_F(Stateful, ABasicLstmAdvancesStateThatIsInVariables) {
  ASSERT_OK_AND_ASSIGN(Interpreter run, Load(kLstm,
                                             {builder.Input({1, 1}), builder.Variable({1, 1}),
                                              Real({4, 2}, {0, 0, 1, 1, 0, 0, 0, 0}),
                                              Real({4}, {50, 0, 50, 50}), builder.Variable({1, 1})},
                                             kBasic, std::vector<Encoding>(4)));
  const float cell = std::tanh(1.0F);
  EXPECT_NEAR(Step<float>(run, {1})[0], std::tanh(cell), 1e-6);
  EXPECT_NEAR(Step<float>(run, {0})[0], std::tanh(cell + std::tanh(std::tanh(cell))), 1e-6);
}

}  // namespace
}  // namespace baton::test
