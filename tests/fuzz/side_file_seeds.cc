#include "tests/fuzz/side_file_seeds.h"

#include <string>
#include <string_view>

#include "baton/compile.h"
#include "tests/fuzz/target.h"
#include "tests/onnx/writer.h"
#include "tests/support/seeds.h"
#include "tests/support/temporary_folder.h"

namespace baton::fuzz {
namespace {

std::string OnnxWithExternalData(const test::TemporaryFolder& folder) {
  using namespace test::wire;  // NOLINT(google-build-using-namespace)
  const auto entry = [](std::string_view key, std::string_view value) {
    return Bytes(13, Bytes(1, key) + Bytes(2, value));
  };
  folder.Write("w.bin", Raw<float>({1, 2, 3, 4}));
  const Fields weights = Head("w", kFloat, {2}) + Number(14, 1) + entry("location", "w.bin") +
                         entry("offset", "4") + entry("length", "8");
  return folder.Write("m.onnx", File(Input("x", Dims{2}) + Initializer(weights) +
                                     Apply("Add", {"x", "w"}, {"y"}) + Output("y")));
}

}  // namespace

void OfferModelsWithSideFiles() {
  const test::TemporaryFolder folder;
  const std::string compiled = folder.Path("m.baton");
  const std::string programs = BATON_SOURCE_DIR "/tests/executorch/programs/";
  for (const std::string& path : {OnnxWithExternalData(folder), programs + "external_weights.pte",
                                  programs + "xnnpack_external_weights.pte"}) {
    const Result<Model> model = Model::FromFile(path);
    if (!model.ok()) Fail(model.status().message());
    const Result<Interpreter> interpreter = Interpreter::Create(*model);
    if (!interpreter.ok() || !WriteCompiledFile(*interpreter, compiled).ok()) Fail(path);
    test::OfferSeed("compiled_file", test::ReadFile(compiled));
  }
}

}  // namespace baton::fuzz
