// Finds the nodes that a backend computes wrongly, and chooses among backends.
//
// Each function works on the selected entry point at its current shapes, and on the graphs that it
// calls. It runs copies of the model, so the interpreter's inputs, outputs and state stay as they
// are, and so do their addresses. An app's own operators do run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "baton/data_type.h"
#include "baton/export.h"
#include "baton/interpreter.h"
#include "baton/status.h"

namespace baton {

// What the model is run on. Real data reaches faults that random data does not, such as overflow.
enum class Sample {
  kSeeded = 0,  // Random data that is the same every time.
  kInputs = 1,  // What the interpreter's inputs hold.
};

// A result that rounding does not explain, at the precision in use.
struct Difference {
  int subgraph = 0;
  // By their indices in the file: the one whose result is wrong, and the fewest that show it. Those
  // are several if it is wrong only when they are fused or share memory.
  int node = 0;
  std::vector<int> nodes = {};
  std::string backend = {};
  // The worst element. These are in the units that the tensor stores, and all 0 if the fault is of
  // another kind, such as an error in the run.
  std::vector<int64_t> position = {};
  double actual = 0;
  double expected = 0;
  double tolerance = 0;
  // All of that, for people. It starts as `node 93 ADD "name"`.
  std::string description = {};
};

// A .tflite model of the nodes that show a difference, and the data that they show it on.
struct Reproducer {
  struct Value {
    DataType type = DataType::kFloat32;
    std::vector<int64_t> shape = {};
    std::vector<std::byte> bytes = {};
    double tolerance = 0;  // Of an output.
  };

  std::vector<std::byte> model = {};
  std::vector<Value> inputs = {};
  std::vector<Value> outputs = {};  // The right ones.
};

struct DiffOptions {
  Sample sample = Sample::kSeeded;
  bool reproduce = false;
};

struct DiffReport {
  std::vector<Difference> differences = {};  // In the order of the nodes.
  // Of the first difference, if it was asked for. Where none can be made, the log says why.
  std::optional<Reproducer> reproducer = {};
  int checked_nodes = 0;
  // Those that the sample did not reach, or whose state other nodes or calls share.
  int unchecked_nodes = 0;
};

// Compares the interpreter's backends, the CPU too, with the reference kernels. Each node is given
// the reference's inputs, so one wrong node does not spoil the results of those after it.
BATON_API Result<DiffReport> Diff(Interpreter& interpreter, const DiffOptions& options = {});

// Compares the delegates with the CPU in the same way, and moves each wrong node to the next
// backend with a warning in the log. Returns how many it moved. With a cache, later interpreters
// start without those nodes, and their first call returns 0 at once if it would check the same
// partitions.
BATON_API Result<int> VerifyDelegates(Interpreter& interpreter, Sample sample = Sample::kSeeded);

// Verifies and times each delegate alone, all in their order, and none, and keeps the fastest. A
// delegate that loses gets no nodes from then on.
BATON_API Status ChooseFastest(Interpreter& interpreter, Sample sample = Sample::kSeeded);

}  // namespace baton
