#include "delegates/htp/compiler/scheduling/allocation.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "delegates/htp/compiler/scheduling/vtcm.h"
#include "delegates/htp/executor/kernels/transfers.h"

namespace baton::htp {
namespace {

// What a task reads of one operand. Unless that lies within one piece in VTCM, it is put together
// in a block of its own, which later tasks may use again.
struct Window {
  Value value;
  Box box;  // In the value's positions. It may overhang.
  int32_t padding;

  Window(const Task& task, const Read& read)
      : value(read.value), box(read.Needs(task.outputs).Plus(read.shift)), padding(read.padding) {}

  Box inside() const { return Intersect(box, {.size = value.shape}); }

  friend auto operator<=>(const Window&, const Window&) = default;
};

class Allocator {
 public:
  Allocator(const Network& network, const Sequence& sequence, const Options& options)
      : network_(network),
        sequence_(sequence),
        pieces_(sequence.tiling.pieces()),
        level_(options.level),
        vtcm_(options.vtcm_bytes, [this](const Block& block) { Spill(&block - blocks_.data()); }),
        blocks_(pieces_.size()),
        homes_(network.arrays.size()) {}

  Result<Schedule> Run() && {
    FindUses();
    for (const auto& [port, array] : network_.boundaries) {
      homes_[array].is_port = true;
      homes_[array].last_use = INT64_MAX;
      schedule_.ports.emplace_back(port).address = HomeOf(array);
    }
    for (int id : sequence_.order) {
      for (const Task& task : pieces_[id].tasks) {
        vtcm_.BeginTask(now_);
        layer_ = task.operation->layer;
        if (!Perform(task, id)) {
          vtcm_.EvictAll();
          if (!Perform(task, id)) return BackendFailure("a tile's operands do not fit in VTCM");
        }
        ++now_;
        // The searches for room grow as the square of what is alive at once.
        if (vtcm_.visits() + ddr_visits_ > (1 << 24) + 1024 * now_) {
          return ResourceExhausted("the search for room for its tiles is over htp's limit");
        }
      }
      if (homes_[pieces_[id].array].is_port || level_ == Level::kNodeAtATime) Spill(id);
      if (level_ == Level::kNodeAtATime) vtcm_.Evict(blocks_[id]);
    }
    schedule_.vtcm_bytes = vtcm_.peak();
    return std::move(schedule_);
  }

 private:
  // An array's place in DDR.
  struct Home {
    std::optional<int64_t> address;
    int64_t last_use = 0;
    bool is_port = false;
  };

  void FindUses() {
    int64_t now = 0;
    const auto use = [&](int64_t id) {
      blocks_[id].uses.push_back(now);
      homes_[pieces_[id].array].last_use = now;
    };
    for (int id : sequence_.order) {
      for (const Task& task : pieces_[id].tasks) {
        blocks_[id].bytes = network_.BlockBytes(task.operation->result, pieces_[id].box.size);
        use(id);
        for (const Read& read : task.operation->reads) {
          if (!read.value.present()) continue;
          const Range under = sequence_.tiling.PiecesUnder(task, read);
          for (int64_t source = under.begin; source < under.end; ++source) use(source);
          const Window window(task, read);
          Block& block = windows_[window];
          block.bytes = network_.BlockBytes(read.value, window.box.size);
          block.uses.push_back(now);
        }
        ++now;
      }
    }
  }

