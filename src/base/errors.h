#pragma once

#include <string_view>
#include <utility>

#include "base/text.h"
#include "baton/status.h"

namespace baton {

template <typename... Parts>
[[gnu::cold]] Status InvalidArgument(const Parts&... parts) {
  return {StatusCode::kInvalidArgument, Text(parts...)};
}

template <typename... Parts>
[[gnu::cold]] Status Unimplemented(const Parts&... parts) {
  return {StatusCode::kUnimplemented, Text(parts...)};
}

template <typename... Parts>
[[gnu::cold]] Status ResourceExhausted(const Parts&... parts) {
  return {StatusCode::kResourceExhausted, Text(parts...)};
}

template <typename... Parts>
[[gnu::cold]] Status BackendFailure(const Parts&... parts) {
  return {StatusCode::kBackendFailure, Text(parts...)};
}

// "`action`: what the system says about `error_number`".
Status IoError(std::string_view action, int error_number);

// The same error, with "`where`: " before its message. Success stays success.
Status Within(std::string_view where, const Status& status);

// For the `catch (...)` of each public function: the exception in flight, as an error. It works
// with no memory left.
Status StatusOfException() noexcept;

}  // namespace baton

#define BATON_RETURN_IF_ERROR(...)                                                \
  do {                                                                            \
    if (::baton::Status status_or_error = (__VA_ARGS__); !status_or_error.ok()) { \
      return status_or_error;                                                     \
    }                                                                             \
  } while (false)

// BATON_ASSIGN_OR_RETURN(const Shape shape, Broadcast(a, b));
#define BATON_ASSIGN_OR_RETURN(target, ...) \
  BATON_ASSIGN_OR_RETURN_VIA(BATON_PASTE(result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declarations.
#define BATON_ASSIGN_OR_RETURN_VIA(result, target, ...) \
  auto result = (__VA_ARGS__);                          \
  if (!result.ok()) return result.status();             \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define BATON_PASTE(a, b) BATON_PASTE_TOKENS(a, b)
#define BATON_PASTE_TOKENS(a, b) a##b
