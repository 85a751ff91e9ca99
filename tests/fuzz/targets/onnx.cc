// .onnx files, from their bytes to a run.

#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutations.h"

namespace baton::fuzz {

void Try(std::span<const std::byte> input, Random& random) { ExerciseFile(input, random); }

void Mutate(std::string& input, std::string_view other, Random& random) {
  if (random.OneIn(20)) return MutateBytes(input);
  MutateProtobuf(input, other, random);
}

}  // namespace baton::fuzz
