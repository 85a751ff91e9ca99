// What a DMA engine does.
//
// kCopy copies input 0 to an output of the same size and element.
// kSet fills its output with one element.
#pragma once

#include "delegates/htp/executor/format.h"

namespace baton::htp {

struct SetParameters {
  int32_t value;
};

}  // namespace baton::htp
