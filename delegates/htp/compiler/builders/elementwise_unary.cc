#include "delegates/htp/compiler/builders/elementwise_unary.h"

#include <cmath>
#include <functional>

#include "base/errors.h"
#include "delegates/htp/compiler/islands/rewrites.h"
#include "delegates/htp/executor/kernels/elementwise.h"
#include "graph/ops/elementwise.h"
#include "kernels/reference/elements.h"
#include "kernels/reference/kernels.h"

namespace baton::htp {
namespace {

int64_t EntriesFor(const TensorView& input) { return int64_t{1} << ElementBits(input.type()); }

// Writes the stored output for each stored input, from the least upward.
using EntryWriter = std::function<void(const TensorView& entries)>;

Read LookupTable(Builder& builder, const TensorView& from, const TensorView& to,
                 EntryWriter write) {
  const TensorView layout = {to.info, {EntriesFor(from)}};
  const auto fill = [layout, write = std::move(write)](auto elements) {
    TensorView entries = layout;
    entries.data = std::as_writable_bytes(elements).data();
    write(entries);
    for (auto& element : elements) element ^= OffsetOf(entries.type());
  };
  const Dims shape = DimsOf(layout.shape);
  return Read::Whole(to.type() == DataType::kInt16 ? builder.Constant<int16_t>(shape, fill)
                                                   : builder.Constant<uint8_t>(shape, fill));
}

// Runs a reference kernel on every element that one of its inputs can hold.
EntryWriter ByReference(Node node, TensorTable inputs, int varying) {
  node.inputs.clear();
  for (int i = 0; i < std::ssize(inputs); ++i) node.inputs.push_back(i);
  node.outputs = {static_cast<TensorId>(inputs.size())};
  return [node = std::move(node), inputs = std::move(inputs), varying](const TensorView& entries) {
    TensorTable tensors = inputs;
    for (TensorView& tensor : tensors) tensor.shape = {1};
    std::vector<int16_t> all(entries.elements());
    TensorView& x = tensors[varying];
    x = {x.info, entries.shape, reinterpret_cast<std::byte*>(all.data())};
    const int32_t least = LimitsOf(x.type()).min;
    for (int64_t i = 0; i < std::ssize(all); ++i) reference::StoreInteger(x, i, least + i);
    tensors.push_back(entries);
    // Only a division of unquantized integers can fail, and that is never tabulated.
    static_cast<void>(reference::FindKernel(node.op)->Run({node, tensors}));
  };
}

void LookUp(Builder& builder, int input, EntryWriter write) {
  const Operands node = builder.node();
  const Value output = builder.Output();
  const Read table = LookupTable(builder, node.input(input), node.output(), std::move(write));
  builder.Add({Opcode::kLookup, {}, {Read{builder.Input(input).As(output.shape)}, table}, output});
}

// For slope * (x - its zero point) + intercept, both in the output's steps.
Result<Line> MakeLine(const TensorView& x, double slope, double intercept, std::string_view what) {
  BATON_ASSIGN_OR_RETURN(const Scale scale, MakeScale(slope, what));
  const Element element = ElementOf(x.type());
  const double root = ZeroPointOf(x) - (slope == 0 ? 0 : intercept / slope);
  const double pivot = std::round(std::clamp<double>(root, LeastOf(element), MostOf(element)));
  const double offset = std::ldexp(slope * (pivot - ZeroPointOf(x)) + intercept, kFineBits);
  const double most = Line::kMostOffset;
  return Line{scale, static_cast<int32_t>(pivot),
              static_cast<int32_t>(std::round(std::clamp(offset, -most, most)))};
}

bool KeepsElements(const TensorView& from, const TensorView& to, Clamp activation) {
  const Rounding rounding = RoundingOf(to, activation);
  const Element element = ElementOf(to.type());
  return SameElements(from, to) && rounding.least == LeastOf(element) &&
         rounding.most == MostOf(element);
}

// How many pixels of a row to take as one, so that a few channels fill some vectors.
int64_t PixelsToJoin(const Dims& shape) {
  constexpr int64_t kLongRun = 1024;
  if (shape[kChannels] >= kFewChannels) return 1;
  int64_t pixels = std::min(shape[2], kLongRun / shape[kChannels]);
  while (shape[2] % pixels != 0) --pixels;
  return pixels;
}

Result<std::vector<Line>> LinesOfBatchNorm(const Operands& node) {
  const TensorView& x = node.input(0);
  const double step = StepOf(node.output());
  std::vector<Line> lines;
  for (int64_t c = 0; c < x.shape.back(); ++c) {
    const double slope = node.input(1).as<float>()[c] * StepOf(x) / step;
    const double intercept = node.input(2).as<float>()[c] / step;
    if (!std::isfinite(slope) || !std::isfinite(intercept)) {
      return Unimplemented("the multiplier or the offset of channel ", c,
                           " is not finite; htp computes in integers (mend the model's weights)");
    }
    BATON_RETURN_IF_ERROR(CheckCancellation(
        std::min(std::abs(slope) * ReachOf(x), std::abs(intercept)), "a product and its offset"));
    BATON_ASSIGN_OR_RETURN(
        const Line line,
        MakeLine(x, slope, intercept, "a multiplier times input 0's scale over the output's"));
    lines.push_back(line);
  }
  return lines;
}

}  // namespace

Status Recode(Builder& builder, const Value& x, const TensorView& from, const Value& result,
              const TensorView& to, const Box& part, Clamp activation) {
  if (KeepsElements(from, to, activation)) {
    builder.Add({Opcode::kCopy, {}, {Read{x}}, result, part});
  } else if (from.type() == DataType::kInt16) {
    BATON_ASSIGN_OR_RETURN(const Line line, MakeLine(from, StepOf(from) / StepOf(to), 0,
                                                     "an input's scale over the output's"));
    const AffineParameters parameters = {line, RoundingOf(to, activation)};
    builder.Add({Opcode::kAffine, Parameters::Of(parameters), {Read{x}}, result, part});
  } else {
    const Read table =
        LookupTable(builder, from, to, [from, activation](const TensorView& entries) {
          const Quantization& encoding = from.quantization();
          const reference::RealWriter writer(entries, activation);
          const IntegerLimits limits = LimitsOf(from.type());
          for (int32_t stored = limits.min; stored <= limits.max; ++stored) {
            writer.Set(stored - limits.min,
                       reference::Dequantize(stored, encoding.zero_point(), encoding.scale()));
          }
        });
    builder.Add({Opcode::kLookup, {}, {Read{x}, table}, result, part});
  }
  return {};
}

void Tabulate(Builder& builder, int input) {
  const Operands node = builder.node();
  TensorTable inputs;
  for (int i = 0; i < node.input_count(); ++i) inputs.push_back(node.input(i));
  LookUp(builder, input, ByReference(node.node(), std::move(inputs), input));
}

Status LowerUnary(Builder& builder) {
  Tabulate(builder, 0);
  return {};
}

Status LowerTable(Builder& builder) {
  const auto* table = builder.node().node().options.find<TableAttributes>();
  if (table == nullptr) return Unimplemented("htp has no kernel for a custom operator");
  LookUp(builder, 0, [table](const TensorView& entries) {
    for (int64_t i = 0; i < entries.elements(); ++i) {
      reference::StoreInteger(entries, i, table->outputs[i]);
    }
  });
  return {};
}

Status LowerRecoding(Builder& builder) {
  const Operands node = builder.node();
  const Clamp activation = ReluBounds(node.op()).value_or(Clamp());
  const Value x = builder.Input(0);
  if (KeepsElements(node.input(0), node.output(), activation)) {
    builder.SetOutput(0, x);
    return {};
  }
  return Recode(builder, x, node.input(0), builder.Output(), node.output(), {}, activation);
}

Status LowerBatchNorm(Builder& builder) {
  BATON_ASSIGN_OR_RETURN(std::vector<Line> lines, LinesOfBatchNorm(builder.node()));
  const Value x = builder.Input(0);
  const int64_t pixels = PixelsToJoin(x.shape);
  const int64_t run = pixels * x.shape[kChannels];
  const Dims shape = {x.shape[0], x.shape[1], x.shape[2] / pixels, run};
  const auto fill = [run, lines = std::move(lines)](std::span<int32_t> numbers) {
    for (int64_t c = 0; c < run; ++c) {
      const Line& line = lines[c % lines.size()];
      numbers[c] = line.scale.multiplier;
      numbers[run + c] = line.scale.shift;
      numbers[2 * run + c] = line.pivot;
      numbers[3 * run + c] = line.offset;
    }
  };
  Read table = Read::Whole(builder.Constant<int32_t>({1, 1, Line::kNumbers, run}, fill));
  table.axes[kChannels] = Access::Along(kChannels);
  const AffineParameters parameters = {{}, RoundingOf(builder.node().output())};
  builder.Add({Opcode::kAffine,
               Parameters::Of(parameters),
               {Read{x.As(shape)}, table},
               builder.Output().As(shape)});
  return {};
}

}  // namespace baton::htp
