#pragma once

#include <string>
#include <vector>

#include "baton/data_type.h"
#include "baton/delegate.h"

namespace baton {

// What a backend does with one operator. The types are those of its main operand.
struct OperatorSupport {
  std::string name;  // "CONV_2D"
  std::vector<DataType> types;
  // Those of `types` that have a kernel written for speed, for the usual shapes and options.
  std::vector<DataType> tuned;
};

// Every operator that Baton knows, in the order of their names. `delegate` must not be null.
std::vector<OperatorSupport> ListOperators(const Delegate& delegate);

}  // namespace baton
