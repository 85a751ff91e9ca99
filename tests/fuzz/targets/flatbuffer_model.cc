// .tflite and .pte files, from their bytes to a run. The two fuzzers differ only in their seeds.

#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutations.h"

namespace baton::fuzz {

void Try(std::span<const std::byte> input, Random& random) { ExerciseFile(input, random); }

void Mutate(std::string& input, std::string_view /*other*/, Random& random) {
  MutateInPlace(input, random);
}

}  // namespace baton::fuzz
