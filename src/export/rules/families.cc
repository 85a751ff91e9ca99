#include "export/rules/families.h"

#include <cmath>
#include <cstddef>

#include "base/errors.h"
#include "kernels/reference/elements.h"

namespace baton::tflite {
namespace {

// A scalar that is encoded like the node's output.
TensorId AddBound(Draft& draft, float real) {
  const TensorInfo bound = {.type = draft.output().type,
                            .quantization = draft.output().quantization};
  alignas(float) std::byte element[sizeof(float)] = {};
  const TensorView view = {.info = &bound, .data = element};
  reference::RealWriter(view).Set(0, real);
  return draft.AddConstant(bound, std::span(element).first(view.bytes()));
}

}  // namespace

std::optional<std::string_view> FusedName(Clamp bounds) {
  if (bounds == Clamp()) return "NONE";
  if (bounds == kReluBounds) return "RELU";
  if (bounds == kRelu6Bounds) return "RELU6";
  if (bounds == kReluN1To1Bounds) return "RELU_N1_TO_1";
  return std::nullopt;
}

void SetActivation(Draft& draft, Clamp bounds) {
  draft.Set(kActivationOption, FusedName(bounds).value_or("NONE"));
  if (FusedName(bounds)) return;
  if (!kRealTypes.contains(draft.output().type)) {
    return draft.Fail(Unimplemented("Baton cannot export an activation from ", bounds.min, " to ",
                                    bounds.max, " on ", draft.output().type));
  }
  if (std::isfinite(bounds.min)) draft.Follow(Op::kMaximum, AddBound(draft, bounds.min));
  if (std::isfinite(bounds.max)) draft.Follow(Op::kMinimum, AddBound(draft, bounds.max));
}

void NoActivation(Draft& draft) { SetActivation(draft, {}); }

void SetIndexType(Draft& draft, std::string_view option, int output) {
  draft.Set(option, draft.output(output).type == DataType::kInt64 ? "INT64" : "INT32");
}

}  // namespace baton::tflite
