// Compiles each form of a kernel once, and saves and loads the results.
#pragma once

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "base/bytes.h"
#include "delegates/gpu/common/device.h"
#include "delegates/gpu/opencl/context.h"

namespace baton::gpu::opencl {

// It is thread-safe.
class Programs {
 public:
  explicit Programs(const Context& context) : context_(context) {}

  // A new kernel object, with no arguments set.
  Result<Owned<cl_kernel>> MakeKernel(const Launch& launch);

  // For each distinct program of the script: its binary's size in 4 bytes, a checksum, the binary.
  Result<SharedBytes> Save(const Script& script);
  Status Load(const Script& script, const SharedBytes& saved);

  int64_t compilations() const { return compilations_; }

 private:
  struct Recipe {
    std::string shader;
    std::string options;

    friend auto operator<=>(const Recipe&, const Recipe&) = default;
  };

  Recipe RecipeOf(const Launch& launch) const;
  std::set<Recipe> RecipesOf(const Script& script) const;
  static std::string Checksum(const Recipe& recipe, std::span<const std::byte> binary);

  Result<cl_program> FindOrCompile(const Recipe& recipe);
  Status AddBinary(const Recipe& recipe, std::span<const std::byte> binary);
  Result<cl_program> BuildAndKeep(const Recipe& recipe, Owned<cl_program> program);

  const Context& context_;
  std::mutex mutex_;
  std::map<Recipe, Owned<cl_program>> programs_;
  std::atomic<int64_t> compilations_ = 0;
};

}  // namespace baton::gpu::opencl
