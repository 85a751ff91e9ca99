// The ways in which a .tflite file holds an operator's options.
#pragma once

#include <cstdint>
#include <vector>

#include <flatbuffers/flatbuffers.h>

#include "baton/status.h"
#include "export/translation.h"

namespace baton::tflite {

std::vector<uint8_t> EncodeFlexBufferMap(const std::vector<Option>& options);

// The fields of a wire::Operator that can hold options. At most one is set.
struct WrittenOptions {
  struct Table {
    uint8_t type = 0;
    flatbuffers::Offset<void> offset = {};
  };

  Table builtin = {};
  Table builtin_2 = {};
  flatbuffers::Offset<flatbuffers::Vector<uint8_t>> custom = {};
};

// Fails if the operator's format lacks one of its options, or cannot hold its value.
Result<WrittenOptions> WriteOptions(flatbuffers::FlatBufferBuilder& builder, const Operator& op);

}  // namespace baton::tflite
