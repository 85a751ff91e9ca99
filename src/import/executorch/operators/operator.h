// The operators of ExecuTorch programs. Each is a plain function, whose parameters are the
// operator's arguments in the order of its schema, without the `out` ones:
//
//   Value Add(Promoted x, Promoted y, Promoted alpha) { return x + y * alpha; }
//   Row<Add>("aten.add.out")
//
// call.h lists the types that a parameter may have, and a Call& may come first. The function gives
// a Value, or a vector with one for each output.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "import/executorch/operators/call.h"

namespace baton::executorch {

// What an operator does to memory.
enum class Effect {
  kWrites,       // Its outputs.
  kChangesSelf,  // Its first argument, which is also its output.
  kViews,        // Nothing: its output lies where its first argument does.
};

struct Operator {
  std::string_view name;
  int arguments;
  std::vector<Value> (*lower)(Call& call);
  Effect effect;
  // A bit for each other argument that it changes. Their new values follow its outputs.
  uint32_t changed = 0;

  bool Changes(int argument) const { return (changed >> argument & 1U) != 0; }
};

// The view that a program implies by giving two tensors one place: (tensor, sizes).
inline constexpr std::string_view kStaticView = "memory.view";

// The view of a tensor whose shape may vary, which has an instruction.
inline constexpr std::string_view kDynamicView = "executorch_prim.et_view.default";

// Reads a number from a tensor.
inline constexpr std::string_view kItem = "aten._local_scalar_dense.default";

// Null if Baton lacks it.
const Operator* FindOperator(std::string_view name);

std::span<const Operator> AttentionOperators();
std::span<const Operator> CreationOperators();
std::span<const Operator> ElementwiseOperators();
std::span<const Operator> IndexingOperators();
std::span<const Operator> MovementOperators();
std::span<const Operator> NormalizationOperators();
std::span<const Operator> NumberOperators();
std::span<const Operator> ProductOperators();
std::span<const Operator> QuantizedOperators();
std::span<const Operator> ReductionOperators();
std::span<const Operator> ResamplingOperators();
std::span<const Operator> SpectralOperators();
std::span<const Operator> WindowOperators();

// How a function is called: `kTakesCall` says whether a Call& comes before the `Parameters`.
template <bool kTakesCall, typename... Parameters>
struct Binding {
  static constexpr int kArguments = sizeof...(Parameters);

  template <typename Function, int... kIndices>
  static std::vector<Value> Invoke(Function function, Call& call,
                                   std::integer_sequence<int, kIndices...> /*indices*/) {
    std::tuple<Parameters...> arguments{call.Get<Parameters>(kIndices)...};
    if (!call.builder().ok()) return {};
    const auto apply = [&](Parameters&... values) -> std::vector<Value> {
      if constexpr (kTakesCall) {
        return {function(call, values...)};
      } else {
        return {function(values...)};
      }
    };
    return std::apply(apply, arguments);
  }
};

template <typename Returned, typename... Parameters>
Binding<false, std::remove_cvref_t<Parameters>...> BindingOf(Returned (*)(Parameters...));
template <typename Returned, typename... Parameters>
Binding<true, std::remove_cvref_t<Parameters>...> BindingOf(Returned (*)(Call&, Parameters...));

template <auto kFunction>
constexpr Operator Row(std::string_view name, Effect effect = Effect::kWrites) {
  using Bound = decltype(BindingOf(kFunction));
  const auto lower = [](Call& call) {
    return Bound::Invoke(kFunction, call, std::make_integer_sequence<int, Bound::kArguments>());
  };
  return {name, Bound::kArguments, lower, effect};
}

template <auto kFunction, int... kArguments>
constexpr Operator RowThatChanges(std::string_view name) {
  Operator row = Row<kFunction>(name);
  row.changed = ((1U << kArguments) | ...);
  return row;
}

}  // namespace baton::executorch