  // It fails if VTCM is too cut up for the operands.
  bool Perform(const Task& task, int id) {
    const Operation& operation = *task.operation;
    Command command = NewCommand(operation.opcode);
    command.parameters = operation.parameters;
    // First what is there, so that making room for the rest does not evict it.
    for (size_t i = 0; i < operation.reads.size(); ++i) {
      if (operation.reads[i].value.present()) command.inputs[i] = Find(task, operation.reads[i]);
    }
    if (!HoldOutput(task, id)) return false;
    const Box place = task.outputs.Plus(operation.part.begin);
    command.output = MovedTo(PartOf(ViewOfPiece(id), place), task.outputs.begin);
    if (operation.opcode == Opcode::kCopy) {
      Assemble(task, operation.reads.front(), command.output);
      blocks_[id].is_dirty = true;
      return true;
    }
    for (size_t i = 0; i < operation.reads.size(); ++i) {
      const Read& read = operation.reads[i];
      if (!read.value.present() || command.inputs[i].present()) continue;
      Block& block = windows_[Window(task, read)];
      const bool is_new = !block.address;
      if (is_new && !vtcm_.Place(block, level_ >= Level::kOverlapped)) return false;
      command.inputs[i] = ViewOfWindow(task, read, block);
      if (is_new) Assemble(task, read, command.inputs[i]);
    }
    schedule_.steps.push_back({{command}, &operation});
    blocks_[id].is_dirty = true;
    return true;
  }

  bool HoldOutput(const Task& task, int id) {
    Block& block = blocks_[id];
    vtcm_.Hold(block);
    if (block.address) return true;
    if (!vtcm_.Place(block, /*early=*/false)) return false;
    // It was evicted half made.
    if (&task != &pieces_[id].tasks.front()) Transfer({Copy(ViewInDdr(id), ViewOfPiece(id))});
    return true;
  }

  // An operand that is in VTCM as it is needed, or else an absent view.
  View Find(const Task& task, const Read& read) {
    const Window window(task, read);
    if (Block& block = windows_[window]; block.address) {
      vtcm_.Hold(block);
      return ViewOfWindow(task, read, block);
    }
    const Range under = sequence_.tiling.PiecesUnder(task, read);
    const bool has_gaps = window.box.size[kChannels] != read.value.shape[kChannels];
    if (under.size() != 1 || !blocks_[under.begin].address || window.inside() != window.box ||
        (read.packed && has_gaps)) {
      return {};
    }
    vtcm_.Hold(blocks_[under.begin]);
    return MovedTo(PartOf(ViewThrough(under.begin, read.value), window.box),
                   read.Needs(task.outputs).begin);
  }

  // Writes a window to `target` from wherever its parts are.
  void Assemble(const Task& task, const Read& read, View target) {
    const Window window(task, read);
    const Box inside = window.inside();
    target = MovedTo(target, window.box.begin);
    std::vector<Command> commands;
    for (const Box& side : Frame(window.box, inside)) {
      Command& set = commands.emplace_back(NewCommand(Opcode::kSet));
      set.output = PartOf(target, side);
      set.parameters = Parameters::Of(SetParameters{read.padding});
    }
    const auto take = [&](Range indices, const View& source) {
      for (const Box& box : BoxesOf(indices, read.value.shape)) {
        const Box part = Intersect(box, inside);
        if (!part.empty()) commands.push_back(Copy(PartOf(source, part), PartOf(target, part)));
      }
    };
    // What lies between the pieces that are in VTCM comes from DDR.
    Range rest = {0, Volume(read.value.shape)};
    const Range under = sequence_.tiling.PiecesUnder(task, read);
    if (!under.empty()) {
      rest = {pieces_[under.begin].indices.begin, pieces_[under.end - 1].indices.end};
    }
    for (int64_t id = under.begin; id < under.end; ++id) {
      if (!blocks_[id].address) continue;
      const Range own = pieces_[id].indices;
      if (rest.begin < own.begin) take({rest.begin, own.begin}, ViewAtHome(read.value));
      take(own, ViewThrough(id, read.value));
      rest.begin = own.end;
    }
    if (!rest.empty() && !inside.empty()) take(rest, ViewAtHome(read.value));
    Transfer(std::move(commands));
  }

  void Spill(int64_t id) {
    Transfer({Copy(ViewOfPiece(id), ViewInDdr(id))});
    blocks_[id].is_dirty = false;
  }

