#include "builder/lists.h"

#include <algorithm>
#include <cstddef>

#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/movement.h"

namespace baton::ir {
namespace {

constexpr int64_t kLongestList = 2 * kMaxRank;

// An element of a scalar or a vector of indices.
struct Place {
  Value list;
  int64_t index;
};

// kOpen for anything but a short scalar or vector of indices.
int64_t LengthOf(Value list) {
  const bool is_list = kIndexTypes.contains(list.type()) && IsFixed(list.outline()) &&
                       list.rank() <= 1 && list.outline()->elements() <= kLongestList;
  return is_list ? list.outline()->elements() : kOpen;
}

std::optional<int64_t> StoredAt(const Place& place) {
  if (!place.list.info().constant || place.index >= LengthOf(place.list)) return {};
  const std::byte* data = place.list.info().constant->data();
  return place.list.type() == DataType::kInt64
             ? reinterpret_cast<const int64_t*>(data)[place.index]
             : reinterpret_cast<const int32_t*>(data)[place.index];
}

std::optional<Place> InSliced(const Place& place) {
  const auto& masks = place.list.producer()->attributes<StridedSliceAttributes>();
  const Value whole = place.list.operand(0);
  const std::optional<int64_t> begin = StoredAt({place.list.operand(1), 0});
  if ((masks.begin_mask | masks.ellipsis_mask | masks.new_axis_mask) != 0 || !begin ||
      StoredAt({place.list.operand(3), 0}) != 1) {
    return {};
  }
  return Place{
      whole, place.index + (*begin < 0 ? std::max<int64_t>(*begin + LengthOf(whole), 0) : *begin)};
}

// The element that this one is a copy of.
std::optional<Place> CopiedFrom(Place place) {
  const Node* node = place.list.producer();
  if (node == nullptr) return {};
  switch (node->op) {
    case Op::kCast:
    case Op::kExpandDims:
    case Op::kIdentity:
    case Op::kReshape:
    case Op::kSqueeze:
      return Place{place.list.operand(0), place.index};
    case Op::kConcatenation:
      // Any number of parts may be empty.
      for (int i = 0; i < std::min<int64_t>(std::ssize(node->inputs), kLongestList); ++i) {
        const Value part = place.list.operand(i);
        if (LengthOf(part) == kOpen) break;
        if (place.index < LengthOf(part)) return Place{part, place.index};
        place.index -= LengthOf(part);
      }
      return {};
    case Op::kGather: {
      const std::optional<int64_t> index = StoredAt({place.list.operand(1), place.index});
      return index ? std::optional(Place{place.list.operand(0), *index}) : std::nullopt;
    }
    case Op::kStridedSlice:
      return InSliced(place);
    default:
      return {};
  }
}

// Where an entry was first made.
std::optional<Place> Trace(Place place) {
  // The limit keeps a long chain of copies from taking quadratic time.
  constexpr int kMaxCopies = 32;
  for (int copies = 0; copies < kMaxCopies; ++copies) {
    if (place.index < 0 || place.index >= LengthOf(place.list)) break;
    const std::optional<Place> source = CopiedFrom(place);
    if (!source) return place;
    place = *source;
  }
  return {};
}

}  // namespace

std::optional<int64_t> KnownEntry(Value list, int64_t index) {
  const std::optional<Place> place = Trace({list, index});
  if (!place) return {};
  if (!place->list.made_by(Op::kShape)) return StoredAt(*place);
  const int64_t size = place->list.operand(0).size(place->index);
  return size != kOpen ? std::optional(size) : std::nullopt;
}

Value Entry(Value list, int64_t index) {
  Builder& b = list.builder();
  if (const std::optional<int64_t> known = KnownEntry(list, index)) return b.Indices({*known});
  return Gather(Cast(list, DataType::kInt64), b.Indices({index}), 0);
}

bool IsSizeOf(Value list, int64_t index, Value x, int axis) {
  const std::optional<Place> place = Trace({list, index});
  return place && place->list.made_by(Op::kShape) && place->list.operand(0) == x &&
         place->index == axis;
}

Outline OutlineFrom(Value list) {
  const int64_t rank = LengthOf(list);
  if (rank == kOpen || rank > kMaxRank) return {};
  Shape outline;

  for (int axis = 0; axis < rank; ++axis) {
    outline.push_back(std::max(KnownEntry(list, axis).value_or(kOpen), kOpen));
  }
  return Smallest(outline).Check().ok() ? outline : OfRank(outline.rank());
}

}  // namespace baton::ir
