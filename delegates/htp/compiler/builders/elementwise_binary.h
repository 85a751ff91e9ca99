// Arithmetic on two tensors that are broadcast to each other.
#pragma once

#include "delegates/htp/compiler/builder.h"

namespace baton::htp {

Status LowerBinary(Builder& builder);

}  // namespace baton::htp
