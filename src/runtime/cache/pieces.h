#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/draft_file.h"
#include "baton/status.h"

namespace baton {

// The content of a file, in parts that stay where they are, since one may be a whole model.
class Pieces {
 public:
  Pieces() = default;
  explicit Pieces(const SharedBytes& bytes) : parts_{bytes}, size_(bytes.size()) {}

  void Append(const Pieces& more);
  // Adds zeros up to a multiple of kAlignment.
  void Align();

  int64_t size() const { return size_; }

  // Atomically.
  Status WriteTo(const std::string& path, DraftFile::Kind kind) const;

 private:
  std::vector<SharedBytes> parts_;
  int64_t size_ = 0;
};

}  // namespace baton
