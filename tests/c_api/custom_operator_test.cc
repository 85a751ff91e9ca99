// An app's own operators, and what a callback may do to the interpreter that called it.

#include <csignal>
#include <functional>
#include <new>
#include <stdexcept>
#include <thread>

#include "tests/c_api/fixture.h"
#include "tests/support/allocations.h"

namespace baton::test {
namespace {

using ::testing::ElementsAre;
using enum StatusCode;

// The model is NEG of an operator that multiplies by the byte in its options.
class CApiOperator : public CApi {
 protected:
  struct Kernel {
    CApiOperator* test;
    float factor;
  };

  CApiOperator() {
    const TensorId scaled = writer.AddCustom("Scale", {writer.Input({3}), kNoTensor});
    writer.subgraph().operators.back()->custom_options = {10};
    writer.Output(writer.Add(wire::BuiltinOperator::NEG, {scaled}));
    model_options.custom_operators = list;
    model_options.custom_operator_count = 1;
  }

  // Kernels refer to this test's members.
  void TearDown() override {
    baton_interpreter_destroy(std::exchange(interpreter, nullptr));
    EXPECT_EQ(kernels, 0);
  }

  static BatonError* Create(void* context, const void* bytes, size_t size, void** kernel) {
    if (size != 1) return baton_error_create(kBatonUnimplemented, "it takes one byte");
    auto* test = static_cast<CApiOperator*>(context);
    ++test->kernels;
    *kernel = new Kernel{test, static_cast<float>(*static_cast<const uint8_t*>(bytes))};
    return nullptr;
  }

  static void Destroy(void* kernel) {
    --static_cast<Kernel*>(kernel)->test->kernels;
    delete static_cast<Kernel*>(kernel);
  }

  static BatonError* Prepare(void* /*kernel*/, BatonCustomNode* node) {
    return baton_custom_node_set_output_shape(node, 0, node->inputs[0]->dims,
                                              node->inputs[0]->rank);
  }

  static BatonError* Scale(void* kernel, BatonCustomNode* node) {
    const auto& [test, factor] = *static_cast<Kernel*>(kernel);
    if (BatonError* error = test->before_run ? test->before_run(node) : nullptr) return error;
    for (size_t i = 0; i < node->inputs[0]->bytes / sizeof(float); ++i) {
      static_cast<float*>(node->outputs[0]->data)[i] =
          static_cast<const float*>(node->inputs[0]->data)[i] * factor;
    }
    return nullptr;
  }

  // Makes a run in which `body` is called.
  template <typename Body>
  BatonError* During(Body body) {
    before_run = [&](BatonCustomNode* node) -> BatonError* { return body(node), nullptr; };
    BatonError* error = baton_interpreter_invoke(interpreter);
    before_run = nullptr;
    return error;
  }

