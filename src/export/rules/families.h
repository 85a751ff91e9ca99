// The rules of each family of operators, and what several of them share.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "export/draft.h"
#include "export/rules.h"

namespace baton::tflite {

std::span<const Rule> ArithmeticRules();
std::span<const Rule> LayerRules();
std::span<const Rule> MovementRules();
std::span<const Rule> RecurrentRules();
std::span<const Rule> StablehloRules();

inline constexpr std::string_view kActivationOption = "fused_activation_function";

// TFLite's name for the bounds, if it has one.
std::optional<std::string_view> FusedName(Clamp bounds);

// Bounds that TFLite has no name for become operators of their own.
void SetActivation(Draft& draft, Clamp bounds);
void NoActivation(Draft& draft);

void SetIndexType(Draft& draft, std::string_view option, int output = 0);

}  // namespace baton::tflite
