// What cache entries and compiled files have in common: a preamble with a format version and a
// checksum, a FlatBuffer header, and then blobs, which may be larger than a FlatBuffer can be.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/digest.h"
#include "base/errors.h"
#include "baton/status.h"
#include "runtime/cache/pieces.h"
#include "schema/cache_entry_generated.h"

namespace baton {

struct FrameFormat {
  std::string_view magic;  // 8 characters.
  uint32_t version = 0;
};

inline cache_wire::Digest ToWire(const Digest& digest) { return {digest.high, digest.low}; }
inline Digest FromWire(const cache_wire::Digest& digest) { return {digest.high(), digest.low()}; }

class FrameWriter {
 public:
  flatbuffers::FlatBufferBuilder& header() { return header_; }

  // It will start at a multiple of kAlignment.
  cache_wire::Extent AddBlob(const Pieces& blob);

  // The header must be finished.
  Result<Pieces> Finish(const FrameFormat& format) const;

 private:
  flatbuffers::FlatBufferBuilder header_;
  Pieces blobs_;
};

// Its errors go on from the name of the file: "is damaged: ...".
class Frame {
 public:
  // A later version than the format's is kUnimplemented.
  static Result<Frame> Open(const SharedBytes& bytes, const FrameFormat& format);

  // It lives as long as the frame.
  template <typename Root>
  Result<const Root*> Header() const {
    flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(header_.data()), header_.size(),
                                   flatbuffers::Verifier::Options());
    if (!verifier.VerifyBuffer<Root>())
      return InvalidArgument("is damaged: its header is malformed");
    return flatbuffers::GetRoot<Root>(header_.data());
  }

  Result<SharedBytes> Blob(std::string_view what, const cache_wire::Extent& extent) const;
  // The same, if its bytes have this digest.
  Result<SharedBytes> Blob(std::string_view what, const cache_wire::Extent& extent,
                           const cache_wire::Digest& digest) const;

 private:
  SharedBytes header_;
  SharedBytes blobs_;
};

}  // namespace baton
