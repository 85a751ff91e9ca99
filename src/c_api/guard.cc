#include "c_api/guard.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

#include "base/errors.h"

namespace baton::c_api {
namespace {

BatonError* NewError(const Status& status) noexcept {
  const std::string_view message = status.message();
  static constinit BatonError out_of_memory = {kBatonResourceExhausted, "memory ran out"};
  auto* error = static_cast<BatonError*>(std::malloc(sizeof(BatonError) + message.size() + 1));
  if (error == nullptr) return &out_of_memory;
  char* text = reinterpret_cast<char*>(error + 1);
  *std::ranges::copy(message, text).out = '\0';
  return new (error)
      BatonError{static_cast<BatonStatusCode>(status.code()), text, /*is_static=*/false};
}

}  // namespace

Status ToStatus(BatonError* error) {
  if (error == nullptr) return {};
  const std::unique_ptr<BatonError, void (*)(BatonError*)> owned(error, baton_error_destroy);
  return {static_cast<StatusCode>(error->code), error->message};
}

Status CheckNotNull(Parameters parameters, const char* function) {
  for (const auto& [pointer, name] : parameters) {
    if (pointer == nullptr) return InvalidArgument(function, ": ", name, " is null");
  }
  return {};
}

BatonError* Guard(Parameters parameters, FunctionRef<Status()> body,
                  const char* function) noexcept {
  Status status;
  try {
    status = CheckNotNull(parameters, function);
    if (status.ok()) status = body();
  } catch (...) {
    status = StatusOfException();
  }
  return status.ok() ? nullptr : NewError(status);
}

}  // namespace baton::c_api
