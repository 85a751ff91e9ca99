#include "import/executorch/xnnpack/container.h"

#include <optional>
#include <string_view>

#include "base/errors.h"
#include "base/little_endian.h"
#include "import/flat_buffer.h"

namespace baton::executorch::xnnpack {
namespace {

// Where the header's fields start. Its magic lies where a FlatBuffer's identifier would.
constexpr int kMagic = 4;
constexpr int kGraphOffset = 10;
constexpr int kGraphSize = 14;
constexpr int kWeightsOffset = 18;
constexpr int kWeightsSize = 22;
constexpr int kHeaderSize = 30;

std::string_view MagicOf(const SharedBytes& bytes) {
  if (bytes.size() < kMagic + 4) return {};
  return {reinterpret_cast<const char*>(bytes.data()) + kMagic, 4};
}

std::optional<SharedBytes> Part(const SharedBytes& bytes, uint64_t offset, uint64_t size) {
  const auto limit = static_cast<uint64_t>(bytes.size());
  if (offset > limit || size > limit - offset) return {};
  return bytes.Slice(static_cast<int64_t>(offset), static_cast<int64_t>(size));
}

}  // namespace

Result<Container> Container::Open(const SharedBytes& payload) {
  const auto damaged = [&] {
    return InvalidArgument("XNNPACK's payload is truncated or damaged: its ", payload.size(),
                           " bytes do not hold a whole graph");
  };
  const auto other_version = [](std::string_view magic, std::string_view known) {
    return Unimplemented("XNNPACK's payload is marked ", Quoted(magic), ", but Baton reads ",
                         Quoted(known), "; export the program again with ExecuTorch 1");
  };
  if (payload.size() < kHeaderSize) return damaged();
  if (MagicOf(payload) != "XH00") return other_version(MagicOf(payload), "XH00");

  const auto field = [&](int offset, int width) {
    return static_cast<uint64_t>(LittleEndian(payload.span(), offset, width));
  };
  const auto graph = Part(payload, field(kGraphOffset, 4), field(kGraphSize, 4));
  const auto weights = Part(payload, field(kWeightsOffset, 4), field(kWeightsSize, 8));
  if (!graph || !weights || MagicOf(*graph).empty()) return damaged();
  if (MagicOf(*graph) != wire::GraphIdentifier()) {
    return other_version(MagicOf(*graph), wire::GraphIdentifier());
  }

  Container container;
  BATON_ASSIGN_OR_RETURN(container.graph_, graph->Aligned(sizeof(uint64_t)));
  if (!HoldsFlatBuffer<wire::Graph>(container.graph_)) return damaged();
  container.weights_ = *weights;
  return container;
}

Result<SharedBytes> Container::Extent(uint32_t index, const NamedData& data) const {
  if (index >= graph().extents()->size()) {
    return InvalidArgument("constant ", index, " does not exist; the payload has ",
                           graph().extents()->size());
  }
  const wire::Extent& extent = *graph().extents()->Get(index);
  if (extent.key() != nullptr && extent.key()->size() != 0) {
    const auto named = data.find(extent.key()->string_view());
    if (named != data.end()) return named->second;
    return InvalidArgument("the weights ", Quoted(extent.key()->string_view()),
                           " lie in a .ptd file that is missing; put it beside the program, or "
                           "set ModelOptions::data_directory");
  }
  if (const auto part = Part(weights_, extent.offset(), extent.size())) return *part;
  return InvalidArgument("constant ", index, " has ", extent.size(), " bytes at offset ",
                         extent.offset(), ", but the payload's weights end at ", weights_.size());
}

}  // namespace baton::executorch::xnnpack
