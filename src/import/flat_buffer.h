// What the readers of FlatBuffers share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <flatbuffers/flatbuffers.h>

#include "base/bytes.h"
#include "graph/shape.h"

namespace baton {

// Whether every table and vector lies inside the bytes. Other data may follow them.
template <typename Root>
bool HoldsFlatBuffer(const SharedBytes& bytes, const char* identifier = nullptr) {
  const auto size = std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  flatbuffers::Verifier::Options options;
  // Each table takes an offset that points to it, so this limits no honest file.
  options.max_tables = size / sizeof(flatbuffers::uoffset_t);
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()), size, options);
  return verifier.VerifyBuffer<Root>(identifier);
}

// An absent list is an empty one, and one that is too long gives a Shape whose Check fails.
template <typename T>
  requires(sizeof(T) <= 4)
Shape ToShape(const flatbuffers::Vector<T>* list) {
  Shape shape;
  for (uint32_t i = 0; list != nullptr && i < list->size() && i <= kMaxRank; ++i) {
    shape.push_back(list->Get(i));
  }
  return shape;
}

}  // namespace baton
