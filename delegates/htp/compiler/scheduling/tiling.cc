#include "delegates/htp/compiler/scheduling/tiling.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/errors.h"

namespace baton::htp {
namespace {

constexpr int64_t kMostTasks = 1 << 18;  // Of a partition.
// Of a piece by a task. Where each task reads from all of an array, these grow as the square.
constexpr int64_t kMostReads = 1 << 21;
// Of a writer, in the search for the pieces' sizes. Where an array has many, so do these.
constexpr int64_t kMostVisits = 1 << 24;

Status TooManyTiles() {
  return ResourceExhausted("it is over htp's limit of ", kMostTasks, " tiles, or of ", kMostReads,
                           " reads of them (use a smaller input or batch)");
}

// Counts the tasks of a tiling against htp's limit and the model's memory limit.
struct TaskCount {
  void Add() {
    constexpr int64_t kBytesPerTask = 1024;  // With the commands that it becomes.
    constexpr int64_t kTasksPerCharge = 64;
    if (++tasks > kMostTasks) status = TooManyTiles();
    if (tasks % kTasksPerCharge != 0) return;
    Result<MemoryCharge> charge = MemoryCharge::Of(kTasksPerCharge * kBytesPerTask);
    if (charge.ok()) {
      charges.push_back(*std::move(charge));
    } else {
      status = Within("its tiles", charge.status());
    }
  }

  void Visit(int64_t writers) {
    visits += writers;
    if (visits <= kMostVisits) return;
    status = ResourceExhausted("the search for its tiles is over htp's limit of ", kMostVisits,
                               " steps (use a smaller input or batch)");
  }

  int64_t tasks = 0;
  int64_t visits = 0;
  std::vector<MemoryCharge> charges;
  Status status;
};

// The greatest count up to `most` that fits, or 0. It tries small ones first, as they cost less.
template <typename Fits>
int64_t MostThatFit(int64_t most, Fits fits) {
  int64_t good = 0;
  int64_t step = 1;
  for (; good + step <= most && fits(good + step); step *= 2) good += step;
  for (step /= 2; step > 0; step /= 2) {
    if (good + step <= most && fits(good + step)) good += step;
  }
  return good;
}

// Calls emit(stretch, whether it fits) for nearly equal stretches of whole granules. One that does
// not fit is a single granule. It stops when `tasks` is over a limit.
template <typename Fits, typename Emit>
void Divide(Range range, int64_t granule, const TaskCount& tasks, Fits fits, Emit emit) {
  while (!range.empty() && tasks.status.ok()) {
    const auto first = [&](int64_t count) {
      return Range{range.begin, std::min(range.begin + count * granule, range.end)};
    };
    const int64_t rest = CeilDiv(range.size(), granule);
    const int64_t most = MostThatFit(rest, [&](int64_t count) { return fits(first(count)); });
    const Range stretch = first(most == 0 ? 1 : CeilDiv(rest, CeilDiv(rest, most)));
    emit(stretch, most > 0);
    range.begin = stretch.end;
  }
}

bool IsStreamed(const Operation& operation, const Read& read) {
  const auto follows = [&](int axis) {
    return std::ranges::count(read.axes, axis, &Access::follows);
  };
  return operation.granule > 1 && follows(kChannels) > 0 && follows(kChannels - 1) == 0;
}

// Cuts one array.
class Cutter {
 public:
  Cutter(const Network& network, std::span<const Operation* const> writers, int64_t target,
         int64_t limit, std::vector<Piece>& pieces, TaskCount& tasks)
      : network_(network),
        writers_(writers),
        result_(writers.front()->result),
        pieces_(pieces),
        tasks_(tasks) {
    // What even the smallest tile needs comes on top, or else large weights would leave room for
    // only a pixel at a time.
    int64_t least = 0;
    for (const Operation* writer : writers) least = std::max(least, network.LeastBytes(*writer));
    piece_budget_ = std::min(least + target, limit);
    task_budget_ = std::min(piece_budget_ + target / 2, limit);
  }

  void Run() { Cut({.size = result_.shape}, 0); }

 private:
  // `box` has size 1 on the axes before this one, and all of the others.
  void Cut(const Box& box, int axis) {
    const auto fits = [&](Range range) {
      return Footprint(box.With(axis, range)) <= piece_budget_;
    };
    const auto emit = [&](Range range, bool does_fit) {
      if (does_fit || axis == kChannels) return AddPiece(box.With(axis, range));
      Cut(box.With(axis, range), axis + 1);
    };
    if (axis < kChannels) return Divide(box.along(axis), 1, tasks_, fits, emit);
    const size_t first = pieces_.size();
    for (const Operation* writer : writers_) {
      const Box own = Intersect(box, writer->part);
      if (!own.empty()) Divide(own.along(axis), writer->granule, tasks_, fits, emit);
    }
    std::ranges::sort(std::span(pieces_).subspan(first), {},
                      [](const Piece& piece) { return piece.indices.begin; });
  }

