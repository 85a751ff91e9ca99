// XNNPACK's data types, scales and constants, in the IR's terms.
#pragma once

#include "baton/status.h"
#include "import/executorch/xnnpack/container.h"
#include "import/executorch/xnnpack/payload.h"
#include "schema/xnnpack_generated.h"

namespace baton::executorch::xnnpack {

// Null for a kind of value that Baton does not know.
const wire::Tensor* TensorIn(const wire::Value& value);

// For a value that has a tensor. It leaves Tensor::argument unset.
Result<Tensor> ReadTensor(const wire::Value& value, const Container& container,
                          const NamedData& data);

}  // namespace baton::executorch::xnnpack
