// A pointer to an array in the device's memory.
#pragma once

#include "kernels/core/portable.hpp"

namespace clatter::kernels {

/// Unlike a plain pointer it passes `const` on to its elements, which is how Access makes a part read-only.
template <class T>
struct Array {
  T* start;

  CLATTER_KERNEL T* data() { return start; }  // NOLINT(readability-make-member-function-const): see above
  CLATTER_KERNEL const T* data() const { return start; }
  CLATTER_KERNEL T& operator[](int index) { return start[index]; }
  CLATTER_KERNEL const T& operator[](int index) const { return start[index]; }
};

}  // namespace clatter::kernels
