#include "runtime/cache/compiled_file.h"

#include <cstddef>
#include <vector>

#include "base/as_text.h"
#include "base/errors.h"
#include "runtime/cache/frame.h"
#include "schema/compiled_file_generated.h"

namespace baton {
namespace {

constexpr FrameFormat kCompiledFormat = {"BATONCMP", 1};
// Names are only for messages, and many listings could point to one long string.
constexpr size_t kLongestDelegateName = 256;

Result<CompiledFile> ReadContents(const SharedBytes& bytes) {
  BATON_ASSIGN_OR_RETURN(const Frame frame, Frame::Open(bytes, kCompiledFormat));
  BATON_ASSIGN_OR_RETURN(const auto* header, frame.Header<cache_wire::Contents>());
  CompiledFile file = {.model_digest = FromWire(*header->model_digest())};
  BATON_ASSIGN_OR_RETURN(file.model,
                         frame.Blob("its model", *header->model(), *header->model_digest()));
  for (const cache_wire::Listing* listing : *header->listings()) {
    const Result<SharedBytes> entry = frame.Blob("an entry", *listing->entry());
    file.listings[FromWire(*listing->key())] = {
        std::string(listing->delegate()->string_view().substr(0, kLongestDelegateName)),
        entry.ok() ? *entry : SharedBytes()};
  }
  if (header->side_files() == nullptr) return file;
  int64_t bytes_read = 0;
  for (const cache_wire::SideFile* side : *header->side_files()) {
    BATON_ASSIGN_OR_RETURN(const SharedBytes data,
                           frame.Blob("a data file of its model", *side->bytes(), *side->digest()));
    // Many tables could point to the same bytes, which would be read again for each.
    bytes_read += data.size() + side->path()->size();
    if (bytes_read > bytes.size()) return InvalidArgument("is damaged: its data files overlap");
    file.side_files[side->path()->str()] = data;
  }
  return file;
}

}  // namespace

Result<Pieces> EncodeCompiledFile(const SharedBytes& model, std::span<const ListedEntry> entries,
                                  const NamedFiles& side_files) {
  FrameWriter writer;
  flatbuffers::FlatBufferBuilder& header = writer.header();
  // The model goes first, so that a file that is cut short loses its entries before its model.
  const cache_wire::Extent model_extent = writer.AddBlob(Pieces(model));
  std::vector<flatbuffers::Offset<cache_wire::SideFile>> sides;
  for (const auto& [path, bytes] : side_files) {
    const cache_wire::Extent extent = writer.AddBlob(Pieces(bytes));
    const cache_wire::Digest digest = ToWire(Digest::Of(bytes.span()));
    sides.push_back(
        cache_wire::CreateSideFile(header, header.CreateString(path), &extent, &digest));
  }
  std::vector<flatbuffers::Offset<cache_wire::Listing>> listings;
  for (const auto& [delegate, entry] : entries) {
    BATON_ASSIGN_OR_RETURN(const Pieces encoded, EncodeEntry(entry));
    const cache_wire::Digest key = ToWire(entry.key);
    const cache_wire::Extent extent = writer.AddBlob(encoded);
    listings.push_back(
        cache_wire::CreateListing(header, &key, header.CreateSharedString(delegate), &extent));
  }
  const cache_wire::Digest digest = ToWire(Digest::Of(model.span()));
  header.Finish(cache_wire::CreateContentsDirect(header, &model_extent, &digest, &listings,
                                                 sides.empty() ? nullptr : &sides));
  return writer.Finish(kCompiledFormat);
}

bool IsCompiledFile(const SharedBytes& bytes) {
  return AsText(bytes.span()).starts_with(kCompiledFormat.magic);
}

Result<CompiledFile> DecodeCompiledFile(const SharedBytes& bytes, std::string_view name) {
  Result<CompiledFile> file = ReadContents(bytes);
  if (file.ok()) return file;
  return Status(file.status().code(),
                Text(name, " is a compiled file that ", file.status().message()));
}

}  // namespace baton
