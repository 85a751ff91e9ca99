#include "tests/fuzz/exercise.h"

#include <algorithm>

#include "base/as_text.h"
#include "base/digest.h"
#include "base/text.h"
#include "baton/explain.h"
#include "baton/inspect.h"
#include "runtime/interpreter_impl.h"
#include "tests/fuzz/backends.h"
#include "tests/fuzz/guarded_run.h"
#include "tests/fuzz/hostile.h"
#include "tests/support/recipe.h"

namespace baton::fuzz {
namespace {

// A valid model may take any time. Whatever is slow within these is a finding.
bool WouldBeSlow(const Interpreter& interpreter) {
  const Statistics statistics = GetStatistics(interpreter);
  if (statistics.arena_bytes > 1 << 20 || statistics.multiply_accumulates > 1 << 19) return true;
  Subgraph& subgraph = Interpreter::Impl::Of(interpreter).selected();
  if (!subgraph.prepared()) return false;  // It has no shapes yet, and will refuse to run.
  const auto is_static = [&](TensorId id) {
    return subgraph.tensors()[id].storage == Storage::kArena;
  };
  return std::ranges::any_of(subgraph.graph().nodes, [&](const Node& node) {
    return !node.outputs.empty() && std::ranges::all_of(node.outputs, is_static) &&
           FoldingWork(Operands(node, subgraph.tensors())) > 1 << 26;
  });
}

// Mostly numbers that are valid as indices, so that the run goes on.
std::vector<double> AnyPattern(Random& random) {
  std::vector<double> pattern(random.Int(1, 5));
  const bool is_hostile = random.OneIn(3);
  for (double& number : pattern) number = is_hostile ? HostileReal(1, random) : random.Int(0, 1);
  return pattern;
}

// The copy lets AddressSanitizer see that each byte may be read.
std::string ContentOf(const Tensor& tensor) {
  if (tensor.type() != DataType::kString) return std::string(AsText(tensor.bytes()));
  std::string content;
  for (std::string_view text : tensor.data<std::string_view>()) content += text;
  return content;
}

void ResizeAnInput(Interpreter& interpreter, Random& random) {
  if (interpreter.input_count() == 0) return;
  const int input = random.Int(0, interpreter.input_count() - 1);
  const std::span old = interpreter.input(input).shape();
  std::vector shape(old.begin(), old.end());
  if (shape.empty() || random.OneIn(10)) shape.push_back(1);
  int64_t& size = shape[random.Int(0, std::ssize(shape) - 1)];
  size = HostileInteger(size, random);
  (void)interpreter.Resize({{input, shape}});
}

void Describe(const Interpreter& interpreter) {
  const Explanation explanation = Explain(interpreter);
  const std::string for_terminals = Dump(interpreter) + ToText(explanation, true);
  if (std::ranges::any_of(for_terminals, [](uint8_t c) { return c < ' ' && c != '\n'; })) {
    Fail("a dump or an explanation has a control code");
  }
  ToHtml(explanation);
}

}  // namespace

std::optional<std::string> RunAndRead(Interpreter& interpreter, const Patterns& patterns,
                                      Random& random) {
  if (WouldBeSlow(interpreter)) return std::nullopt;
  for (int i = 0; i < interpreter.input_count(); ++i) {
    const Tensor input = interpreter.input(i);
    test::FillWithPattern(input.type(), input.bytes(),
                          i < std::ssize(patterns) ? patterns[i] : AnyPattern(random));
  }
  const bool succeeded = InvokeGuarded(interpreter).ok();
  // Even a failed run leaves the outputs safe to look at.
  std::string lines;
  for (int i = 0; i < interpreter.output_count(); ++i) {
    const Tensor output = interpreter.output(i);
    if (!succeeded && output.type() == DataType::kString) continue;
    const std::string content = ContentOf(output);
    lines += Text(Shape(output.shape()), " ", Digest::Of(std::as_bytes(std::span(content))), "\n");
  }
  return succeeded ? std::optional(lines) : std::nullopt;
}

void Exercise(const Model& model, const std::vector<Delegate>& delegates, Random& random) {
  InterpreterOptions options = {.delegates = delegates, .threads = random.OneIn(20) ? 2 : 1};
  if (const std::vector keys = model.signatures(); !keys.empty() && random.OneIn(2)) {
    options.signature = keys[random.Int(0, std::ssize(keys) - 1)];
  }
  Result<Interpreter> interpreter = Interpreter::Create(model, options);
  if (!interpreter.ok()) return;
  RunAndRead(*interpreter, {}, random);
  if (random.OneIn(8)) Describe(*interpreter);
  if (random.OneIn(2)) return;
  ResizeAnInput(*interpreter, random);
  if (random.OneIn(2)) interpreter->ResetState();
  RunAndRead(*interpreter, {}, random);
}

void ExerciseFile(std::span<const std::byte> file, Random& random) {
  const TightLimits limits;
  const Result<Model> model = Model::FromBuffer(file);
  if (!model.ok()) return;
  const auto reference = [](Random&) { return ReferenceDelegate(); };
  Exercise(*model, {random.Pick({AnyCpu, AnyCpu, AnyGpu, AnyHtp, +reference})(random)}, random);
}

}  // namespace baton::fuzz
