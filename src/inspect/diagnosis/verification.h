#pragma once

#include <span>
#include <string_view>

#include "base/digest.h"
#include "inspect/diagnosis/recording.h"

namespace baton {

// Excludes wrong nodes, and places the graphs again, until no accelerator has one. Returns those.
Result<Exclusions> MoveWrongNodes(Interpreter::Impl& interpreter,
                                  std::span<const Recording> recordings);

// What the cache keeps the answer under, when that depends on the present placement and a sample.
Digest QuestionAbout(Interpreter::Impl& interpreter, std::string_view question, Sample sample);

// Places the graphs again with these too.
Status ApplyExclusions(Interpreter::Impl& interpreter, const Exclusions& exclusions);

}  // namespace baton
