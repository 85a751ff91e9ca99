#pragma once

#include <cstdint>
#include <string>

#include "baton/export.h"
#include "baton/interpreter.h"
#include "baton/status.h"

namespace baton {

struct CompiledFileSummary {
  int partitions = 0;
  int64_t bytes = 0;
};

// Writes one file with the interpreter's model, and with what its delegates compiled and what was
// decided for each signature and shape that it has prepared. Model opens that file like any other,
// in this and every later release; an interpreter compiles again whatever in it does not suit.
//
// The file is replaced atomically, and may be the one that the model came from. A partition that
// its delegate cannot save is left out, with a warning to the interpreter's log.
BATON_API Result<CompiledFileSummary> WriteCompiledFile(const Interpreter& interpreter,
                                                        const std::string& path);

}  // namespace baton
