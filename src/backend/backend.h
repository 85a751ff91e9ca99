#pragma once

#include <string>

#include "baton/data_type.h"
#include "graph/op.h"

namespace baton {

// What a Delegate points to: a HostBackend or an Accelerator. It is immutable, and may be called
// from several threads at once.
class Backend {
 public:
  virtual ~Backend() = default;

  // As the user chooses it: "cpu".
  virtual std::string name() const = 0;
  // For people, with what it runs on: "cpu (avx2)".
  virtual std::string description() const { return name(); }

  // The best that it does with an operator, for one of the types that the definition allows.
  enum class Support { kNone, kPlain, kTuned };
  virtual Support Supports(Op op, DataType type) const = 0;
};

}  // namespace baton
