#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/bytes.h"
#include "baton/status.h"
#include "import/tflite/file.h"

namespace baton::tflite {

// Reads the options in a FlexBuffer map, and remembers the first that is missing or unfit.
class OptionMap {
 public:
  static Result<OptionMap> Read(std::span<const std::byte> bytes, File& file);

  double Real(const char* key, std::optional<double> fallback = {});
  float Float(const char* key) { return static_cast<float>(Real(key)); }
  int Count(const char* key, std::optional<double> fallback = {});
  std::string String(const char* key);

  const Status& status() const { return status_; }

 private:
  explicit OptionMap(Buffer copy) : copy_(std::move(copy)) {}

  int Fail(const char* key, const char* wanted);

  // It is aligned, and ends in an extra zero: some verifiers pass a key that lacks its own.
  Buffer copy_;
  Status status_;
};

}  // namespace baton::tflite