  void Transfer(std::vector<Command> commands) {
    for (const Command& command : commands) {
      const View& source = command.inputs[0];
      if (command.output.space != Space::kVtcm) schedule_.traffic.spilled += BytesOf(source);
      if (source.space > Space::kVtcm) schedule_.traffic.filled += BytesOf(source);
    }
    schedule_.steps.push_back({std::move(commands)});
  }

  Command NewCommand(Opcode opcode) const {
    Command command = {};
    command.opcode = opcode;
    command.layer = layer_;
    return command;
  }

  Command Copy(const View& from, const View& to) const {
    Command command = NewCommand(Opcode::kCopy);
    command.inputs[0] = from;
    command.output = to;
    return command;
  }

  const Array& ArrayOf(int64_t id) const { return network_.arrays[pieces_[id].array]; }

  View ViewOfPiece(int64_t id) const {
    return DenseView(Space::kVtcm, *blocks_[id].address, ArrayOf(id).element, pieces_[id].box);
  }

  View ViewInDdr(int64_t id) {
    const int64_t offset = pieces_[id].indices.begin * ArrayOf(id).element_bytes();
    return DenseView(Space::kDdr, HomeOf(pieces_[id].array) + offset, ArrayOf(id).element,
                     pieces_[id].box);
  }

  // The whole value as it would lie around one of its pieces. Only that part of it is real.
  View ViewThrough(int64_t id, const Value& value) const {
    const int64_t offset = pieces_[id].indices.begin * ArrayOf(id).element_bytes();
    return DenseView(Space::kVtcm, *blocks_[id].address - offset, ArrayOf(id).element,
                     {.size = value.shape});
  }

  View ViewOfWindow(const Task& task, const Read& read, const Block& block) const {
    return DenseView(Space::kVtcm, *block.address, network_.arrays[read.value.array].element,
                     read.Needs(task.outputs));
  }

  View ViewAtHome(const Value& value) {
    const Array& array = network_.arrays[value.array];
    const Box all = {.size = value.shape};
    if (!array.fill) return DenseView(Space::kDdr, HomeOf(value.array), array.element, all);
    const auto [entry, is_new] = schedule_.constants.emplace(value.array, schedule_.constant_bytes);
    if (is_new) schedule_.constant_bytes += RoundUp(array.bytes(), kVectorBytes);
    return DenseView(Space::kConstants, entry->second, array.element, all);
  }

  // An array gets the first gap in DDR when it first needs one, and keeps it until its last use.
  int64_t HomeOf(int array) {
    Home& home = homes_[array];
    if (home.address) return *home.address;
    const auto size = [&](int of) { return RoundUp(network_.arrays[of].bytes(), kVectorBytes); };
    ddr_visits_ += std::ssize(in_ddr_);
    std::erase_if(in_ddr_, [&](const auto& entry) { return homes_[entry.second].last_use < now_; });
    int64_t start = 0;
    for (const auto& [address, other] : in_ddr_) {
      if (start + size(array) <= address) break;
      start = address + size(other);
    }
    in_ddr_[start] = array;
    schedule_.ddr_bytes = std::max(schedule_.ddr_bytes, start + size(array));
    return home.address.emplace(start);
  }

  const Network& network_;
  const Sequence& sequence_;
  const std::vector<Piece>& pieces_;
  Level level_;
  Vtcm vtcm_;
  std::vector<Block> blocks_;  // Of the pieces.
  std::map<Window, Block> windows_;
  std::vector<Home> homes_;
  std::map<int64_t, int> in_ddr_;  // From an address to an array.
  int64_t ddr_visits_ = 0;
  int64_t now_ = 0;
  int layer_ = 0;
  Schedule schedule_;
};

}  // namespace

Result<Schedule> Allocate(const Network& network, const Sequence& sequence,
                          const Options& options) {
  return Allocator(network, sequence, options).Run();
}

}  // namespace baton::htp
