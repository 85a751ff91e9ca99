#pragma once

#include <span>
#include <string_view>

#include "base/digest.h"
#include "inspect/diagnosis/recording.h"

namespace baton {

struct Verification {
  Exclusions wrong_nodes = {};
  Exclusions lasting = {};  // Those of them whose faults would recur.
  int unchecked_nodes = 0;

  void ApplyTo(Environment& environment) const;
};

// Excludes wrong nodes, and places the graphs again, until no accelerator has one.
Result<Verification> MoveWrongNodes(Interpreter::Impl& interpreter,
                                    std::span<const Recording> recordings);

// What the cache keeps the answer under, when that depends on the entry point and its shapes.
Hasher QuestionAbout(Interpreter::Impl& interpreter, std::string_view question);

}  // namespace baton
