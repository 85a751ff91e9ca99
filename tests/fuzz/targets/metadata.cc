// The metadata of a model, and the archive of labels at the end of its file.

#include "baton/metadata.h"

#include "cli/formats/deflate.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutations.h"

namespace baton::fuzz {

void Try(std::span<const std::byte> input, Random& /*random*/) {
  const TightLimits limits;
  const Result<Model> model = Model::FromBuffer(input);
  if (!model.ok()) return;
  std::vector<std::string> signatures = model->signatures();
  signatures.emplace_back();
  for (const std::string& signature : signatures) {
    (void)ReadInputMetadata(*model, signature);
    (void)ReadOutputMetadata(*model, signature, cli::Inflate);
  }
}

void Mutate(std::string& input, std::string_view /*other*/, Random& random) {
  // An archive's numbers are not aligned.
  random.OneIn(2) ? MutateBytes(input) : MutateInPlace(input, random);
}

}  // namespace baton::fuzz