  BatonCustomOperator scale = {sizeof(scale), "Scale", this, Create, Destroy, Prepare, Scale};
  const BatonCustomOperator* list[2] = {&scale, &scale};
  std::function<BatonError*(BatonCustomNode*)> before_run;
  int kernels = 0;
};

TEST_F(CApiOperator, RunsWithItsOptionsAtAnyShapeAndAllocatesNothing) {
  ASSERT_SUCCEEDS(Load());
  EXPECT_THAT(Compute({{1, 2, 3}}), ElementsAre(-10, -20, -30));
  const int64_t two = 2;
  ASSERT_SUCCEEDS(baton_interpreter_resize_input(interpreter, 0, &two, 1));
  EXPECT_EQ(CountAllocations([&] { baton_error_destroy(baton_interpreter_invoke(interpreter)); }),
            0);
  EXPECT_THAT(Compute({{4, 5}}), ElementsAre(-40, -50));
}

TEST_F(CApiOperator, TheContextIsTheKernelOfAnOperatorWithoutCreate) {
  Kernel shared = {this, 2};
  scale.context = &shared;
  scale.create = nullptr;
  ASSERT_SUCCEEDS(Load());
  EXPECT_THAT(Compute({{1, 2, 3}}), ElementsAre(-2, -4, -6));
}

TEST_F(CApiOperator, MayLeaveAShapeToTheRun) {
  scale.prepare = [](void*, BatonCustomNode*) -> BatonError* { return nullptr; };
  before_run = [](BatonCustomNode* node) { return Prepare(nullptr, node); };
  ASSERT_SUCCEEDS(Load());
  const BatonTensor* output = Output();
  float values[3];
  EXPECT_INVALID(baton_tensor_read(output, values, sizeof(values)), "has no elements yet");
  Compute({{1, 2, 3}});
  EXPECT_THAT(FloatsOf(output), ElementsAre(-10, -20, -30));
}

TEST_F(CApiOperator, MayWriteStrings) {
  writer = {};
  writer.Output(writer.AddCustom("Scale", {writer.Input({1}, {DataType::kString})}));
  scale.create = nullptr;
  scale.run = [](void*, BatonCustomNode* node) {
    const char* characters = nullptr;
    size_t size = 0;
    EXPECT_SUCCEEDS(baton_tensor_read_string(node->inputs[0], 0, &characters, &size));
    const std::string twice = std::string(characters, size).append(characters, size);
    return baton_tensor_write_string(node->outputs[0], 0, twice.data(), twice.size());
  };
  ASSERT_SUCCEEDS(Load());
  ASSERT_SUCCEEDS(baton_tensor_write_string(Input(0), 0, "can", 3));
  ASSERT_SUCCEEDS(baton_interpreter_invoke(interpreter));
  const char* characters = nullptr;
  size_t size = 0;
  ASSERT_SUCCEEDS(baton_tensor_read_string(Output(), 0, &characters, &size));
  EXPECT_EQ(std::string(characters, size), "cancan");
}

TEST_F(CApiOperator, ItsErrorsKeepTheirCodesAndGainTheNode) {
  ASSERT_SUCCEEDS(Load());
  before_run = [](BatonCustomNode*) { return baton_error_create(kBatonIoError, "no disk"); };
  const Status status = Taken(baton_interpreter_invoke(interpreter));
  EXPECT_THAT(status, FailsWith(kIoError, "no disk"));
  EXPECT_THAT(status, FailsWith(kIoError, "node 0"));
}

TEST_F(CApiOperator, AKernelThatWasNotCreatedIsNotDestroyed) {
  writer.subgraph().operators[0]->custom_options = {};
  EXPECT_THAT(Taken(Load()), FailsWith(kUnimplemented, "it takes one byte"));
}

TEST_F(CApiOperator, NeedsItsFunctionsAndANameOfItsOwn) {
  model_options.custom_operator_count = 2;
  EXPECT_INVALID(LoadModel(), "\"Scale\" is given twice");
  scale.run = nullptr;
  EXPECT_INVALID(LoadModel(), "needs both prepare and run");
  scale.name = nullptr;
  EXPECT_INVALID(LoadModel(), "name is null");
  list[1] = nullptr;
  EXPECT_INVALID(LoadModel(), "custom_operators[1] is null");
}

TEST_F(CApiOperator, CannotMisuseItsNode) {
  ASSERT_SUCCEEDS(Load());
  BatonCustomNode* kept = nullptr;
  const float values[3] = {};
  const int64_t four = 4;
  ASSERT_SUCCEEDS(During([&](BatonCustomNode* node) {
    kept = node;
    EXPECT_THAT(Listed(node->inputs, node->input_count),
                ElementsAre(::testing::NotNull(), nullptr));
    EXPECT_INVALID(baton_tensor_write(node->inputs[0], values, sizeof(values)), "only be read");
    EXPECT_SUCCEEDS(baton_tensor_write(node->outputs[0], values, sizeof(values)));
    EXPECT_INVALID(baton_custom_node_set_output_shape(node, 1, &four, 1), "there is no output 1");
    EXPECT_INVALID(baton_custom_node_set_output_shape(node, 0, nullptr, 1), "dims is null");
    EXPECT_INVALID(baton_custom_node_set_output_shape(node, 0, &four, 1), "cannot make it [4]");
  }));
  EXPECT_INVALID(baton_custom_node_set_output_shape(kept, 0, &four, 1), "has returned");
  EXPECT_INVALID(baton_tensor_write(kept->outputs[0], values, sizeof(values)), "no elements");
}

TEST_F(CApiOperator, TheInterpreterRefusesCallsInTheMiddleOfARun) {
  ASSERT_SUCCEEDS(Load());
  const BatonTensor* input = Input(0);
  const auto intrude = [&] {
    float values[3] = {};
    EXPECT_INVALID(baton_interpreter_invoke(interpreter), "in the middle of another call");
    EXPECT_INVALID(baton_interpreter_resize_input(interpreter, 0, nullptr, 0), "another call");
    EXPECT_INVALID(baton_tensor_write(input, values, sizeof(values)), "another call");
    EXPECT_INVALID(baton_tensor_read(input, values, sizeof(values)), "another call");
  };
  EXPECT_SUCCEEDS(During([&](BatonCustomNode*) { intrude(); }));
  EXPECT_SUCCEEDS(During([&](BatonCustomNode*) { std::thread(intrude).join(); }));
  EXPECT_THAT(Compute({{1, 2, 3}}), ElementsAre(-10, -20, -30));
}

TEST_F(CApiOperator, AnInterpreterThatIsDestroyedInARunLastsUntilItEnds) {
  ASSERT_SUCCEEDS(Load());
  EXPECT_SUCCEEDS(During([&](BatonCustomNode*) {
    baton_interpreter_destroy(std::exchange(interpreter, nullptr));
    EXPECT_EQ(kernels, 1);
  }));
  EXPECT_EQ(kernels, 0);
}

TEST_F(CApiOperator, ASignalHandlerCancelsARun) {
  ASSERT_SUCCEEDS(Load());
  static BatonInterpreter* running = nullptr;
  running = interpreter;
  const auto before = std::signal(SIGUSR1, [](int) { baton_interpreter_cancel(running); });
  BatonError* error = During([](BatonCustomNode*) { std::raise(SIGUSR1); });
  std::signal(SIGUSR1, before);
  EXPECT_EQ(baton_error_code(error), kBatonCancelled);
  baton_error_destroy(error);
  EXPECT_THAT(Compute({{1, 2, 3}}), ElementsAre(-10, -20, -30));
}

TEST_F(CApiOperator, AnExceptionBecomesAnError) {
  ASSERT_SUCCEEDS(Load());
  const auto thrown = [&](auto what) {
    return Taken(During([&](BatonCustomNode*) { throw what; }));
  };
  EXPECT_THAT(thrown(std::bad_alloc()), FailsWith(kResourceExhausted, "memory ran out"));
  EXPECT_THAT(thrown(std::length_error("")), FailsWith(kResourceExhausted, "memory"));
  EXPECT_THAT(thrown(std::runtime_error("oops")), FailsWith(kBackendFailure, "oops"));
  EXPECT_THAT(thrown(7), FailsWith(kBackendFailure, "threw an exception"));
  EXPECT_THAT(Compute({{1, 2, 3}}), ElementsAre(-10, -20, -30));
}

}  // namespace
}  // namespace baton::test
