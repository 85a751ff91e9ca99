#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/movement.h"
#include "delegates/htp/executor/kernels/runs.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

// Where in the input's view the output's element `i` along `axis` comes from.
int64_t SourceOf(const View& input, const View& output, int axis, Course course, int32_t i) {
  return course.first + (int64_t{output.origin[axis]} + i) * course.step -
         input.origin[course.axis];
}

bool CheckRearrange(const Command& command) {
  const View& input = command.inputs[0];
  const View& output = command.output;
  const auto parameters = command.parameters.as<RearrangeParameters>();
  int followed = 0;
  for (int axis = 0; axis < kRank; ++axis) {
    const Course course = parameters.courses[axis];
    if (course.axis < 0 || course.axis >= kRank) return false;
    followed |= 1 << course.axis;
    const int64_t first = SourceOf(input, output, axis, course, 0);
    const int64_t last = SourceOf(input, output, axis, course, output.size[axis] - 1);
    if (Min(first, last) < 0 || Max(first, last) >= input.size[course.axis]) return false;
  }
  return followed == (1 << kRank) - 1 && input.element == output.element;
}

// A loop, and the bytes by which each turn moves on in the input and in the output.
struct Loop {
  int32_t turns = 1;
  int32_t from = 0;
  int32_t to = 0;
};

// As few loops as visit the output in order, from the innermost. The first one moves single bytes
// that are adjacent on both sides.
struct Nest {
  Loop loops[1 + kRank];
  const uint8_t* from;
  uint8_t* to;

  explicit Nest(const Call& call) : from(call.inputs[0].data), to(call.output.data) {
    const Tile& input = call.inputs[0];
    const Tile& output = call.output;
    const auto parameters = call.parameters.as<RearrangeParameters>();
    Loop* last = loops;
    *last = {output.element_bytes(), 1, 1};
    for (int axis = kChannels; axis >= 0; --axis) {
      const Course course = parameters.courses[axis];
      const auto stride = static_cast<int32_t>(input.stride_along(course.axis));
      from += SourceOf(input, output, axis, course, 0) * stride;
      if (output.size[axis] == 1) continue;
      const Loop next = {output.size[axis], course.step * stride,
                         static_cast<int32_t>(output.stride_along(axis))};
      if (next.from == last->turns * last->from && next.to == last->turns * last->to) {
        last->turns *= next.turns;
      } else {
        *++last = next;
      }
    }
  }

  void Exchange(int a, int b) {
    const Loop held = loops[a];
    loops[a] = loops[b];
    loops[b] = held;
  }

  // Calls visit(to, from) for each turn of the outermost two loops.
  template <typename Visit>
  void ForEachPlane(Visit visit) const {
    for (int32_t i = 0; i < loops[4].turns; ++i) {
      for (int32_t k = 0; k < loops[3].turns; ++k) {
        visit(to + (i * loops[4].to + k * loops[3].to),
              from + (i * loops[4].from + k * loops[3].from));
      }
    }
  }

  // The same for all but the first two.
  template <typename Visit>
  void ForEachLine(Visit visit) const {
    ForEachPlane([visit, lines = loops[2]](uint8_t* target, const uint8_t* source) {
      for (int32_t i = 0; i < lines.turns; ++i) {
        visit(target + i * lines.to, source + i * lines.from);
      }
    });
  }
};

// With their steps known, compilers turn the loops of what follows into shuffles of vectors.

// Takes every kStep-th run of kBytes, as from pixels to one of their channels.
template <int kBytes, int kStep>
bool Pick(const Nest& nest) {
  const Loop line = nest.loops[1];
  if (line.from != kStep * kBytes || line.to != kBytes) return false;
  nest.ForEachLine([line](uint8_t* __restrict to, const uint8_t* __restrict from) {
    for (ptrdiff_t i = 0; i < line.turns; ++i) {
      __builtin_memcpy(to + i * kBytes, from + i * kStep * kBytes, kBytes);
    }
  });
  return true;
}

