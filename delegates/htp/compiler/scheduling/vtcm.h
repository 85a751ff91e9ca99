// Who lives where in VTCM, as the compiler walks through the tasks.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace baton::htp {

// Data that tasks want in VTCM.
struct Block {
  int64_t bytes = 0;
  std::vector<int64_t> uses = {};  // The tasks that may touch it, in order.
  std::optional<int64_t> address = {};
  bool is_dirty = false;  // DDR lacks it.
  int64_t last_held = -1;
};

class Vtcm {
 public:
  // `spill` is called for a dirty block that has to leave before its last use.
  Vtcm(int64_t bytes, std::function<void(const Block&)> spill)
      : bytes_(bytes), spill_(std::move(spill)) {}

  // Lets go of what the last task held.
  void BeginTask(int64_t task) { now_ = task; }
  // It cannot be evicted during this task.
  void Hold(Block& block) const { block.last_held = now_; }

  // Finds it a place, and holds it. That fails if the held blocks leave no gap for it. If it is to
  // be filled `early`, it keeps clear of what the task before this one is still working on.
  bool Place(Block& block, bool early);
  void Evict(Block& block);
  void EvictAll();

  int64_t peak() const { return peak_; }
  // How often it has looked at a block, in all its searches for room.
  int64_t visits() const { return visits_; }

 private:
  std::optional<int64_t> NextUse(const Block& block) const;
  double CostOfEvicting(const Block& block, bool early) const;

  int64_t bytes_;
  std::function<void(const Block&)> spill_;
  std::map<int64_t, Block*> residents_;  // By address.
  int64_t now_ = 0;
  int64_t peak_ = 0;
  int64_t visits_ = 0;
};

}  // namespace baton::htp
