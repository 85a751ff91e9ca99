#include "baton/model.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "backend/float_mode.h"
#include "base/errors.h"
#include "base/function_ref.h"
#include "base/mapped_file.h"
#include "graph/folding_allowance.h"
#include "import/import.h"
#include "passes/passes.h"
#include "runtime/cache/compiled_file.h"
#include "runtime/delegation/dependencies.h"
#include "runtime/model_impl.h"

namespace baton {
namespace {

// `open` runs under the limit, since it reads a pipe into memory.
Result<Model> Load(FunctionRef<Result<SharedBytes>()> open, std::string_view name,
                   const ModelOptions& options, const std::string& path = {}) try {
  if (options.max_memory < 0) return InvalidArgument("max_memory is ", options.max_memory);
  const auto budget =
      options.max_memory > 0 ? std::make_shared<MemoryBudget>(options.max_memory) : nullptr;
  const MemoryBudget::Scope limited(budget.get());
  BATON_ASSIGN_OR_RETURN(SharedBytes file, open());
  SideFiles side_files(path, options.data_directory);
  std::optional<CompiledFile> compiled;
  if (IsCompiledFile(file)) {
    BATON_ASSIGN_OR_RETURN(compiled, DecodeCompiledFile(file, name));
    file = compiled->model;
    side_files = SideFiles(compiled->side_files);
  }
  BATON_ASSIGN_OR_RETURN(Module imported, Import(file, name, options, &side_files));
  return Model::Impl::Create(std::move(imported), std::move(file), std::move(compiled),
                             side_files.opened());
} catch (...) {
  return StatusOfException();
}

}  // namespace

Result<Model> Model::Impl::Create(Module imported, SharedBytes file,
                                  std::optional<CompiledFile> compiled, NamedFiles side_files) {
  auto impl = std::make_shared<Impl>();
  impl->module = std::move(imported);
  impl->file = std::move(file);
  impl->side_files = std::move(side_files);
  impl->compiled = std::move(compiled);

  const ScopedFloatMode float_mode;
  const FoldingAllowance allowance(impl->StoredBytes());
  BATON_RETURN_IF_ERROR(Canonicalize(impl->module));
  if (impl->module.is_traced) {
    // Their passes have laid most weights out anew, in memory of their own.
    std::vector<const std::byte*> files = {impl->file.data()};
    for (const auto& [path, bytes] : impl->side_files) files.push_back(bytes.data());
    EvictFilesHolding(files);
  }
  impl->has_effects = HasEffects(impl->module);
  return Model(std::move(impl));
}

int64_t Model::Impl::StoredBytes() const {
  int64_t total = file.size();
  for (const auto& [path, bytes] : side_files) total += bytes.size();
  return total;
}

Digest Model::Impl::FileDigest() {
  std::call_once(digested_, [this] {
    Hasher hasher;
    hasher.Add(compiled ? compiled->model_digest : Digest::Of(file.span()));
    for (const auto& [path, bytes] : side_files) hasher.Add(path).Add(Digest::Of(bytes.span()));
    file_digest_ = hasher.Finish();
  });
  return file_digest_;
}

Result<Model> Model::FromFile(const std::string& path, const ModelOptions& options) {
  return Load([&] { return MapFile(path); }, path, options, path);
}

Result<Model> Model::FromDescriptor(int descriptor, int64_t offset, int64_t length,
                                    const ModelOptions& options) {
  return Load([&] { return MapFileRange(descriptor, offset, length); }, "the file", options);
}

Result<Model> Model::FromBuffer(std::span<const std::byte> bytes, const ModelOptions& options) {
  return Load([&] { return SharedBytes(bytes, nullptr); }, "the buffer", options);
}

std::vector<std::string> Model::signatures() const {
  std::vector<std::string> keys(impl_->module.signatures.size());
  std::ranges::transform(impl_->module.signatures, keys.begin(), &Signature::key);
  return keys;
}

bool Model::has_state() const { return HasState(impl_->module); }

}  // namespace baton
