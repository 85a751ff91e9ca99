// One step of a trace, as the function that lowers it sees it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "baton/status.h"
#include "builder/builder.h"
#include "import/executorch/frame.h"
#include "import/executorch/trace.h"

namespace baton::executorch {

using ir::Value;

// The types that an argument can be read as, with std::optional and std::vector of them:
//
//   Value                             a tensor, or a number as a tensor of rank 0
//   bool, int64_t, double, string_view  a constant
//   Shape                             a list of constants, such as axes

// A Value in the type of the result, which is how PyTorch's type promotion comes out.
struct Promoted : Value {};
// A matrix, with its rows and columns swapped.
struct Transposed : Value {};
// An argument that has no bearing on the result, or none beyond the result's declared type.
struct Unused {};

using MaybeValue = std::optional<Value>;

class Call {
 public:
  Call(Frame& frame, int index);

  ir::Builder& builder() const { return frame_.builder(); }
  Frame& frame() const { return frame_; }
  int index() const { return index_; }
  const Step& step() const { return step_; }
  Value Fail(const Status& status) const { return builder().Fail(status); }

  // An argument of another kind fails the builder, and gives something that must not be used.
  template <typename T>
  T Get(int argument) {
    T value = {};
    if (!Decode(step_.arguments[argument], value)) Refuse(argument);
    return value;
  }

  // The shape that the program declares for a tensor argument, which may be an upper bound.
  Shape DeclaredShape(int argument) const;
  // Its axes in the order that they have in ExecuTorch's memory.
  Shape DeclaredOrder(int argument) const;

  int output_count() const { return static_cast<int>(step_.outputs.size()); }
  // The type in which the first output is computed.
  DataType type() const { return ComputedType(declared_type()); }
  DataType declared_type() const;
  // One that is not may be given as an absent value.
  bool IsUsed(int output) const;

 private:
  bool Decode(const Argument& argument, Value& value);
  bool Decode(const Argument& argument, Promoted& value);
  bool Decode(const Argument& argument, Transposed& value);
  bool Decode(const Argument& argument, bool& value);
  bool Decode(const Argument& argument, int64_t& value);
  bool Decode(const Argument& argument, double& value);
  bool Decode(const Argument& argument, Shape& value);
  static bool Decode(const Argument& argument, std::string_view& value);
  static bool Decode(const Argument& /*argument*/, Unused& /*value*/) { return true; }

  template <typename T>
  bool Decode(const Argument& argument, std::optional<T>& value) {
    return argument.is_none() || Decode(argument, value.emplace());
  }

  template <typename T>
  bool Decode(const Argument& argument, std::vector<T>& values) {
    for (const Argument& item : argument.items) {
      if (!Decode(item, values.emplace_back())) return false;
    }
    return argument.is_list;
  }

  const TensorSlot* DeclarationOf(int argument) const;
  void Refuse(int argument) const;

  Frame& frame_;
  int index_;
  const Step& step_;
};

}  // namespace baton::executorch
