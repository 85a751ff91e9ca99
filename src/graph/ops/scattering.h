#pragma once

namespace baton {

struct SparseToDenseAttributes {
  // The indices must be in row-major order, without repeats. Otherwise the last of equal ones wins.
  bool ordered = false;
};

}  // namespace baton
