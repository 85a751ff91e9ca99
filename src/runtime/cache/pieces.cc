#include "runtime/cache/pieces.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "base/arithmetic.h"
#include "base/errors.h"

namespace baton {

void Pieces::Append(const Pieces& more) {
  parts_.insert(parts_.end(), more.parts_.begin(), more.parts_.end());
  size_ += more.size_;
}

void Pieces::Align() {
  static constexpr std::array<std::byte, kAlignment> kZeros = {};
  Append(Pieces(SharedBytes(kZeros, nullptr).Slice(0, RoundUp(size_, kAlignment) - size_)));
}

Status Pieces::WriteTo(const std::string& path, DraftFile::Kind kind) const {
  std::vector<std::span<const std::byte>> spans(parts_.size());
  std::ranges::transform(parts_, spans.begin(), &SharedBytes::span);
  DraftFile draft(path, kind);
  BATON_RETURN_IF_ERROR(draft.Write(spans));
  return draft.Commit();
}

}  // namespace baton
