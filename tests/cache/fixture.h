#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/as_text.h"
#include "baton/interpreter.h"
#include "baton/model.h"
#include "tests/support/mock_accelerator.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"
#include "tests/support/tflite_writer.h"

namespace baton::test {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// A graph whose nodes each add `step` to a vector of two, under the signature `key`.
inline void AddChain(TfliteWriter& writer, const std::string& key, int nodes, float step = 1) {
  const TensorId input = writer.Input({2});
  const TensorId addend = writer.Constant<float>({1}, {step});
  TensorId x = input;
  for (int k = 0; k < nodes; ++k) x = writer.Add(wire::BuiltinOperator::ADD, {x, addend});
  writer.Output(x);
  writer.AddSignature(key, {{"x", input}}, {{"y", x}});
}

inline std::string ChainFile(int nodes, float step = 1) {
  TfliteWriter writer;
  AddChain(writer, "add", nodes, step);
  return std::string(AsText(writer.Finish()));
}

inline std::string WithByteFlipped(std::string bytes, size_t index) {
  bytes[index] = static_cast<char>(~bytes[index]);
  return bytes;
}

// Each load has a model and a delegate of its own, as a new process would.
class CacheTest : public ::testing::Test {
 protected:
  Status TryToLoad(MockBehaviour behaviour = {}) {
    interpreter.reset();
    mock = Mock(std::move(behaviour));
    BATON_ASSIGN_OR_RETURN(model, Model::FromFile(path));
    BATON_ASSIGN_OR_RETURN(interpreter, Interpreter::Create(*model, Options({mock})));
    return {};
  }

  // Returns how many compilations it took.
  int Load(MockBehaviour behaviour = {}) {
    EXPECT_THAT(TryToLoad(std::move(behaviour)), IsOk());
    return mock->compilations;
  }

  InterpreterOptions Options(std::vector<Delegate> delegates) {
    warnings.clear();
    details.clear();
    const auto log = [this](LogLevel level, std::string_view message) {
      (level == LogLevel::kWarning ? warnings : details).emplace_back(message);
    };
    return {
        .delegates = std::move(delegates), .threads = 1, .log = log, .cache_directory = directory};
  }

  // What the model makes of zeros.
  std::vector<float> Invoke() {
    if (!interpreter) return {};
    EXPECT_THAT(interpreter->Invoke(), IsOk());
    return GetOutput(*interpreter);
  }

  TemporaryFolder folder;
  std::string path = folder.Write("model.tflite", ChainFile(8));
  std::string directory;
  std::vector<std::string> warnings;
  std::vector<std::string> details;
  std::shared_ptr<MockAccelerator> mock;
  std::optional<Model> model;
  std::optional<Interpreter> interpreter;
};

}  // namespace baton::test
