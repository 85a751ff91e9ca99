// The forms of FULLY_CONNECTED that the importer rewrites, run from a file.

#include <string>
#include <utility>
#include <vector>

#include <flatbuffers/flexbuffers.h>

#include "tests/import/fixture.h"
#include "tests/support/runner.h"

namespace baton::test {
namespace {

using enum StatusCode;

class Int2Product : public TfliteTest {
 protected:
  // Along each row of the weights, -2, -1, 0 and 1 repeat. The rows' scales are 1 and 0.5.
  Int2Product() {
    const TensorId x = file.Input({1, 64});
    weights = file.Constant({2, 64}, std::vector<int8_t>(32, 0b01'00'11'10), {{1, 0.5}, {0, 0}});
    file.tensor(weights).type = wire::TensorType::INT2;
    file.Output(
        file.Add(Builtin::FULLY_CONNECTED, {x, weights, file.Constant<float>({2}, {0, 100})}));
    options = &file.SetOptions<wire::FullyConnectedOptionsT>();
  }

  void SetSpec(const std::string& name, float dilation) const {
    flexbuffers::Builder map;
    map.Map([&] {
      map.String("spec", name);
      map.Float("act_dilation", dilation);
    });
    map.Finish();
    options->quant_spec = map.GetBuffer();
  }

  // Each half of the input starts with these numbers, and ends with zeros.
  Result<std::vector<float>> Multiply(std::vector<float> x,
                                      const std::vector<float>& second = {}) const {
    x.resize(32);
    x.insert(x.end(), second.begin(), second.end());
    x.resize(64);
    BATON_ASSIGN_OR_RETURN(Graph graph, ImportGraph());
    BATON_ASSIGN_OR_RETURN(Interpreter run, MakeInterpreter(std::move(graph)));
    SetInput(run, 0, x);
    BATON_RETURN_IF_ERROR(run.Invoke());
    return GetOutput(run);
  }

  TensorId weights;
  wire::FullyConnectedOptionsT* options;
};

TEST_F(Int2Product, IsHybridWithoutASpec) {
  EXPECT_THAT(Multiply({127, 10, 5, 2}), IsOkAnd(ElementsAre(-262, -31)));
  file.buffer(weights).data.clear();
  EXPECT_THAT(ImportGraph(), FailsWith(kUnimplemented, "INT2, except in dense constants"));
}

TEST_F(Int2Product, TakesTheSignBit) {
  options->fused_activation_function = wire::ActivationFunctionType::SIGN_BIT;
  EXPECT_THAT(Multiply({1}), IsOkAnd(ElementsAre(1, 0)));
  EXPECT_THAT(Multiply({}), IsOkAnd(ElementsAre(0, 0)));
}

TEST_F(Int2Product, RoundsEachBlockOfItsInputAsItsSpecSays) {
  const std::vector<float> large = {8.5, 5, 0, -2.5};
  const std::vector<float> small = {0, 0.3F, 0, 1.75};
  // The blocks become 8, 4, 0, -2 in steps of 2, and 0, 0.25, 0, 1.75 in steps of 0.25.
  SetSpec("int2_fp32_int4_e8m0_drq", 0);
  EXPECT_THAT(Multiply(large, small), IsOkAnd(ElementsAre(-20.5, 89.75)));
  EXPECT_THAT(Multiply({}), IsOkAnd(ElementsAre(0, 100)));
  // The weights are greater by a half, and the inputs come to 12.
  SetSpec("cint2_fp32_int4_e8m0_drq", 0);
  EXPECT_THAT(Multiply(large, small), IsOkAnd(ElementsAre(-14.5, 92.75)));
  // The first block becomes 7, 5, 0, -2 in steps of 1.
  SetSpec("int2_fp32_int4_e8m0_drq", 1.5);
  EXPECT_THAT(Multiply(large, small), IsOkAnd(ElementsAre(-19.5, 90.25)));
}

TEST_F(Int2Product, RefusesASpecThatDoesNotFit) {
  options->quant_spec = {1};
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "not a FlexBuffer map"));
  SetSpec("other", 0);
  EXPECT_THAT(ImportGraph(), FailsWith(kUnimplemented, "lacks the quant_spec \"other\""));
  SetSpec("int2_fp32_int4_e8m0_drq", -7);
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "act_dilation is -7"));
  SetSpec("int2_fp32_int4_e8m0_drq", 0);
  file.tensor(weights).shape = {2, 16};
  EXPECT_THAT(ImportOutputShapes(), FailsWith(kInvalidArgument, "but they have 16 elements"));
  file.quantization(weights).zero_point = {0, 1};
  EXPECT_THAT(ImportOutputShapes(), FailsWith(kInvalidArgument, "without blocks or zero points"));
}

}  // namespace
}  // namespace baton::test
