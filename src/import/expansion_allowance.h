#pragma once

#include <cstdint>

#include "base/errors.h"
#include "baton/status.h"

namespace baton {

// Bounds what an importer copies out of a file. Tables can share their contents and functions can
// be called again and again, so without a limit a small file could expand to fill any memory.
class ExpansionAllowance {
 public:
  // A file may expand to `factor` times its size, and a little more.
  ExpansionAllowance(int64_t file_bytes, int64_t factor) : factor_(factor) { Extend(file_bytes); }

  // Counts one more file.
  void Extend(int64_t file_bytes) { bytes_left_ += factor_ * file_bytes; }

  Status Spend(int64_t bytes) {
    bytes_left_ -= bytes;
    if (bytes_left_ >= 0) return {};
    return ResourceExhausted("the file's tables overlap or repeat, and expand to over ", factor_,
                             " times its size");
  }

 private:
  int64_t factor_;
  int64_t bytes_left_ = int64_t{16} << 20;
};

}  // namespace baton
