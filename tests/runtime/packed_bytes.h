#pragma once

#include <cstdint>

#include "baton/interpreter.h"
#include "runtime/interpreter_impl.h"

namespace baton::test {

inline int64_t PackedBytes(const Interpreter& interpreter) {
  return Interpreter::Impl::Of(interpreter).model->weights.bytes();
}

}  // namespace baton::test
