#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "baton/delegate.h"
#include "baton/export.h"
#include "baton/log.h"
#include "baton/model.h"
#include "baton/status.h"
#include "baton/tensor.h"

namespace baton {

struct InterpreterOptions {
  // In order of preference. The CPU runs whatever they leave.
  std::vector<Delegate> delegates = {};
  // The CPU threads that a run may use, the caller's included. 0 takes one for each big core that
  // the process may run on, within its container's CPU quota, up to 4. Results do not depend on the
  // count.
  int threads = 0;
  // If false, work that the delegates leave to the CPU, or fail at, is an error that lists each
  // node and its reason.
  bool allow_fallback = true;
  // The entry point to start with, if not the main graph.
  std::optional<std::string> signature = {};
  Logger log = {};
  // If not empty, a folder that keeps what delegates compile for later loads. It is created if it
  // is missing, and processes may share it. Failing to write there is only a warning.
  std::string cache_directory = {};
};

// The shape that one input is to have.
struct InputShape {
  int input = 0;
  std::vector<int64_t> shape = {};
};

// Runs a model: fill the inputs, call Invoke, read the outputs.
//
// An interpreter is used by one thread at a time, which need not be the same thread. To run a model
// on several threads at once, give each its own interpreter.
class BATON_API Interpreter {
 public:
  // Hands nodes to the delegates, packs the weights of the rest, and allocates all the memory that
  // runs need. Inputs start as zero bytes. A node that a delegate refuses, or fails to compile,
  // goes to the next.
  //
  // A file that leaves some of its inputs' dimensions open may not work with the shapes that it
  // declares. Its tensors then have no memory, and Invoke fails, until a Resize succeeds.
  static Result<Interpreter> Create(const Model& model, const InterpreterOptions& options = {});

  // An interpreter that was moved from may only be assigned to or destroyed.
  Interpreter(Interpreter&& other) noexcept;
  Interpreter& operator=(Interpreter&& other) noexcept;
  ~Interpreter();

  // Makes one of Model::signatures() the entry point that all the calls below refer to. Until then
  // it is the model's main graph. Each entry point keeps its own inputs and outputs; all share the
  // weights and the resources.
  Status SelectSignature(std::string_view key);

  // Inputs and outputs are numbered in the model's own order. Outputs must only be read, since one
  // can be a constant of the model.
  int input_count() const;
  int output_count() const;
  Tensor input(int index) const;
  Tensor output(int index) const;

  // The index of the tensor that has this name, in the graph or in its signature.
  std::optional<int> FindInput(std::string_view name) const;
  std::optional<int> FindOutput(std::string_view name) const;

  // Gives inputs new shapes, all at once, and works out the outputs' shapes. Inputs that keep their
  // shape keep their contents, though not their address. A failure changes nothing.
  Status Resize(const std::vector<InputShape>& shapes);

  // Makes runs read an input from, or compute an output in, the caller's own memory, with no copy.
  // The buffer must have exactly the tensor's bytes, be aligned for its elements, and stay valid
  // while it is bound: until another takes its place, an empty one unbinds it, or a resize changes
  // the tensor's shape. Binding allocates nothing, so it may be done for each frame.
  //
  // While an input is bound, input() refers to the buffer, which Baton never writes. A run may use
  // an output's buffer for partial results, and fails if it overlaps another that is bound. An
  // output whose shape depends on data cannot be bound.
  Status BindInput(int index, std::span<const std::byte> buffer);
  Status BindOutput(int index, std::span<std::byte> buffer);

  // Computes the outputs, and leaves the inputs as they are. After a failure the interpreter can
  // run again, though its state may be part of the way through a run. If a delegate failed, the
  // next run gives that partition to the next backend.
  //
  // Once it has run, it allocates nothing while shapes stay the same, and with one thread it takes
  // no lock and makes no system call. Without state or shapes that depend on data, nor does the
  // first run. With a `max_memory`, the system may allocate thread-local storage once on each
  // thread.
  Status Invoke();

  // Makes the Invoke that is in progress, if any, return kCancelled before its next kernel. Alone
  // among these calls, it may be made from any thread at any time, and from a signal handler.
  void Cancel();

  // Returns variables and hash tables to how they were before the first run.
  void ResetState();

  struct Impl;

 private:
  explicit Interpreter(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace baton
