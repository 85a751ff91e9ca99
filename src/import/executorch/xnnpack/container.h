// A payload's bytes: a header, a FlatBuffer graph, and then any weights.
#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "baton/status.h"
#include "import/executorch/xnnpack/payload.h"
#include "schema/xnnpack_generated.h"

namespace baton::executorch::xnnpack {

class Container {
 public:
  // Verifies the FlatBuffer's structure, but none of the numbers in it.
  static Result<Container> Open(const SharedBytes& payload);

  const wire::Graph& graph() const { return *wire::GetGraph(graph_.data()); }
  // Keeps the graph alive.
  const SharedBytes& graph_bytes() const { return graph_; }
  // The bytes of one of the graph's extents.
  Result<SharedBytes> Extent(uint32_t index, const NamedData& data) const;

 private:
  SharedBytes graph_;
  SharedBytes weights_;
};

}  // namespace baton::executorch::xnnpack
