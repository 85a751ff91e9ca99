// Completes the seeds that the tests have left in the folder BATON_FUZZ_SEEDS, with files of the
// formats that they make too few of.

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "base/as_text.h"
#include "baton/compile.h"
#include "delegates/htp/htp_delegate.h"
#include "export/tflite.h"
#include "runtime/interpreter_impl.h"
#include "tests/fuzz/backends.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/side_file_seeds.h"
#include "tests/support/packed_metadata.h"
#include "tests/support/recipe.h"
#include "tests/support/seeds.h"
#include "tests/support/temporary_folder.h"

namespace baton::fuzz {
namespace {

namespace fs = std::filesystem;
using test::OfferSeed;

// With every shape declared, as the exporter needs.
std::optional<Graph> ShapedGraphOf(const std::string& recipe) {
  Result<Module> module = test::Cook(test::DecodeRecipe(recipe));
  if (!module.ok() || module->graphs.size() != 1 || !Model::Impl::Create(*module).ok()) return {};
  Graph& graph = module->graphs.front();
  TensorTable tensors = MakeTensorTable(graph);
  if (!test::InferGraph(graph, tensors).ok()) return {};
  for (size_t id = 0; id < tensors.size(); ++id) graph.tensors[id].shape = tensors[id].shape;
  return graph;
}

void OfferCompiledFile(std::span<const std::byte> file, const fs::path& scratch) {
  static const std::vector<Delegate> kDelegates = CompilingDelegates();
  const Result<Model> model = Model::FromBuffer(file);
  if (!model.ok()) return;
  const Result<Interpreter> interpreter = Interpreter::Create(*model, {kDelegates, 1});
  if (!interpreter.ok()) return;
  // Some of them also get a decision, that the first delegate is not to have the first node.
  if (file.size() % 5 == 0) Interpreter::Impl::Of(*interpreter).ExcludeForGood({{{0, 0, 0}, "no"}});
  const Result<CompiledFileSummary> written = WriteCompiledFile(*interpreter, scratch);
  if (written.ok() && written->partitions > 0) OfferSeed("compiled_file", test::ReadFile(scratch));
  fs::remove(scratch);
}

void OfferContextBinaries(const Graph& graph) {
  const Result<Model> model = Model::Impl::Create({.graphs = {graph}});
  if (!model.ok()) return;
  const auto offer = [](const SharedBytes& binary) {
    if (binary.size() < 8192) OfferSeed("context_binary", AsText(binary.span()));
    return htp::OnHost(htp::HostInstructionSets().front().kernels)(binary);
  };
  (void)Interpreter::Create(*model, {{htp::MakeDelegate({}, "host", offer)}, 1});
}

void DeriveFromGraph(const fs::path& path) {
  const TightLimits limits;
  const std::optional<Graph> graph = ShapedGraphOf(test::ReadFile(path));
  if (!graph) return;
  if (const Result<SharedBytes> file = ExportTflite(*graph); file.ok()) {
    OfferSeed("tflite", AsText(file->span()));
    // A sample, since they differ mostly in their models.
    if (file->size() < 4096 && path.filename().string().front() == '0')
      OfferCompiledFile(file->span(), path.parent_path().concat(".baton"));
  }
  OfferContextBinaries(*graph);
}

void OfferMetadata() {
  using enum test::wire::metadata::AssociatedFileType;
  test::TfliteWriter writer;
  for (int i = 0; i < 2; ++i) writer.Output(writer.Input({1, 3}));
  writer.AddSignature("main", {{"b", 1}, {"a", 0}}, {{"d", 1}, {"c", 0}});
  test::AddMetadata(writer, {{{1, 2, 3}, {4}}, {.sample_rate = 8000, .channels = 2}},
                    {{"axis.txt"}, {"value.txt", TENSOR_VALUE_LABELS}});
  const std::string model(AsText(writer.Finish()));
  // One block of DEFLATE that stores its four bytes as they are.
  const std::string deflated("\1\4\0\xfb\xffx\ny\n", 9);
  for (size_t origin : {size_t{0}, model.size()}) {
    OfferSeed("metadata",
              model + test::Zip({{"axis.txt", "a\r\nb\n\nc"}, {"value.txt", "x\ny\n", deflated}},
                                origin));
  }
}

}  // namespace

void Fail(std::string_view what) {
  std::cerr << what << "\n";
  std::exit(1);
}

}  // namespace baton::fuzz

int main() {
  namespace fs = std::filesystem;
  using namespace baton;  // NOLINT(google-build-using-namespace)
  if (!test::WantsSeeds()) fuzz::Fail("BATON_FUZZ_SEEDS is not set");
  const fs::path seeds = std::getenv("BATON_FUZZ_SEEDS");

  for (const auto& entry : fs::directory_iterator(seeds / "graph")) fuzz::DeriveFromGraph(entry);
  fuzz::OfferMetadata();
  fuzz::OfferModelsWithSideFiles();
  for (const auto& entry : fs::recursive_directory_iterator(BATON_SOURCE_DIR "/tests")) {
    const fs::path& path = entry.path();
    if (path.extension() == ".pte") test::OfferSeed("pte", test::ReadFile(path));
    if (path.extension() == ".baton") test::OfferSeed("compiled_file", test::ReadFile(path));
  }
}
