// Follows what slots and planned memory hold, while the instructions of a method or of a branch are
// traced in order.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "baton/status.h"
#include "import/executorch/method.h"
#include "import/executorch/trace.h"

namespace baton::executorch {

class Scope {
 public:
  // Of a whole method.
  Scope(const Method& method, Buffers& buffers);
  // Of a branch. What it reads of the `outer` scope is added to `captures`, which the branches of
  // one condition share.
  Scope(Scope& outer, std::set<TensorId>& captures);

  Trace& trace() { return trace_; }

  // This may add steps: a static view and the load of a buffer have no instruction.
  Result<Argument> Read(SlotId id);
  // The same, with a literal as a constant.
  Result<TensorId> ReadTensor(SlotId id);

  // A new tensor, which the slot's declaration describes but the slot does not hold yet.
  TensorId Declare(SlotId id);
  // The slot holds the tensor from now on, and so does whatever shares its memory.
  void Write(SlotId id, TensorId tensor);
  // The slot holds another shape of what is in its memory already.
  void Alias(SlotId id, TensorId tensor);

  // The input of a branch that stands for one of the outer scope's tensors.
  TensorId Capture(TensorId outer);
  // Whether a branch takes the tensor from outside.
  bool IsCaptured(TensorId tensor) const { return stand_ins_.contains(tensor); }

  // Stores each buffer that has changed.
  Status StoreBuffers();

 private:
  // The last tensor that was written to a place.
  struct Occupant {
    TensorId tensor;
    const TensorSlot* slot;
  };

  struct Binding {
    TensorId tensor;
    TensorId occupant;  // Of its place at the time. Once that changes, the binding is stale.
  };

  struct Load {
    SlotId slot;
    int buffer;
    TensorId tensor;
  };

  const TensorSlot* TensorIn(SlotId id) const;
  const Occupant* OccupantOf(SlotId id) const;
  // The occupants that have a byte in common with the slot.
  auto Overlapping(const TensorSlot& slot) const;

  Result<TensorId> Resolve(SlotId id, const TensorSlot& slot);
  Result<TensorId> View(SlotId id, const TensorSlot& slot, const Occupant& base);
  Result<TensorId> LoadBuffer(SlotId id, const TensorSlot& slot);

  const Method& method_;
  Buffers& buffers_;
  Scope* outer_ = nullptr;
  std::set<TensorId>* captures_ = nullptr;

  Trace trace_;
  std::map<SlotId, Binding> bindings_;
  std::map<Place, Occupant> occupants_;
  std::map<TensorId, TensorId> captured_;  // From the outer scope's tensors to this one's.
  std::set<TensorId> stand_ins_;           // The latter.
  std::map<Place, SlotId> first_slots_;    // At each place. Only a whole method's scope has them.
  std::vector<Load> loads_;
};

}  // namespace baton::executorch
