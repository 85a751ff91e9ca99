// The boundary between C and C++, where statuses and exceptions become errors.
#pragma once

#include <initializer_list>

#include "base/function_ref.h"
#include "baton/c/base.h"
#include "baton/status.h"

struct BatonError {
  BatonStatusCode code;
  const char* message;
  bool is_static = true;  // Otherwise it is one block from malloc, with its message.
};

namespace baton::c_api {

// Takes over what a callback returned.
Status ToStatus(BatonError* error);

// A pointer parameter that must not be null.
struct Parameter {
  const void* pointer;
  const char* name;
};

using Parameters = std::initializer_list<Parameter>;

// Results are cleared before anything can fail.
template <typename T>
T* Cleared(T* result) {
  if (result != nullptr) *result = T();
  return result;
}

// Calls `body` unless a parameter is null. It allocates nothing of its own unless there is an
// error.
BatonError* Guard(Parameters parameters, FunctionRef<Status()> body,
                  const char* function = __builtin_FUNCTION()) noexcept;

// The error that names the first null parameter, if there is one.
Status CheckNotNull(Parameters parameters, const char* function);

}  // namespace baton::c_api
