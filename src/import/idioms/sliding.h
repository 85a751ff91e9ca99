// What convolutions and pools share: the image that the IR's operators take, and its padding.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "builder/builder.h"
#include "import/idioms/windows.h"

namespace baton::ir {

// With its channels last, and a height of 1 if it has only one axis of space. The transpose is
// outermost, so that it cancels that of the layer before.
Value ToImage(Value x);
// The reverse, for an x that had this rank.
Value FromImage(Value image, int rank);

// A list for the space of an x of this rank, with an entry for each axis of its image's space. It
// fails the builder unless each is from `least` to kMaxDimension.
Shape ForImage(Value x, const Shape& list, std::string_view name, int64_t neutral, int64_t least);

// What is added on each side of each axis of an image's space.
struct Rim {
  Value before;
  Value after;
};

// A negative entry crops.
Value PadImage(Value image, const Rim& rim, Value filler = {});

// Windows on the image of a channels-first x. Nothing here may be used if making it failed the
// builder.
class Sliding {
 public:
  // `taps` has an entry for each axis of x's space.
  Sliding(Value x, Value taps, const Windows& windows);

  Value image() const { return image_; }
  int axes() const { return windows_.strides.rank(); }
  // With every list filled in.
  const Windows& windows() const { return windows_; }

  // Vectors, with an entry for each axis.
  Value sizes() const;
  Value strides() const { return image_.builder().Indices(windows_.strides); }
  Value extents() const { return extents_; }

  // The padding of a convolution or a pool.
  Rim Margins() const;
  // The IR's padding that gives the same in every run, if there is one.
  std::optional<Padding> NamedPadding() const;

  // Divides padding between the two sides.
  Rim Divide(Value total) const;

 private:
  Value image_;
  Windows windows_;
  Value extents_;
};

// Of a list with two entries.
inline Size2D AsSize2D(const Shape& list) {
  return {static_cast<int>(list[0]), static_cast<int>(list[1])};
}

// The entries of a list for an image's space, if it is a constant.
std::optional<Shape> KnownList(Value list);

}  // namespace baton::ir
