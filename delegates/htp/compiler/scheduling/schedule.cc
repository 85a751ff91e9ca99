#include "delegates/htp/compiler/scheduling/schedule.h"

#include <algorithm>

namespace baton::htp {

View DenseView(Space space, int64_t address, Element element, const Box& box) {
  View view = {};
  view.address = address;
  view.space = space;
  view.element = element;
  std::ranges::copy(box.size, view.size);
  int64_t stride = view.element_bytes();
  for (int axis = kChannels; axis > 0; --axis) view.stride[axis - 1] = stride *= box.size[axis];
  return MovedTo(view, box.begin);
}

Box BoxOf(const View& view) {
  Box box;
  std::ranges::copy(view.origin, box.begin.begin());
  std::ranges::copy(view.size, box.size.begin());
  return box;
}

View PartOf(View view, const Box& box) {
  for (int axis = 0; axis < kRank; ++axis) {
    view.address += (box.begin[axis] - view.origin[axis]) * view.stride_along(axis);
    view.size[axis] = box.size[axis];
  }
  return MovedTo(view, box.begin);
}

View MovedTo(View view, const Dims& origin) {
  std::ranges::copy(origin, view.origin);
  return view;
}

int64_t BytesOf(const View& view) { return BoxOf(view).volume() * view.element_bytes(); }

}  // namespace baton::htp
