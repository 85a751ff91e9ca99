// What the command reads besides models: .npy, .npz, JPEG, PNG, WAV, raw bytes and labels.

#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

#include "base/as_text.h"
#include "base/text.h"
#include "cli/formats/labels.h"
#include "cli/inputs.h"
#include "runtime/model_impl.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutations.h"
#include "tests/support/recipe.h"

namespace baton::fuzz {
namespace {

// Its one input is an image, a sound or any array, and may be resized.
Result<Model> AnyReceiver(Random& random) {
  using enum DataType;
  test::TensorRecipe input = {
      .role = test::TensorRecipe::Role::kInput,
      .type = random.Pick({kFloat32, kFloat32, kFloat16, kFloat64, kInt8, kUint8, kInt16, kInt32,
                           kInt64, kBool, kComplex64, kString}),
      .shape =
          random.Pick<Shape>({{1, 5, 7, 3}, {1, 1, 6, 6}, {3, 3, 4}, {1, 50}, {2, 40}, {3}, {}})};
  if (kQuantizedTypes.contains(input.type) && random.OneIn(2)) input.quantization = {{0.1F}, {0}};
  return Model::Impl::Create(*test::Cook({{.tensors = {input}, .outputs = {0}}}));
}

// The path of a file in memory.
std::string Save(std::span<const std::byte> bytes) {
  static const int kFile = memfd_create("input", 0);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, bytes.data(), bytes.size(), 0) < 0) {
    Fail("cannot save the input");
  }
  return Text("/proc/self/fd/", kFile);
}

}  // namespace

void Try(std::span<const std::byte> input, Random& random) {
  const TightLimits limits;
  (void)cli::ParseLabels(AsText(input));

  Interpreter interpreter = *Interpreter::Create(*AnyReceiver(random), {.threads = 1});
  const InputMetadata metadata[] = {{.sample_rate = random.Pick({0, 16000})}};
  std::ostringstream notes;
  const Result<std::vector<SharedBytes>> strings = cli::FillInputs(
      interpreter, {.files = {Save(input)}}, metadata, cli::MissingInputs::kError, {notes, notes});
}

void Mutate(std::string& input, std::string_view other, Random& random) {
  if (!other.empty()) {
    input = input.substr(0, random.Int(0, std::ssize(input))) +
            std::string(other.substr(random.Int(0, std::ssize(other))));
  } else {
    random.OneIn(4) ? MutateInPlace(input, random) : MutateBytes(input);
  }
}

}  // namespace baton::fuzz
