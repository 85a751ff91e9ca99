// What an app does with a model that it does not trust.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/memory_budget.h"
#include "baton/interpreter.h"
#include "graph/folding_allowance.h"
#include "tests/fuzz/target.h"

namespace baton::fuzz {

// While it lives, models may take little memory and fold little, so that each input is quick.
class TightLimits {
 private:
  std::shared_ptr<MemoryBudget> budget_ = std::make_shared<MemoryBudget>(12 << 20);
  MemoryBudget::Scope scope_{budget_.get()};
  // As for a file of negative size, which leaves 2^20 operations.
  FoldingAllowance allowance_{-((1 << 28) - (1 << 20)) / 64};
};

using Patterns = std::vector<std::vector<double>>;

// Fills the inputs with `patterns`, and any more with random ones, and runs. It gives a line for
// each output with all that it holds, or nothing if the run fails or would be slow.
std::optional<std::string> RunAndRead(Interpreter& interpreter, const Patterns& patterns,
                                      Random& random);

// Runs, explains, resizes and runs again. The entry point is any of the model's.
void Exercise(const Model& model, const std::vector<Delegate>& delegates, Random& random);

// Loads a file, and exercises it on one backend.
void ExerciseFile(std::span<const std::byte> file, Random& random);

}  // namespace baton::fuzz
