// The nodes with weights or windows. XNNPACK lays out images and filters as the IR does.
#pragma once

#include "import/executorch/xnnpack/call.h"

namespace baton::executorch::xnnpack {

Results FullyConnected(const Call& call);
// Also the depthwise one.
Results Convolution(const Call& call);
Results TransposedConvolution(const Call& call);

Results AveragePool(const Call& call);
Results MaxPool(const Call& call);
Results ArgMaxPool(const Call& call);

}  // namespace baton::executorch::xnnpack
