#pragma once

#include <span>
#include <vector>

#include "inspect/diagnosis/recording.h"
#include "inspect/diagnosis/shadow.h"

namespace baton {

// Indices into a graph's nodes, in ascending order.
using NodeList = std::vector<int>;

// A tensor as a trial has it, and which of the recording's it is.
struct TrialTensor {
  TensorId source;
  TensorView value;
};

// So that a backend which does not write an output is not right by what was there.
void Poison(const TensorView& output);

// Runs some lists of nodes on one backend, each list alone on the recording's inputs. They all go
// into one model, so that the backend compiles once.
class Trial {
 public:
  struct Options {
    Delegate backend;
    int threads = 1;
    bool node_by_node = false;
  };

  static Result<Trial> Create(const Recording& recording, std::span<const NodeList> lists,
                              const Options& options);

  // A failure has the code that the backend gave.
  Status Run(StepObserver* observer = nullptr);

  // Of one list, after a run.
  std::vector<TrialTensor> inputs(size_t list) const;
  std::vector<TrialTensor> outputs(size_t list) const;

 private:
  explicit Trial(const Recording& recording) : recording_(&recording) {}

  std::vector<TrialTensor> Select(std::span<const TensorId> ids, size_t list) const;

  const Recording* recording_;
  std::vector<TensorId> sources_;
  std::vector<TensorId> first_tensors_;  // Of each list, and then the number of tensors.
  Shadow interpreter_;
};

}  // namespace baton
