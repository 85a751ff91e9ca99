#include "c_api/tflite/guard.h"

#include "base/errors.h"

namespace baton::tflite_api {
namespace {

Reporter OrDefault(const Reporter* reporter) {
  return reporter != nullptr ? *reporter : Reporter();
}

}  // namespace

TfLiteStatus Call::Finish(const Status& status) const {
  if (status.ok()) return kTfLiteOk;
  OrDefault(reporter).Report(Text(function, ": ", status.message()));
  switch (status.code()) {
    case StatusCode::kCancelled:
      return kTfLiteCancelled;
    case StatusCode::kBackendFailure:
      return kTfLiteDelegateError;
    default:
      return kTfLiteError;
  }
}

void Call::ReportNullHandle() const { Finish(CheckGiven(nullptr, "its first argument")); }

void Call::ReportCurrentException() const noexcept {
  const Status status = StatusOfException();
  const std::string_view what = status.message();
  try {
    OrDefault(reporter).Print("%s: %.*s", function, static_cast<int>(what.size()), what.data());
  } catch (...) {  // NOLINT(bugprone-empty-catch): the reporter threw, so no one can be told.
  }
}

Status CheckGiven(const void* pointer, std::string_view name) {
  return pointer != nullptr ? Status() : InvalidArgument(name, " is null");
}

Status CheckInRange(int64_t index, int64_t count, std::string_view noun) {
  if (index >= 0 && index < count) return {};
  return InvalidArgument("there is no ", noun, " ", index, ", only ", Counted(count, noun));
}

}  // namespace baton::tflite_api
