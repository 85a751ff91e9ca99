#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/support/graph_builder.h"
#include "tests/support/mock_accelerator.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Partitions = std::vector<std::vector<int>>;

// Node k adds k + 1 to a vector of two.
inline Graph CountingChain(int nodes) {
  GraphBuilder b;
  TensorId x = b.Input({2});
  for (int k = 0; k < nodes; ++k) {
    x = b.Add(Op::kAdd, {x, b.Constant<float>({1}, {static_cast<float>(k + 1)})});
  }
  return b.Build({x});
}

class DelegationTest : public ::testing::Test {
 protected:
  Status TryToLoad(std::vector<Graph> graphs, InterpreterOptions options) {
    options.threads = 1;
    options.log = [this](LogLevel level, std::string_view message) {
      if (level == LogLevel::kWarning) warnings.emplace_back(message);
    };
    BATON_ASSIGN_OR_RETURN(model, MakeModel(Module{std::move(graphs)}));
    BATON_ASSIGN_OR_RETURN(interpreter, Interpreter::Create(*model, options));
    return {};
  }

  void Load(std::vector<Graph> graphs, std::vector<Delegate> delegates) {
    ASSERT_THAT(TryToLoad(std::move(graphs), {std::move(delegates)}), IsOk());
  }

  // The first output of a run.
  std::vector<float> Invoke() {
    EXPECT_THAT(interpreter->Invoke(), IsOk());
    return GetOutput(*interpreter);
  }

  Partitions partitions(int graph = 0) const { return PartitionsOf(*interpreter, graph); }

  std::vector<std::string> warnings;
  std::optional<Model> model;
  std::optional<Interpreter> interpreter;
};

}  // namespace baton::test
