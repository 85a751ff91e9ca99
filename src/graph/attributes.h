// The options of operators: what holds them, and the parts that several families share.
#pragma once

#include <any>
#include <limits>
#include <type_traits>
#include <utility>

namespace baton {

// A fused activation: the bounds that an operator clamps its real result to.
struct Clamp {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  friend bool operator==(const Clamp&, const Clamp&) = default;
};

inline constexpr Clamp kReluBounds = {.min = 0};
inline constexpr Clamp kRelu6Bounds = {.min = 0, .max = 6};
inline constexpr Clamp kReluN1To1Bounds = {.min = -1, .max = 1};

enum class Padding {
  kSame,   // As much as makes the output ceil(input / stride); an odd one out goes after.
  kValid,  // None.
};

struct Size2D {
  int height = 1;
  int width = 1;

  friend bool operator==(const Size2D&, const Size2D&) = default;
};

// Padding that is spelled out, around the height and width of an image.
struct Border {
  Size2D before = {0, 0};
  Size2D after = {0, 0};
  // Adds a last window that overhangs the border, unless that would start beyond the image.
  bool round_up = false;

  friend bool operator==(const Border&, const Border&) = default;
};

struct AxisAttributes {
  int axis = 0;
};

// One operator's options, in a struct that its family's header defines.
class Attributes {
 public:
  Attributes() = default;
  template <typename T>
    requires std::is_aggregate_v<T>
  Attributes(T options) : options_(std::move(options)) {}  // NOLINT(google-explicit-constructor)

  // Null unless a T is held.
  template <typename T>
  const T* find() const {
    return std::any_cast<T>(&options_);
  }

  // The defaults, unless a T is held.
  template <typename T>
  const T& as() const {
    static const T kDefaults = {};
    const T* held = find<T>();
    return held != nullptr ? *held : kDefaults;
  }

  bool empty() const { return !options_.has_value(); }

 private:
  std::any options_;
};

}  // namespace baton
