#pragma once

#include <string_view>

#include "export/draft.h"
#include "graph/op.h"

namespace baton::tflite {

// For an operator that has options, or whose operands differ from TFLite's.
struct Rule {
  Op op;
  std::string_view options_format;
  // Sets every option that the format has.
  void (*apply)(Draft& draft);
};

// Null for an operator that needs none.
const Rule* FindRule(Op op);

}  // namespace baton::tflite
