#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "graph/graph.h"
#include "graph/operands.h"

namespace baton {

// The shapes that resource variables keep, so that what reads them can be static. A variable is
// taken to keep the shape of the first assignment that is prepared, until another disagrees.
class VariableShapes {
 public:
  explicit VariableShapes(const Module& module);

  // Nothing if the variable's shape varies, or no assignment to it has been prepared.
  std::optional<Shape> Find(const TensorView& handle) const;
  void NoteAssignment(const TensorView& handle, const TensorView& value);
  // Takes every shape to vary. Returns whether any was thought not to.
  bool GiveUp();

  // Changes whenever an answer of Find is withdrawn, which outdates the steps made from it.
  int version() const { return version_; }

 private:
  bool foreseeable_;
  std::map<int32_t, std::optional<Shape>> shapes_;
  int version_ = 0;
};

}  // namespace baton
