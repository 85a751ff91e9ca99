#include "runtime/cache/frame.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/arithmetic.h"
#include "base/as_text.h"

namespace baton {
namespace {

struct Preamble {
  std::array<char, 8> magic = {};
  uint32_t version = 0;
  uint32_t header_bytes = 0;
  Digest header_digest = {};
};
constexpr int64_t kPreambleBytes = 32;
static_assert(sizeof(Preamble) == kPreambleBytes && std::endian::native == std::endian::little);

}  // namespace

cache_wire::Extent FrameWriter::AddBlob(const Pieces& blob) {
  blobs_.Align();
  const cache_wire::Extent extent(blobs_.size(), blob.size());
  blobs_.Append(blob);
  return extent;
}

Result<Pieces> FrameWriter::Finish(const FrameFormat& format) const {
  const auto header = std::as_bytes(std::span(header_.GetBufferPointer(), header_.GetSize()));
  Preamble preamble = {.version = format.version,
                       .header_bytes = static_cast<uint32_t>(header.size()),
                       .header_digest = Digest::Of(header)};
  std::ranges::copy(format.magic, preamble.magic.begin());

  BATON_ASSIGN_OR_RETURN(Buffer start, Buffer::Allocate(kPreambleBytes + std::ssize(header)));
  std::memcpy(start.data(), &preamble, kPreambleBytes);
  std::ranges::copy(header, start.data() + kPreambleBytes);
  Pieces file(SharedBytes(std::move(start)));
  file.Align();
  file.Append(blobs_);
  return file;
}

Result<Frame> Frame::Open(const SharedBytes& bytes, const FrameFormat& format) {
  if (bytes.size() < kPreambleBytes) return InvalidArgument("is truncated: it has no header");
  Preamble preamble;
  std::memcpy(static_cast<void*>(&preamble), bytes.data(), kPreambleBytes);
  if (!AsText(bytes.span()).starts_with(format.magic) || preamble.version == 0) {
    return InvalidArgument("is damaged: it does not start with ", format.magic, " and a version");
  }
  if (preamble.version > format.version) {
    return Unimplemented("has format version ", preamble.version,
                         ", and needs a later Baton: this one reads up to version ",
                         format.version);
  }
  const int64_t blobs_start = RoundUp(kPreambleBytes + preamble.header_bytes, kAlignment);
  if (blobs_start > bytes.size() || preamble.header_bytes >= FLATBUFFERS_MAX_BUFFER_SIZE) {
    return InvalidArgument("is truncated: its header takes ", preamble.header_bytes, " bytes");
  }
  Frame frame;
  BATON_ASSIGN_OR_RETURN(
      frame.header_, bytes.Slice(kPreambleBytes, preamble.header_bytes).Aligned(sizeof(uint64_t)));
  if (Digest::Of(frame.header_.span()) != preamble.header_digest) {
    return InvalidArgument("is damaged: its header does not match its checksum");
  }
  frame.blobs_ = bytes.Slice(blobs_start, bytes.size() - blobs_start);
  return frame;
}

Result<SharedBytes> Frame::Blob(std::string_view what, const cache_wire::Extent& extent) const {
  const uint64_t available = blobs_.size();
  if (extent.offset() > available || extent.size() > available - extent.offset()) {
    return InvalidArgument("is truncated: ", what, " takes ", extent.size(), " bytes at offset ",
                           extent.offset(), ", but only ", available, " follow the header");
  }
  return blobs_.Slice(static_cast<int64_t>(extent.offset()), static_cast<int64_t>(extent.size()));
}

Result<SharedBytes> Frame::Blob(std::string_view what, const cache_wire::Extent& extent,
                                const cache_wire::Digest& digest) const {
  BATON_ASSIGN_OR_RETURN(SharedBytes blob, Blob(what, extent));
  if (Digest::Of(blob.span()) == FromWire(digest)) return blob;
  return InvalidArgument("is damaged: ", what, " does not match its checksum");
}

}  // namespace baton
