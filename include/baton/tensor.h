#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "baton/data_type.h"
#include "baton/export.h"

namespace baton {

struct TensorView;

// A handle to one input or output of an Interpreter or a CustomNode. It is cheap to copy. It and
// its name are valid while the interpreter lives, even if that is moved, or for as long as the node
// is. The spans that it gives out are valid until the interpreter is resized, or the tensor is
// bound to a buffer.
//
// An output whose shape depends on data has a shape and elements only after a run, and its spans
// are valid only until the next.
class BATON_API Tensor {
 public:
  // A handle to nothing, which is what an index out of range gives. It has no name, no dimensions
  // and no bytes.
  Tensor() = default;
  explicit operator bool() const { return view_ != nullptr; }

  std::string_view name() const;
  DataType type() const;
  std::span<const int64_t> shape() const;

  // An element q stands for (q - zero_point()) * scale(). Both are 0 unless it is quantized.
  // Where each channel has its own, they are the first's.
  float scale() const;
  int32_t zero_point() const;

  // The elements in row-major order, in the interpreter's memory or the buffer that is bound.
  std::span<std::byte> bytes() const;

  // The same elements with their type, or an empty span if that type is not T.
  //
  // Strings are std::string_view. The caller owns the characters of an input, and must keep them
  // through Invoke and for as long as it reads outputs, which may point to them.
  template <typename T>
  std::span<T> data() const {
    if (type() != DataTypeOf<T>()) return {};
    return {reinterpret_cast<T*>(bytes().data()), bytes().size() / sizeof(T)};
  }

 private:
  friend class CustomNode;
  friend class Interpreter;
  explicit Tensor(const TensorView* view) : view_(view) {}

  const TensorView* view_ = nullptr;
};

}  // namespace baton
