#include "base/errors.h"

#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <system_error>

namespace baton {

// Hidden, or it would be exported with the class that it is part of.
struct [[gnu::visibility("hidden")]] Status::Impl {
  static Status OutOfMemory() noexcept {
    static constexpr Impl kOutOfMemory = {StatusCode::kResourceExhausted, "memory ran out"};
    Status status;
    status.error_ = {std::shared_ptr<void>(), &kOutOfMemory};
    return status;
  }

  StatusCode code;
  std::string_view message;
};

Status::Status(StatusCode code, std::string message) {
  if (code == StatusCode::kOk) return;
  struct Owner : Impl {
    std::string text;
  };
  auto owner = std::make_shared<Owner>();
  owner->code = code;
  owner->message = owner->text = std::move(message);
  error_ = std::move(owner);
}

StatusCode Status::code() const { return ok() ? StatusCode::kOk : error_->code; }

std::string_view Status::message() const { return ok() ? std::string_view() : error_->message; }

Status IoError(std::string_view action, int error_number) {
  return {StatusCode::kIoError, Text(action, ": ", std::generic_category().message(error_number))};
}

Status Within(std::string_view where, const Status& status) {
  return {status.code(), Text(where, ": ", status.message())};
}

Status StatusOfException() noexcept try {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return Status::Impl::OutOfMemory();
  } catch (const std::length_error&) {
    return ResourceExhausted("more memory is needed than can be addressed");
  } catch (const std::exception& exception) {
    // Baton throws nothing else itself, so it is from a driver, a plugin or a callback.
    return BackendFailure(exception.what());
  } catch (...) {
    return BackendFailure("a driver, a plugin or a callback threw an exception");
  }
} catch (const std::bad_alloc&) {
  return Status::Impl::OutOfMemory();
}

}  // namespace baton
