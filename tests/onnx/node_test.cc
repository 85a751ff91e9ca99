// ONNX's own tests of each operator, from where Debian's libonnx-testdata installs them. Set
// BATON_ONNX_TESTS to read another folder of such tests, and to see the verdict on each.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <set>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "base/as_text.h"
#include "base/mapped_file.h"
#include "baton/model.h"
#include "import/onnx/messages.h"
#include "import/onnx/tensors.h"
#include "tests/onnx/fixture.h"
#include "tests/support/seeds.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace baton::test {
namespace {

namespace fs = std::filesystem;

constexpr char kInstalledTests[] = "/usr/share/libonnx-testdata/data/node";
// Of the 932 in ONNX 1.12.
constexpr int kLeastPassed = 853;

// The tests whose expected outputs ONNX Runtime does not give either.
constexpr std::string_view kDisputed[] = {
    // They expect the very numbers that NumPy drew.
    "test_bernoulli",
    "test_bernoulli_double",
    "test_bernoulli_double_expanded",
    "test_bernoulli_expanded",
    "test_bernoulli_seed",
    "test_bernoulli_seed_expanded",
    // It expects bits to be cut off, and not rounded.
    "test_cast_FLOAT_to_BFLOAT16",
    // An input does not have the rank that the model declares.
    "test_castlike_BFLOAT16_to_FLOAT",
    "test_castlike_BFLOAT16_to_FLOAT_expanded",
    "test_castlike_FLOAT_to_BFLOAT16",
    "test_castlike_FLOAT_to_BFLOAT16_expanded",
    // It takes the indices for positions in a smaller image than the output.
    "test_maxunpool_export_with_output_shape",
    // They align the corners of an output whose size is not rounded.
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
};

Result<std::vector<Data>> ReadNumbered(const fs::path& folder, std::string_view stem) {
  std::vector<Data> tensors;
  SideFiles none("", "");
  for (fs::path path; fs::exists(path = folder / Text(stem, "_", tensors.size(), ".pb"));) {
    BATON_ASSIGN_OR_RETURN(const SharedBytes file, MapFile(path));
    BATON_ASSIGN_OR_RETURN(const onnx::TensorProto stored, onnx::ParseTensor(AsText(file.span())));
    BATON_ASSIGN_OR_RETURN(tensors.emplace_back(), onnx::ReadTensor(stored, file, none));
  }
  return tensors;
}

Status CheckFolder(const Result<Model>& model, const fs::path& folder) {
  Trial trial;
  BATON_ASSIGN_OR_RETURN(trial.inputs, ReadNumbered(folder, "input"));
  BATON_ASSIGN_OR_RETURN(trial.outputs, ReadNumbered(folder, "output"));
  return Check(model, {trial});
}

TEST(OnnxNodeTests, EachPassesOrIsRefusedAtLoad) {
  const char* chosen = std::getenv("BATON_ONNX_TESTS");
  const fs::path root = chosen != nullptr ? chosen : kInstalledTests;
  if (chosen == nullptr && !fs::exists(root)) GTEST_SKIP() << "libonnx-testdata is not installed";
  const std::set<fs::path> folders(fs::directory_iterator(root), {});

  int passed = 0;
  int refused = 0;
  for (const fs::path& folder : folders) {
    const std::string name = folder.filename();
    OfferSeed("onnx", ReadFile(folder / "model.onnx"));
    const Result<Model> model = Model::FromFile(folder / "model.onnx");
    if (model.status().code() == StatusCode::kUnimplemented) {
      if (chosen != nullptr) std::cout << "refused: " << model.status().message() << '\n';
      ++refused;
      continue;
    }
    const Status status = CheckFolder(model, folder / "test_data_set_0");
    passed += status.ok() ? 1 : 0;
    if (std::ranges::count(kDisputed, name) == 0) {
      EXPECT_THAT(status, IsOk()) << name;
    }
  }
  std::cout << passed << " of " << folders.size() << " pass, and " << refused << " are refused\n";
  EXPECT_GE(passed, chosen != nullptr ? 1 : kLeastPassed);
}

}  // namespace
}  // namespace baton::test
