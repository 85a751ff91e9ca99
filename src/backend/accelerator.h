// What a delegate implements. It sees graphs of its own, cut from the model's: every shape in them
// is final, whatever is known before a run is a constant, and no node has state or calls a graph.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/thread_pool.h"
#include "base/bytes.h"
#include "baton/delegate.h"
#include "baton/log.h"
#include "baton/status.h"
#include "graph/graph.h"

namespace baton {

struct Verdict {
  // Empty if the node is accepted. Otherwise what was found and what is needed, without naming the
  // node: "input 0 is float32; htp takes int8, uint8 or int16".
  std::string refusal = {};
  // The first of some accepted nodes that the backend rewrites together, and so must get together.
  int group = kNoNode;
};

struct KernelInfo {
  // What was fused into it, with the file's node indices: "convolution_2d 9 -> add 10".
  std::string name = {};
  std::string algorithm = {};
  // The nodes of the partition that it computes, or helps to, in their order.
  std::vector<int> nodes = {};
  // It only moves or converts data between the interpreter's memory and the device's.
  bool is_transfer = false;
};

struct KernelSpan {
  double start_microseconds = 0;  // Since Run was called.
  double microseconds = 0;
};

struct Invocation {
  // The elements of the partition's inputs and outputs, in row-major order. No output overlaps
  // another operand. The addresses may differ from run to run.
  std::span<const std::byte* const> inputs;
  std::span<std::byte* const> outputs;
  ThreadPool& threads;
  // Once this is true, Run should return kCancelled as soon as it can.
  const std::atomic<bool>& cancelled;
  // Empty, or else the run is being profiled, and it wants an entry for each of the kernels.
  std::span<KernelSpan> times;
};

// One interpreter's use of a program, with the memory that it needs. The program outlives it. It is
// used by one thread at a time, which need not be the same thread.
class Executor {
 public:
  virtual ~Executor() = default;

  // Allocates nothing, unless it fails or is profiled. It keeps nothing from one run to the next.
  virtual Status Run(const Invocation& invocation) = 0;
};

// A compiled partition. It is immutable, and several interpreters may share it. Its accelerator
// outlives it, but the graph that it was made from does not.
class Program {
 public:
  virtual ~Program() = default;

  // In the order in which they run.
  virtual std::span<const KernelInfo> kernels() const = 0;
  virtual Result<std::unique_ptr<Executor>> Instantiate() const = 0;
  // For Accelerator::Restore. It is kUnimplemented for a program that cannot be saved.
  virtual Result<SharedBytes> Save() const = 0;
};

// A backend that takes some nodes, and compiles them a partition at a time.
class Accelerator : public Backend {
 public:
  // All that its verdicts and programs depend on besides the graph: options, device and driver.
  virtual std::string fingerprint() const = 0;
  // The least that its float arithmetic has.
  virtual Precision precision() const { return Precision::kFloat32; }
  // Of its partitions' nodes in a dump: "BatonOpenClDelegate".
  virtual std::string node_name() const = 0;

  // One for each node. It should be the lowering itself, run dry, so that the two cannot disagree.
  virtual std::vector<Verdict> Validate(const Graph& graph) const = 0;

  // `partition` has any of the accepted nodes, and whole groups of them. `log` is never empty.
  virtual Result<std::unique_ptr<Program>> Compile(const Graph& partition,
                                                   const Logger& log) const = 0;

  // `saved` comes from a file, which claims that it is the program of this partition under this
  // fingerprint. After a failure the partition is compiled instead.
  virtual Result<std::unique_ptr<Program>> Restore(const Graph& partition, const SharedBytes& saved,
                                                   const Logger& log) const = 0;
};

}  // namespace baton
