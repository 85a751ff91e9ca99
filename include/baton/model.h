#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "baton/custom_operator.h"
#include "baton/export.h"
#include "baton/status.h"

namespace baton {

struct ModelOptions {
  // The app's own operators, by the names that the file gives them. They take precedence over the
  // custom operators that Baton has itself.
  std::map<std::string, CustomKernelFactory, std::less<>> custom_operators = {};
  // The folder with the weights that a model keeps in other files: ONNX's external data, or an
  // ExecuTorch .ptd file. By default it is the folder of the model's file, if it has one.
  std::string data_directory = {};
  // Unless 0, the most bytes that the model and all its interpreters may hold together. A call that
  // would go over fails with kResourceExhausted, before it takes the memory. Mapped files and a
  // device's own memory do not count; SECURITY.md has the details.
  int64_t max_memory = 0;
};

// A loaded and verified model. Its format is recognized from its content, and may be that of
// WriteCompiledFile.
//
// A Model is immutable and thread-safe, and copies are cheap. Its interpreters share its weights
// and keep it alive, so it may be destroyed as soon as they exist. One that was moved from may only
// be assigned to or destroyed.
class BATON_API Model {
 public:
  // Maps the file, which must not change while the model or one of its interpreters lives.
  static Result<Model> FromFile(const std::string& path, const ModelOptions& options = {});

  // Maps `length` bytes at `offset` of an open file, such as an asset stored in an APK. The caller
  // keeps `descriptor`, and may close it once this returns.
  static Result<Model> FromDescriptor(int descriptor, int64_t offset, int64_t length,
                                      const ModelOptions& options = {});

  // Reads the model in place, so `bytes` must outlive the model and its interpreters. Any
  // alignment will do, but a buffer that is not aligned to 4 bytes is copied.
  static Result<Model> FromBuffer(std::span<const std::byte> bytes,
                                  const ModelOptions& options = {});

  // The keys of the model's named entry points, for Interpreter::SelectSignature.
  std::vector<std::string> signatures() const;

  // Whether it has variables or hash tables, which an interpreter keeps from one run to the next.
  bool has_state() const;

  struct Impl;

 private:
  friend class Interpreter;
  explicit Model(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<Impl> impl_;
};

}  // namespace baton
