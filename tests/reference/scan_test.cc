#include "graph/ops/scan.h"

#include <string>
#include <utility>
#include <vector>

#include "tests/support/run_op.h"

namespace baton::test {
namespace {

using enum Op;
using enum StatusCode;

// Element i is (i * stride % 17 - 8) / 8.
Array Pattern(const Shape& shape, int stride) {
  Numbers numbers;
  for (int i = 0; i < shape.elements(); ++i) numbers.push_back((i * stride % 17 - 8) / 8.0);
  return Floats(shape, numbers);
}

// Two steps of two sequences, in two cells.
OpCall Bare(Op op, const ScanAttributes& options = {}) {
  const int64_t width = op == kScanLstm ? 8 : op == kScanGru ? 6 : 2;
  return RunOp(op, {Pattern({2, 2, width}, 5), Pattern({width, 2}, 3)}, options);
}

// With every optional input. The second sequence has one step.
OpCall Full(Op op, const ScanAttributes& options = {}) {
  OpCall call = Bare(op, options);
  call.inputs.insert(call.inputs.end(), {Pattern({2, 2}, 7), Int32s({2}, {2, 1})});
  if (op == kScanGru) call.inputs.emplace_back(Pattern({2}, 11));
  if (op == kScanLstm)
    call.inputs.insert(call.inputs.end(), {Pattern({2, 2}, 11), Pattern({6}, 13)});
  return call;
}

// The numbers that this is given are ONNX Runtime's, for input weights that change nothing.
auto GivesStates(const std::vector<Numbers>& outputs) {
  std::vector<Array> arrays;
  for (const Numbers& numbers : outputs) {
    arrays.push_back(Floats(arrays.empty() ? Shape{2, 2, 2} : Shape{2, 2}, numbers));
  }
  return GivesAll(arrays, 2e-6);
}

TEST(Scan, RunsAnRnn) {
  EXPECT_THAT(Bare(kScanRnn), GivesStates({{-0.761594, -0.358357, 0.244919, 0.703905, 0.345714,
                                            0.144583, -0.059788, -0.69015},
                                           {0.345714, 0.144583, -0.059788, -0.69015}}));
  EXPECT_THAT(
      Full(kScanRnn,
           {.reverse = true, .curves = {ScanCurve::kLogistic, ScanCurve::kRelu}, .clip = 1}),
      GivesStates({{0, 0, 0, 0.625, 0.453125, 0.234375, 0, 0}, {0, 0, 0, 0.625}}));
}

TEST(Scan, ResetsAGruBeforeOrAfterItsProduct) {
  EXPECT_THAT(
      Bare(kScanGru),
      GivesStates({{-0.405445, 0, 0.265526, -0.326155, -0.080006, -0.236225, 0.074182, 0.083807},
                   {-0.080006, -0.236225, 0.074182, 0.083807}}));
  EXPECT_THAT(Full(kScanGru),
              GivesStates({{-0.962398, -0.052442, 0.364369, -0.251888, -0.835957, -0.217581, 0, 0},
                           {-0.835957, -0.217581, 0.364369, -0.251888}}));
  EXPECT_THAT(Full(kScanGru, {.reverse = true, .clip = 1, .resets_product = true}),
              GivesStates({{-0.716269, -0.266719, 0.614156, -0.36786, -0.663607, -0.298169, 0, 0},
                           {-0.716269, -0.266719, 0.614156, -0.36786}}));
}

TEST(Scan, RunsAnLstmWithPeepholesAndCoupledGates) {
  EXPECT_THAT(Bare(kScanLstm), GivesStates({{0.083235, -0.196997, -0.198212, -0.027774, 0.04145,
                                             0.022536, 0.077975, -0.240234},
                                            {0.04145, 0.022536, 0.077975, -0.240234},
                                            {0.110633, 0.039662, 0.139504, -0.324438}}));
  EXPECT_THAT(Full(kScanLstm, {.reverse = true}),
              GivesStates({{0.036483, -0.09481, -0.353281, 0.131988, -0.064591, 0.208603, 0, 0},
                           {0.036483, -0.09481, -0.353281, 0.131988},
                           {0.060823, -0.135035, -0.551306, 0.607273}}));
  EXPECT_THAT(
      Full(kScanLstm, {.curves = {ScanCurve::kLogistic, ScanCurve::kRelu, ScanCurve::kLogistic},
                       .clip = 0.5,
                       .coupled = true}),
      GivesStates({{0.197773, 0.338967, 0.277661, 0.223987, 0.248231, 0.25788, 0, 0},
                   {0.248231, 0.25788, 0.277661, 0.223987},
                   {-0.030563, 0.300015, -0.216561, 0.377541}}));
}

TEST(Scan, KeepsItsStateThroughNoSteps) {
  const Array state = Floats({1, 1}, {3});
  const Array none = Floats({0, 1, 1}, {});
  EXPECT_THAT(RunOp(kScanRnn, {none, state, state}), GivesAll({none, state}));
  EXPECT_THAT(RunOp(kScanRnn, {Floats({1, 1, 1}, {2}), state, state, Int32s({1}, {0})}),
              GivesAll({Floats({1, 1, 1}, {0}), state}));
}

TEST(Scan, RefusesOperandsThatDoNotFit) {
  const auto with = [](ScanInput input, const Array& array) {
    OpCall call = Full(kScanGru);
    call.inputs[input] = array;
    return call;
  };
  const std::pair<OpCall, std::string> cases[] = {
      {with(kScanLengths, Int32s({2}, {1, 3})), "the length 3, but the input has 2 steps"},
      {with(kScanLengths, Int32s({2}, {-1, 0})), "the length -1"},
      {with(kScanLengths, Int32s({1}, {1})), "input 3 is [1], but must be [2]"},
      {with(kScanGates, Pattern({2, 2, 5}, 1)), "does not divide into 3 gates"},
      {with(kScanWeights, Pattern({2, 6}, 1)), "input 1 is [2,6], but must be [6,2]"},
      {with(kScanHidden, Pattern({1, 2}, 1)), "input 2 is [1,2], but must be [2,2]"},
      {with(kScanCandidateBias, Pattern({6}, 1)), "input 4 is [6], but must be [2]"},
      {Full(kScanGru, {.clip = 0}), "its clip is 0"},
      {Full(kScanGru, {.coupled = true}), "only an LSTM"},
      {Full(kScanRnn, {.resets_product = true}), "only a GRU"}};
  for (const auto& [call, cause] : cases)
    EXPECT_THAT(call, Refuses(kInvalidArgument, cause, {{}, {}}));
}

}  // namespace
}  // namespace baton::test
