// The steps that the interpreter makes itself rather than ask a backend for.
//
// Each function checks its node, and gives each output a shape or else marks it dynamic. The node's
// table is not yet the subgraph's.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "backend/step.h"
#include "baton/status.h"
#include "graph/operands.h"
#include "runtime/environment.h"

namespace baton {

using StepOr = Result<std::unique_ptr<Step>>;

// For an ordinary node whose shapes depend on data. It has the backend make a step during the run.
StepOr MakeDynamicStep(const Operands& node, Subgraph& subgraph);

StepOr MakeBranchStep(const Operands& node, Subgraph& subgraph);
StepOr MakeLoopStep(const Operands& node, Subgraph& subgraph);
StepOr MakeCallOnceStep(const Operands& node, Subgraph& subgraph);
StepOr MakeResourceStep(const Operands& node, Subgraph& subgraph);
StepOr MakeCustomStep(const Operands& node, Subgraph& subgraph);

class OwnStep : public Step {
 public:
  OwnStep(const Operands& node, Subgraph& subgraph, std::string algorithm)
      : Step(FusedInfo({&node.node()}, node.node(), std::move(algorithm))), subgraph_(subgraph) {}

 protected:
  Operands operands(const RunContext& run) const { return {*info_.principal, run.tensors}; }

  Subgraph& subgraph_;
};

inline bool HasDynamicInput(const Operands& node) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i) && node.input(i).storage == Storage::kDynamic) return true;
  }
  return false;
}

inline void MarkOutputsDynamic(const Operands& node) {
  for (int i = 0; i < node.output_count(); ++i) node.output(i).storage = Storage::kDynamic;
}

// Remembers the shapes of some tensors, to tell when they have changed.
class ShapeWatch {
 public:
  bool Matches(std::span<const TensorId> ids, std::span<const TensorView> tensors) const {
    if (!shapes_) return false;
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] != kNoTensor && tensors[ids[i]].shape != (*shapes_)[i]) return false;
    }
    return true;
  }

  void Remember(std::span<const TensorId> ids, std::span<const TensorView> tensors) {
    shapes_.emplace(ids.size());  // In one allocation, so that a failure leaves no short list.
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] != kNoTensor) (*shapes_)[i] = tensors[ids[i]].shape;
    }
  }

  void Forget() { shapes_.reset(); }

 private:
  std::optional<std::vector<Shape>> shapes_;
};

}  // namespace baton
