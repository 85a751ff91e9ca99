#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "baton/status.h"
#include "graph/graph.h"
#include "import/onnx/messages.h"
#include "import/side_files.h"

namespace baton::onnx {

// The IR has no uint4, so such a tensor is held as int4, with 8 taken off each element. That leaves
// the differences from its zero point as they were.
inline constexpr int64_t kUint4Code = 21;

// From TensorProto.DataType. It refuses uint4.
Result<DataType> ReadType(int64_t code);

// A dense constant, whose elements stay in `file` or a side file if they are aligned there.
Result<TensorInfo> ReadTensor(const TensorProto& stored, const SharedBytes& file,
                              SideFiles& side_files);

}  // namespace baton::onnx
