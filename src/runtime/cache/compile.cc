#include "baton/compile.h"

#include <algorithm>
#include <vector>

#include "backend/float_mode.h"
#include "base/errors.h"
#include "runtime/cache/compiled_file.h"
#include "runtime/interpreter_impl.h"

namespace baton {

Result<CompiledFileSummary> WriteCompiledFile(const Interpreter& interpreter,
                                              const std::string& path) try {
  // Whatever is compiled here must come out as it does at a load.
  const ScopedFloatMode float_mode;
  Interpreter::Impl& impl = Interpreter::Impl::Of(interpreter);
  const MemoryBudget::Scope limited(impl.model->budget.get());
  BATON_ASSIGN_OR_RETURN(const std::vector<ListedEntry> entries, impl.cache.Export());
  BATON_ASSIGN_OR_RETURN(const Pieces file,
                         EncodeCompiledFile(impl.model->file, entries, impl.model->side_files));
  BATON_RETURN_IF_ERROR(file.WriteTo(path, DraftFile::Kind::kResult));
  const auto is_program = [](const ListedEntry& listed) { return !listed.delegate.empty(); };
  return CompiledFileSummary{static_cast<int>(std::ranges::count_if(entries, is_program)),
                             file.size()};
} catch (...) {
  return StatusOfException();
}

}  // namespace baton
