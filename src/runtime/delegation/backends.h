#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/accelerator.h"
#include "backend/host_backend.h"
#include "base/digest.h"
#include "baton/delegate.h"
#include "runtime/delegation/exclusions.h"

namespace baton {

// An interpreter's backends in order of preference, and what it has learned not to give them.
class Backends {
 public:
  // The first that is a host backend takes all that is left, so any after it get nothing.
  explicit Backends(const std::vector<Delegate>& delegates);

  int accelerator_count() const { return static_cast<int>(accelerators_.size()); }
  const Accelerator& accelerator(int index) const { return *accelerators_[index]; }
  const HostBackend& host() const { return *host_; }
  // By an accelerator's index, or kHost.
  Delegate delegate(int backend) const;
  // All of them, the host last.
  std::vector<Delegate> delegates() const;

  // Of all that the placement of a graph depends on, besides the graph.
  Digest Fingerprint() const;

  const Exclusions& exclusions() const { return exclusions_; }
  void Exclude(const Exclusions& more);
  // Changes with the exclusions.
  int version() const { return version_; }

 private:
  std::vector<std::shared_ptr<const Accelerator>> accelerators_;
  std::shared_ptr<const HostBackend> host_;
  Exclusions exclusions_;
  int version_ = 0;
};

}  // namespace baton
