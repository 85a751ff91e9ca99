#include "runtime/delegation/backends.h"

#include "runtime/delegation/partitioner.h"

namespace baton {

Backends::Backends(const std::vector<Delegate>& delegates) {
  for (const Delegate& delegate : delegates) {
    host_ = std::dynamic_pointer_cast<const HostBackend>(delegate);
    if (host_ != nullptr) return;
    accelerators_.push_back(std::static_pointer_cast<const Accelerator>(delegate));
  }
  host_ = std::static_pointer_cast<const HostBackend>(CpuDelegate());
}

Delegate Backends::delegate(int backend) const {
  return backend == kHost ? Delegate(host_) : accelerators_[backend];
}

std::vector<Delegate> Backends::delegates() const {
  std::vector<Delegate> all(accelerators_.begin(), accelerators_.end());
  all.push_back(host_);
  return all;
}

Digest Backends::Fingerprint() const {
  Hasher hasher;
  for (const auto& accelerator : accelerators_) {
    hasher.Add(accelerator->name()).Add(accelerator->fingerprint());
  }
  return hasher.Finish();
}

void Backends::Exclude(const Exclusions& more) {
  const size_t before = exclusions_.size();
  exclusions_.insert(more.begin(), more.end());
  if (exclusions_.size() != before) ++version_;
}

}  // namespace baton
