#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "baton/export.h"

namespace baton {

enum class StatusCode {
  kOk = 0,
  kInvalidArgument = 1,    // A broken model, or a call that cannot be right.
  kUnimplemented = 2,      // A valid model that needs something Baton lacks.
  kResourceExhausted = 3,  // Memory ran out, or a limit was reached.
  kIoError = 4,            // A file could not be read or written.
  kCancelled = 5,          // Interpreter::Cancel ended the run.
  kBackendFailure = 6,     // A delegate, its driver or its device failed, or a callback threw.
};

// Success, or an error with a message for a person, whose wording may change. It is immutable, and
// copying it allocates nothing.
class [[nodiscard]] BATON_API Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message);

  bool ok() const { return error_ == nullptr; }
  StatusCode code() const;
  // Empty on success. Valid while this Status or a copy of it lives.
  std::string_view message() const;

  struct Impl;

 private:
  std::shared_ptr<const Impl> error_;
};

// A value, or the error that prevented it. Check ok() before using the value.
template <typename T>
class [[nodiscard]] Result {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a function returns either one directly.
  template <typename U = T>
    requires(std::is_convertible_v<U, T> && !std::is_same_v<std::remove_cvref_t<U>, Result>)
  Result(U&& value) : value_(std::forward<U>(value)) {}
  // `error` must not be a success.
  Result(Status error) : status_(std::move(error)) {}
  // NOLINTEND(google-explicit-constructor)

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }

  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace baton
