#pragma once

#include <cstddef>
#include <span>

#include "base/bytes.h"
#include "baton/status.h"
#include "graph/graph.h"

namespace baton {

// A .tflite file that computes what the graph does, with its inputs and outputs in the same order.
// Tensors that nothing uses are left out. The graph must be verified, and its tensors must declare
// the shapes that they will have.
//
// `signature`, if any, is the graph's. `metadata` is what the file's TFLITE_METADATA buffer holds.
Result<SharedBytes> ExportTflite(const Graph& graph, const Signature* signature = nullptr,
                                 std::span<const std::byte> metadata = {});

}  // namespace baton
