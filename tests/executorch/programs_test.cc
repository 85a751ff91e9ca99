// Plays the runs that program.py recorded from PyTorch.

#include "tests/executorch/programs.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "baton/interpreter.h"
#include "builder/arithmetic.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

struct Recorded {
  std::string label = {};
  std::string type = {};
  std::vector<int64_t> shape = {};
  std::vector<double> elements = {};
};

struct RecordedRun {
  std::string method = {};
  double tolerance = 0;
  std::vector<Recorded> inputs = {};
  std::vector<Recorded> outputs = {};
};

Recorded ParseTensor(std::istream& words) {
  Recorded tensor;
  std::string word;
  words >> tensor.label >> tensor.type >> word;
  std::istringstream shape(word.substr(1));
  for (int64_t size = 0; shape >> size; shape.ignore()) tensor.shape.push_back(size);
  while (words >> word) tensor.elements.push_back(std::strtod(word.c_str(), nullptr));
  return tensor;
}

std::vector<RecordedRun> ParseRuns(const std::string& path) {
  std::vector<RecordedRun> runs;
  std::ifstream file(path);
  for (std::string line, role; std::getline(file, line);) {
    std::istringstream words(line);
    words >> role;
    if (role == "run") {
      RecordedRun& run = runs.emplace_back();
      words >> run.method >> run.tolerance;
    } else {
      (role == "input" ? runs.back().inputs : runs.back().outputs).push_back(ParseTensor(words));
    }
  }
  return runs;
}

void SetInputs(Interpreter& interpreter, const std::vector<Recorded>& inputs) {
  ASSERT_EQ(interpreter.input_count(), std::ssize(inputs));
  std::vector<InputShape> shapes;
  for (int i = 0; i < std::ssize(inputs); ++i) shapes.push_back({i, inputs[i].shape});
  ASSERT_THAT(interpreter.Resize(shapes), IsOk());
  for (int i = 0; i < std::ssize(inputs); ++i) {
    const Tensor input = interpreter.input(i);
    ASSERT_EQ(Name(input.type()), inputs[i].type);
    ir::Builder b({});
    const ir::Value value =
        Cast(b.Constant(Shape(input.shape()), inputs[i].elements), input.type());
    std::copy_n(value.info().constant->data(), input.bytes().size(), input.bytes().data());
  }
}

void CheckOutput(const Tensor& output, const Recorded& expected, double tolerance) {
  ASSERT_EQ(Name(output.type()), expected.type);
  ASSERT_THAT(output.shape(), testing::ElementsAreArray(expected.shape));
  ir::Builder b({});
  const std::vector<double> actual =
      b.Constant({output.type()}, Shape(output.shape()), output.bytes()).Reals().value();
  for (size_t i = 0; i < actual.size(); ++i) {
    const double wanted = expected.elements[i];
    const double margin = std::isfinite(wanted) ? tolerance * std::max(std::abs(wanted), 1.0) : 0;
    ASSERT_THAT(actual[i], testing::NanSensitiveDoubleNear(wanted, margin)) << "element " << i;
  }
}

void Play(Interpreter& interpreter, const RecordedRun& run) {
  ASSERT_THAT(interpreter.SelectSignature(run.method), IsOk());
  ASSERT_NO_FATAL_FAILURE(SetInputs(interpreter, run.inputs));
  ASSERT_THAT(interpreter.Invoke(), IsOk());
  ASSERT_EQ(interpreter.output_count(), std::ssize(run.outputs));
  for (int i = 0; i < interpreter.output_count(); ++i) {
    SCOPED_TRACE(Text("output ", i, ", ", run.outputs[i].label));
    CheckOutput(interpreter.output(i), run.outputs[i], run.tolerance);
  }
}

using ExecuTorchProgram = testing::TestWithParam<std::string>;

TEST_P(ExecuTorchProgram, GivesWhatPyTorchDoesAndAgainAfterAReset) {
  const std::vector<RecordedRun> runs = ParseRuns(ProgramPath(GetParam() + ".txt"));
  ASSERT_FALSE(runs.empty());
  ASSERT_OK_AND_ASSIGN(const Model model, Model::FromFile(ProgramPath(GetParam() + ".pte")));
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Interpreter::Create(model, {.threads = 1}));
  for (int round = 0; round < 2 && !HasFailure(); ++round) {
    for (size_t i = 0; i < runs.size(); ++i) {
      SCOPED_TRACE(Text("round ", round, ", run ", i, " of ", runs[i].method));
      Play(interpreter, runs[i]);
    }
    interpreter.ResetState();
  }
}

INSTANTIATE_TEST_SUITE_P(All, ExecuTorchProgram, testing::ValuesIn(ProgramsWith(".txt")),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace baton::test
