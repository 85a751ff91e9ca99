#include "import/executorch/file.h"

#include <algorithm>
#include <bit>

#include "base/as_text.h"

namespace baton::executorch {
namespace {

static_assert(std::endian::native == std::endian::little, "constants are used in place");

// Both kinds of file start with a FlatBuffer's 8 bytes. A header follows, if there are segments.
struct Format {
  std::string_view noun;
  std::string_view identifier;
  std::string_view header_magic;
  size_t base_field;  // Where the header has the offset of the first segment.
};

constexpr Format kProgramFormat = {"ExecuTorch program", "ET12", "eh00", 24};
constexpr Format kDataFormat = {"ExecuTorch data file", "FT01", "FH01", 32};
constexpr size_t kIdentifierStart = 4;
constexpr size_t kHeaderStart = 8;
constexpr uint32_t kVersion = 0;

// Far more than an exported program needs.
constexpr int64_t kExpansionAllowed = 256;

Result<SharedBytes> Part(const SharedBytes& whole, uint64_t offset, uint64_t size) {
  const uint64_t available = whole.size();
  if (offset > available || size > available - offset) {
    return InvalidArgument("the file is truncated or damaged: it has ", available,
                           " bytes where it needs ", size, " at offset ", offset);
  }
  return whole.Slice(static_cast<int64_t>(offset), static_cast<int64_t>(size));
}

Result<SharedBytes> Tail(const SharedBytes& whole, uint64_t offset) {
  return Part(whole, offset, whole.size() - std::min<uint64_t>(offset, whole.size()));
}

Result<SharedBytes> FindSegment(const std::vector<SharedBytes>& segments, uint32_t index) {
  if (index < segments.size()) return segments[index];
  return InvalidArgument("segment ", index, " does not exist; there are ", segments.size());
}

template <typename Root>
Status VerifyRoot(const SharedBytes& bytes, const Format& format) {
  const std::string_view content = AsText(bytes.span());
  const std::string_view identifier = content.substr(std::min(kIdentifierStart, content.size()), 4);
  if (identifier != format.identifier) {
    return Unimplemented("the file has the format ", Quoted(identifier), ", but Baton reads an ",
                         format.noun, " only in the format ", Quoted(format.identifier));
  }
  if (!HoldsFlatBuffer<Root>(bytes)) {
    return InvalidArgument("the file is truncated or damaged: its ", bytes.size(),
                           " bytes do not hold a whole ", format.noun);
  }
  const uint32_t version = flatbuffers::GetRoot<Root>(bytes.data())->version();
  if (version == kVersion) return {};
  return Unimplemented("the file has schema version ", version, ", but Baton reads version ",
                       kVersion);
}

// Verifies a file, adds its named data to `named`, and gives its segments.
template <typename Root>
Result<std::vector<SharedBytes>> ReadContainer(const SharedBytes& bytes, const Format& format,
                                               NamedData& named) {
  BATON_RETURN_IF_ERROR(VerifyRoot<Root>(bytes, format));
  const Root& root = *flatbuffers::GetRoot<Root>(bytes.data());
  uint64_t base = bytes.size();
  if (AsText(bytes.span()).substr(kHeaderStart).starts_with(format.header_magic)) {
    BATON_ASSIGN_OR_RETURN(const SharedBytes field, Part(bytes, format.base_field, sizeof(base)));
    std::memcpy(&base, field.data(), sizeof(base));
  }
  std::vector<SharedBytes> segments;
  for (const wire::Segment* segment : ItemsOf(root.segments())) {
    segments.emplace_back();
    // The padding before an empty one may be left out.
    if (segment->size() == 0) continue;
    BATON_ASSIGN_OR_RETURN(const SharedBytes area, Tail(bytes, base));
    BATON_ASSIGN_OR_RETURN(segments.back(), Part(area, segment->offset(), segment->size()));
  }
  int64_t key_bytes = 0;
  for (const wire::NamedSegment* entry : ItemsOf(root.named_data())) {
    key_bytes += std::ssize(TextOf(entry->key()));
    if (key_bytes > bytes.size()) return InvalidArgument("the keys of its named data overlap");
    BATON_ASSIGN_OR_RETURN(const SharedBytes data, FindSegment(segments, entry->segment()));
    const auto [known, is_new] = named.emplace(TextOf(entry->key()), data);
    if (!is_new && AsText(known->second.span()) != AsText(data.span())) {
      return InvalidArgument("another file has different data for ", Quoted(known->first),
                             "; keep only the program's own .ptd files in its folder");
    }
  }
  return segments;
}

Status ReadDataFile(const SharedBytes& bytes, NamedData& named) {
  BATON_ASSIGN_OR_RETURN(const SharedBytes aligned, bytes.Aligned(sizeof(uint64_t)));
  return ReadContainer<wire::DataFile>(aligned, kDataFormat, named).status();
}

}  // namespace

File::File(SharedBytes bytes)
    : bytes_(std::move(bytes)), allowance_(bytes_.size(), kExpansionAllowed) {}

Result<File> File::Open(const SharedBytes& bytes) {
  BATON_ASSIGN_OR_RETURN(const SharedBytes aligned, bytes.Aligned(sizeof(uint64_t)));
  File file(aligned);
  BATON_ASSIGN_OR_RETURN(file.segments_,
                         ReadContainer<wire::Program>(aligned, kProgramFormat, file.named_data_));
  return file;
}

bool File::NeedsDataFiles(const wire::Method& method) {
  const auto is_external = [](const wire::Slot* slot) {
    const wire::Tensor* tensor = slot->content_as_Tensor();
    return tensor != nullptr && tensor->extras() != nullptr && tensor->extras()->is_external();
  };
  const auto lacks_weights = [&](const wire::Delegate* delegate) {
    const Result<SharedBytes> payload = FindPayload(*delegate);
    // Any number of delegates may share a payload. Reading the method reports the limit.
    return payload.ok() && Spend(payload->size()).ok() &&
           xnnpack::LacksWeights(*payload, named_data_);
  };
  return std::ranges::any_of(ItemsOf(method.slots()), is_external) ||
         std::ranges::any_of(ItemsOf(method.delegates()), lacks_weights);
}

Status File::ReadDataFiles(SideFiles& side_files) {
  const auto needs = [&](const wire::Method* method) { return NeedsDataFiles(*method); };
  if (std::ranges::none_of(ItemsOf(program().methods()), needs)) return {};
  BATON_ASSIGN_OR_RETURN(const NamedFiles files, side_files.OpenAll(".ptd"));
  for (const auto& [name, bytes] : files) {
    BATON_RETURN_IF_ERROR(Within(Printable(name), ReadDataFile(bytes, named_data_)));
    allowance_.Extend(bytes.size());
  }
  return {};
}

Result<std::optional<SharedBytes>> File::FindElements(const wire::Tensor& tensor) const {
  const wire::TensorExtras* extras = tensor.extras();
  const uint32_t index = tensor.data_index();
  std::optional<SharedBytes> elements;
  if (extras != nullptr && extras->is_external()) {
    const auto found = named_data_.find(TextOf(extras->name()));
    if (found == named_data_.end()) {
      return InvalidArgument("the weights ", Quoted(TextOf(extras->name())),
                             " lie in a .ptd file that is missing; put it beside the program, or "
                             "set ModelOptions::data_directory");
    }
    elements = found->second;
  } else if (index == 0) {
    return elements;
  } else if (tensor.allocation() != nullptr) {
    const auto which = static_cast<int64_t>(extras != nullptr ? extras->packing() : 0);
    BATON_ASSIGN_OR_RETURN(const wire::Packing* packing,
                           FindItem(program().initial_values(), which, "list of initial values"));
    BATON_ASSIGN_OR_RETURN(elements, FindPacked(*packing, index));
  } else if (program().constants() != nullptr && CountOf(program().constants()->offsets()) > 0) {
    BATON_ASSIGN_OR_RETURN(elements, FindPacked(*program().constants(), index));
  } else {
    BATON_ASSIGN_OR_RETURN(const wire::Bytes* table,
                           FindItem(program().inline_constants(), index, "constant"));
    elements = Locate(*table);
  }
  return elements;
}

Result<SharedBytes> File::FindPayload(const wire::Delegate& delegate) const {
  const wire::PayloadReference* payload = delegate.payload();
  if (payload == nullptr) return InvalidArgument("a delegate has no payload");
  if (payload->is_segment()) return FindSegment(segments_, payload->index());
  BATON_ASSIGN_OR_RETURN(const wire::Bytes* table,
                         FindItem(program().payloads(), payload->index(), "payload"));
  return Locate(*table);
}

Result<SharedBytes> File::FindPacked(const wire::Packing& packing, uint32_t index) const {
  BATON_ASSIGN_OR_RETURN(const SharedBytes segment, FindSegment(segments_, packing.segment()));
  BATON_ASSIGN_OR_RETURN(const uint64_t offset, FindItem(packing.offsets(), index, "constant"));
  return Tail(segment, offset);
}

SharedBytes File::Locate(const wire::Bytes& table) const {
  if (CountOf(table.data()) == 0) return {};
  const auto* first = reinterpret_cast<const std::byte*>(table.data()->data());
  return bytes_.Slice(first - bytes_.data(), CountOf(table.data()));
}

}  // namespace baton::executorch
