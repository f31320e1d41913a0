// Appends to a list that all threads share.
#pragma once

#include "kernels/core/portable.hpp"

namespace clatter::kernels {

/// Gathers items, and calls put(items, count) for several at once, so that a CPU's threads seldom contend for the
/// list's length. A GPU's warp joins its atomics by itself. The owner must `flush` at the end.
template <class Item, class Put>
class Batched {
 public:
  CLATTER_KERNEL explicit Batched(const Put& put) : put_(put) {}

  /// Takes no branch on `wanted`, which often cannot be guessed.
  CLATTER_KERNEL void add(const Item& item, bool wanted = true) {
    items_[most == 1 ? 0 : count_] = item;
    count_ += static_cast<int>(wanted);
    if (count_ == most) flush();
  }
  CLATTER_KERNEL void flush() {
    if (count_ > 0) put_(&items_[0], most == 1 ? 1 : count_);
    count_ = 0;
  }

 private:
#ifdef __CUDACC__
  static constexpr int most = 1;
#else
  static constexpr int most = 32;
#endif

  Put put_;
  Item items_[most]{};
  int count_ = 0;
};

template <class Item, class Put>
CLATTER_KERNEL Batched<Item, Put> batched(const Put& put) {
  return Batched<Item, Put>(put);
}

}  // namespace clatter::kernels