// Takes a run of kBytes from each of kLines lines in turn, as from planes to pixels.
template <int kBytes, int kLines>
bool Interleave(const Nest& nest) {
  const Loop lines = nest.loops[1];
  const Loop pixels = nest.loops[2];
  if (lines.turns != kLines || lines.to != kBytes) return false;
  if (pixels.from != kBytes || pixels.to != kLines * kBytes) return false;
  nest.ForEachPlane([=](uint8_t* __restrict to, const uint8_t* __restrict from) {
    for (ptrdiff_t i = 0; i < pixels.turns; ++i) {
      for (ptrdiff_t k = 0; k < kLines; ++k) {
        __builtin_memcpy(to + (i * kLines + k) * kBytes, from + (k * lines.from + i * kBytes),
                         kBytes);
      }
    }
  });
  return true;
}

constexpr int32_t kSide = 16;

// Interleaving the halves of a square rotates the bits of each run's index by one. Four such turns
// exchange the bits of its row with those of its column.
template <int kBytes>
void TransposeSquare(uint8_t* to, ptrdiff_t to_stride, const uint8_t* from, ptrdiff_t from_stride) {
  constexpr int kHalf = kSide * kSide / 2;
  struct Run {
    uint8_t bytes[kBytes];
  };
  Run squares[2][2 * kHalf];
  for (int i = 0; i < kSide; ++i) {
    __builtin_memcpy(squares[0] + i * kSide, from + i * from_stride, kSide * kBytes);
  }
  for (int turn = 0; turn < 4; ++turn) {
    const Run* __restrict before = squares[turn % 2];
    Run* __restrict after = squares[1 - turn % 2];
    for (int i = 0; i < kHalf; ++i) {
      __builtin_memcpy(after + 2 * i, before + i, kBytes);
      __builtin_memcpy(after + 2 * i + 1, before + kHalf + i, kBytes);
    }
  }
  for (int i = 0; i < kSide; ++i) {
    __builtin_memcpy(to + i * to_stride, squares[0] + i * kSide, kSide * kBytes);
  }
}

// Turns rows of the input into columns. The last squares overlap the ones before them.
template <int kBytes>
bool Transpose(const Nest& nest) {
  const Loop rows = nest.loops[1];
  const Loop columns = nest.loops[2];
  if (rows.to != kBytes || columns.from != kBytes) return false;
  if (rows.turns < kSide || columns.turns < kSide) return false;
  nest.ForEachPlane([=](uint8_t* to, const uint8_t* from) {
    for (int32_t i = 0; i < columns.turns; i += kSide) {
      const int32_t column = Min(i, columns.turns - kSide);
      for (int32_t k = 0; k < rows.turns; k += kSide) {
        const int32_t row = Min(k, rows.turns - kSide);
        TransposeSquare<kBytes>(to + (column * columns.to + row * kBytes), columns.to,
                                from + (row * rows.from + column * kBytes), rows.from);
      }
    }
  });
  return true;
}

template <int kBytes>
bool Shuffle(Nest nest) {
  if (nest.loops[0].turns != kBytes) return false;
  // The loop that runs along the input's rows comes next to the one along the output's.
  for (int outer = 3; outer <= kRank; ++outer) {
    if (nest.loops[outer].from == kBytes) nest.Exchange(2, outer);
  }
  return Interleave<kBytes, 2>(nest) || Interleave<kBytes, 3>(nest) ||
         Interleave<kBytes, 4>(nest) || Pick<kBytes, 0>(nest) || Pick<kBytes, 2>(nest) ||
         Pick<kBytes, 3>(nest) || Pick<kBytes, 4>(nest) || Transpose<kBytes>(nest);
}

void Rearrange(const Call& call) {
  Nest nest(call);
  if (Shuffle<1>(nest) || Shuffle<2>(nest)) return;
  // A loop of a few turns is better outside a longer one.
  constexpr int32_t kFewTurns = 8;
  if (nest.loops[1].turns < Min(kFewTurns, nest.loops[2].turns)) nest.Exchange(1, 2);
  WithRunCopier(nest.loops[0].turns, [&](auto copy) {
    nest.ForEachLine([copy, line = nest.loops[1]](uint8_t* to, const uint8_t* from) {
      for (ptrdiff_t i = 0; i < line.turns; ++i) copy(to + i * line.to, from + i * line.from);
    });
  });
}

}  // namespace

constexpr Kernel kRearrange = {CheckRearrange, Rearrange};

}  // namespace baton::htp::BATON_HTP_ISA
