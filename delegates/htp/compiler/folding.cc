#include "delegates/htp/compiler/folding.h"

#include <algorithm>
#include <vector>

namespace baton::htp {
namespace {

bool Covers(const Box& outer, const Box& inner) { return Intersect(outer, inner) == inner; }

// A few channels among others are cheaper to copy once than to compute on where they lie.
bool KeepsRunsLong(const Value& part, const Value& whole) {
  constexpr int64_t kLongRun = 16;
  return part.shape[kChannels] == whole.shape[kChannels] || part.shape[kChannels] >= kLongRun;
}

class Folder {
 public:
  explicit Folder(Network& network)
      : network_(network),
        writers_(network.arrays.size()),
        readers_(network.arrays.size()),
        is_dropped_(network.operations.size()) {
    for (const Boundary& boundary : network.boundaries) ++readers_[boundary.array];
    for (const Operation& operation : network.operations) {
      for (const Read& read : operation.reads) {
        if (read.value.present()) ++readers_[read.value.array];
      }
    }
  }

  void Run() {
    std::vector<Operation>& operations = network_.operations;
    for (int index = 0; index < std::ssize(operations); ++index) {
      Operation& operation = operations[index];
      for (Read& read : operation.reads) {
        if (read.value.present()) ReadThroughCopy(operation, read);
      }
      is_dropped_[index] = operation.opcode == Opcode::kCopy && WriteInPlace(operation);
      if (!is_dropped_[index]) writers_[operation.result.array].push_back(index);
    }
    std::vector<Operation> kept;
    for (int index = 0; index < std::ssize(operations); ++index) {
      if (!is_dropped_[index]) kept.push_back(std::move(operations[index]));
    }
    operations = std::move(kept);
  }

 private:
  void ReadThroughCopy(const Operation& reader, Read& read) {
    const std::vector<int>& writers = writers_[read.value.array];
    if (writers.size() != 1) return;
    const Operation& copy = network_.operations[writers.front()];
    if (copy.opcode != Opcode::kCopy || copy.result != read.value) return;
    const Read& source = copy.reads.front();
    if (!KeepsRunsLong(copy.result, source.value)) return;
    if (!Covers(copy.part, read.Needs(reader.outputs()).Plus(read.shift))) {
      // The reader's own padding must then be more of the same.
      const bool only_pads = Covers(copy.part.Plus(source.shift), {.size = source.value.shape});
      if (!only_pads || source.padding != read.padding) return;
    }
    if (--readers_[read.value.array] == 0) {
      is_dropped_[writers.front()] = true;
    } else {
      ++readers_[source.value.array];
    }
    read.value = source.value;
    read.padding = source.padding;
    read.shift = Box{read.shift}.Plus(source.shift).begin;
    Credit(reader, copy);
  }

  bool WriteInPlace(const Operation& copy) {
    const Read& read = copy.reads.front();
    const std::vector<int>& writers = writers_[read.value.array];
    if (writers.empty() || readers_[read.value.array] != 1 ||
        network_.operations[writers.front()].result != read.value || read.shift != Dims{} ||
        copy.part.size != read.value.shape || !KeepsRunsLong(read.value, copy.result)) {
      return false;
    }
    for (int index : writers) {
      Operation& writer = network_.operations[index];
      writer.result = copy.result;
      writer.part = writer.part.Plus(copy.part.begin);
      writers_[copy.result.array].push_back(index);
      Credit(writer, copy);
    }
    return true;
  }

  void Credit(const Operation& heir, const Operation& copy) {
    std::vector<int>& nodes = network_.layers[heir.layer];
    for (int node : std::vector(network_.layers[copy.layer])) {
      if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
    }
  }

  Network& network_;
  std::vector<std::vector<int>> writers_;  // By array, as far as the walk has come.
  std::vector<int> readers_;
  std::vector<bool> is_dropped_;
};

}  // namespace

void FoldCopies(Network& network) { Folder(network).Run(); }

}  // namespace baton::htp
