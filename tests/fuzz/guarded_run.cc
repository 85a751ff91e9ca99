#include "tests/fuzz/guarded_run.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <vector>

#include "runtime/interpreter_impl.h"

namespace baton::fuzz {
namespace {

class ArenaGuard final : public StepObserver {
 public:
  ~ArenaGuard() override {
    while (!poisoned_.empty()) Release();
  }

  void BeforeStep(const Subgraph& subgraph, const Step& step) override {
    if (--steps_left_ == 0) subgraph.environment().cancelled = true;
    const auto place = std::ranges::find(subgraph.steps(), &step, &std::unique_ptr<Step>::get);
    if (place == subgraph.steps().end()) return;  // It is a part of another.

    const Buffer& arena = subgraph.arena();
    poisoned_.push_back({&step, arena.data(), arena.size()});
    ASAN_POISON_MEMORY_REGION(arena.data(), arena.size());
    for (const auto* operands : {&step.info().inputs, &step.info().outputs}) {
      for (TensorId id : *operands) {
        const TensorView& tensor = subgraph.tensors()[id];
        if (tensor.storage == Storage::kArena && tensor.data != nullptr) {
          ASAN_UNPOISON_MEMORY_REGION(tensor.data, tensor.bytes());
        }
      }
    }
    const int scratch = subgraph.plan().scratch_blocks[place - subgraph.steps().begin()];
    if (scratch == ArenaPlan::kNoBlock) return;
    ASAN_UNPOISON_MEMORY_REGION(arena.data() + subgraph.plan().blocks[scratch].offset,
                                step.info().scratch_bytes);
  }

  void AfterStep(const Subgraph& /*subgraph*/, const Step& step) override {
    if (!poisoned_.empty() && poisoned_.back().step == &step) Release();
  }

 private:
  struct Poisoned {
    const Step* step;
    std::byte* arena;
    int64_t bytes;
  };

  void Release() {
    ASAN_UNPOISON_MEMORY_REGION(poisoned_.back().arena, poisoned_.back().bytes);
    poisoned_.pop_back();
  }

  int steps_left_ = 1000;
  std::vector<Poisoned> poisoned_;  // The innermost call is the last.
};

}  // namespace

Status InvokeGuarded(Interpreter& interpreter) {
  Interpreter::Impl& impl = Interpreter::Impl::Of(interpreter);
  impl.max_loop_rounds = 20;  // A loop may have no steps to count.
  ArenaGuard guard;
  return impl.Invoke(&guard);
}

}  // namespace baton::fuzz