  static Box OutputsWithin(const Box& box, const Operation& writer) {
    return Intersect(box, writer.part).Minus(writer.part.begin);
  }

  // Of a piece, and of the inputs of its hungriest writer with one granule's weights.
  int64_t Footprint(const Box& box) const {
    tasks_.Visit(std::ssize(writers_));
    int64_t most = 0;
    for (const Operation* writer : writers_) {
      const Box outputs = OutputsWithin(box, *writer);
      if (outputs.empty()) continue;
      Box granule = outputs;
      granule.size[kChannels] = std::min(outputs.size[kChannels], writer->granule);
      int64_t bytes = 0;
      for (const Read& read : writer->reads) {
        if (!read.value.present()) continue;
        const Box needs = read.Needs(IsStreamed(*writer, read) ? granule : outputs);
        bytes += network_.BlockBytes(read.value, needs.size);
      }
      most = std::max(most, bytes);
    }
    return network_.BlockBytes(result_, box.size) + most;
  }

  void AddPiece(const Box& box) {
    Piece& piece = pieces_.emplace_back(Piece{result_.array, SpanOf(box, result_.shape), box});
    const int64_t room = task_budget_ - network_.BlockBytes(result_, box.size);
    for (const Operation* writer : writers_) {
      const Box outputs = OutputsWithin(box, *writer);
      if (outputs.empty()) continue;
      Divide(
          outputs.along(kChannels), writer->granule, tasks_,
          [&](Range range) {
            return network_.InputBytes(*writer, outputs.With(kChannels, range)) <= room;
          },
          [&](Range range, bool /*does_fit*/) {
            piece.tasks.push_back({writer, outputs.With(kChannels, range)});
            tasks_.Add();
          });
    }
  }

  const Network& network_;
  std::span<const Operation* const> writers_;
  Value result_;
  int64_t piece_budget_;
  int64_t task_budget_;
  std::vector<Piece>& pieces_;
  TaskCount& tasks_;  // Of all the pieces.
};

int64_t CountReads(const Tiling& tiling) {
  int64_t reads = 0;
  for (const Piece& piece : tiling.pieces()) {
    for (const Task& task : piece.tasks) {
      for (const Read& read : task.operation->reads) reads += tiling.PiecesUnder(task, read).size();
    }
  }
  return reads;
}

}  // namespace

Result<Tiling> Tiling::Of(const Network& network, int64_t target, int64_t limit) {
  Tiling tiling;
  tiling.pieces_of_.resize(network.arrays.size());
  TaskCount tasks;
  std::vector<std::vector<const Operation*>> writers(network.arrays.size());
  for (const Operation& operation : network.operations) {
    writers[operation.result.array].push_back(&operation);
  }
  for (const Operation& operation : network.operations) {
    const int array = operation.result.array;
    if (&operation != writers[array].back()) continue;
    const int64_t first = std::ssize(tiling.pieces_);
    Cutter(network, writers[array], target, limit, tiling.pieces_, tasks).Run();
    tiling.pieces_of_[array] = {first, std::ssize(tiling.pieces_)};
  }
  BATON_RETURN_IF_ERROR(tasks.status);
  if (CountReads(tiling) > kMostReads) return TooManyTiles();
  tiling.charges_ = std::make_shared<std::vector<MemoryCharge>>(std::move(tasks.charges));
  return tiling;
}

Range Tiling::PiecesUnder(const Task& task, const Read& read) const {
  if (!read.value.present()) return {};
  const Dims& shape = read.value.shape;
  const Range span =
      SpanOf(Intersect(read.Needs(task.outputs).Plus(read.shift), {.size = shape}), shape);
  if (span.empty()) return {};
  const Range all = PiecesOf(read.value.array);
  const auto first_where = [&](auto is_past) {
    return std::partition_point(pieces_.begin() + all.begin, pieces_.begin() + all.end,
                                [&](const Piece& piece) { return !is_past(piece.indices); }) -
           pieces_.begin();
  };
  return {first_where([&](Range indices) { return indices.end > span.begin; }),
          first_where([&](Range indices) { return indices.begin >= span.end; })};
}

}  // namespace baton::htp
