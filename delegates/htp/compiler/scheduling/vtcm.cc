#include "delegates/htp/compiler/scheduling/vtcm.h"

#include <algorithm>
#include <limits>

namespace baton::htp {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();

}  // namespace

std::optional<int64_t> Vtcm::NextUse(const Block& block) const {
  const auto next = std::ranges::lower_bound(block.uses, now_);
  return next != block.uses.end() ? std::optional(*next) : std::nullopt;
}

// The bytes that it would move, for each task that the room is free.
double Vtcm::CostOfEvicting(const Block& block, bool early) const {
  // A spill is a write and a read, and unlike a fill it cannot be started ahead of time.
  constexpr double kSpillWeight = 8;
  // Any real transfer costs more.
  constexpr double kStall = 1e-6;
  if (block.last_held == now_) return kImpossible;
  const std::optional<int64_t> next = NextUse(block);
  if (!next) return early && block.last_held == now_ - 1 ? kStall : 0;
  return static_cast<double>(block.bytes) * (block.is_dirty ? kSpillWeight : 1) /
         static_cast<double>(*next - now_ + 1);
}

bool Vtcm::Place(Block& block, bool early) {
  visits_ += std::ssize(residents_);
  // Blocks that nothing needs any more would only cut the free room up.
  std::erase_if(residents_, [this](const auto& resident) {
    Block& other = *resident.second;
    if (other.last_held >= now_ - 1 || NextUse(other)) return false;
    other.address.reset();
    return true;
  });

  // The best place starts at 0 or where a block ends. Of equal ones the lowest wins.
  double least = kImpossible;
  int64_t best = 0;
  int64_t start = 0;
  for (auto first = residents_.begin(); least > 0 && start + block.bytes <= bytes_; ++first) {
    double cost = 0;
    for (auto it = first; it != residents_.end() && it->first < start + block.bytes; ++it) {
      cost += CostOfEvicting(*it->second, early);
      ++visits_;
      if (cost >= least) break;
    }
    if (cost < least) {
      least = cost;
      best = start;
    }
    if (first == residents_.end()) break;
    start = first->first + first->second->bytes;
  }
  if (least == kImpossible) return false;

  for (auto it = residents_.lower_bound(best);
       it != residents_.end() && it->first < best + block.bytes;) {
    Evict(*it++->second);
  }
  block.address = best;
  residents_[best] = &block;
  Hold(block);
  peak_ = std::max(peak_, best + block.bytes);
  return true;
}

void Vtcm::Evict(Block& block) {
  if (block.is_dirty && NextUse(block)) spill_(block);
  residents_.erase(*block.address);
  block.address.reset();
  block.is_dirty = false;
}

void Vtcm::EvictAll() {
  while (!residents_.empty()) Evict(*residents_.begin()->second);
}

}  // namespace baton::htp
