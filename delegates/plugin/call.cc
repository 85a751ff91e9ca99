#include "delegates/plugin/call.h"

#include <algorithm>
#include <cstdio>

#include "base/ascii.h"
#include "base/errors.h"
#include "base/utf8.h"

namespace baton::plugin {

std::string OneLine(const char* text) {
  std::string line = WithoutControlCodes(text != nullptr ? text : "");
  std::ranges::replace_if(line, IsControlCode, ' ');
  return std::string(Trimmed(line));
}

std::string FormatLine(const char* format, va_list arguments) {
  if (format == nullptr) return {};
  va_list copy;
  va_copy(copy, arguments);
  std::string text(std::max(std::vsnprintf(nullptr, 0, format, copy), 0), '\0');
  va_end(copy);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  return OneLine(text.c_str());
}

void Trap::Run(FunctionRef<void()> callback) noexcept {
  try {
    if (!caught_) callback();
  } catch (...) {
    caught_ = std::current_exception();
  }
}

void Trap::Rethrow() const {
  if (caught_) std::rethrow_exception(caught_);
}

Status Call::Finish(BatonPluginStatus status) const {
  trap_.Rethrow();
  if (status == kBatonPluginOk) return {};
  const std::string message =
      message_.empty() ? Text("the plugin returned status ", status, " without saying why")
                       : message_;
  if (status == kBatonPluginInvalidArgument) return InvalidArgument(message);
  if (status == kBatonPluginOutOfMemory) return ResourceExhausted(message);
  return BackendFailure(message);
}

BatonPluginStatus Call::Fail(const BatonPluginCall* call, BatonPluginStatus status,
                             const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Call& self = *static_cast<Call*>(call->context);
  self.trap_.Run([&] { self.message_ = FormatLine(format, arguments); });
  va_end(arguments);
  return status;
}

void Call::Log(const BatonPluginCall* call, const char* format, ...) {
  Call& self = *static_cast<Call*>(call->context);
  if (self.log_ == nullptr) return;
  va_list arguments;
  va_start(arguments, format);
  self.trap_.Run([&] { (*self.log_)(LogLevel::kDetail, FormatLine(format, arguments)); });
  va_end(arguments);
}

Status Handle::Make(Destroyer destroy,
                    FunctionRef<BatonPluginStatus(void**, const BatonPluginCall*)> make,
                    const Logger* log) {
  Call call(log);
  const BatonPluginStatus status = make(&object_, call.get());
  if (status == kBatonPluginOk) destroy_ = destroy;
  return call.Finish(status);
}

}  // namespace baton::plugin
