// Many small arrays in a few large allocations.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>

namespace clatter::backend {

/// Deals out the smallest gap that fits, and joins gaps that meet. It never touches the memory, and does not own it.
class Slabs {
 public:
  /// Larger arrays are better allocated by themselves, so that their memory goes back when they do.
  static constexpr std::size_t most_bytes = std::size_t{16} << 20U;

  /// When no gap fits, it calls allocate(bytes) for a slab as large as all those before, within limits.
  template <class Allocate>
  void* take(std::size_t bytes, const Allocate& allocate) {
    bytes = (std::max<std::size_t>(bytes, 1) + alignment - 1) / alignment * alignment;
    if (by_size_.empty() || by_size_.rbegin()->first < bytes) {
      const std::size_t size = std::max(std::clamp(total_, least_slab, most_slab), bytes + alignment);
      // Its last bytes are left out, so that no gap reaches into a slab that happens to come next.
      add_gap(static_cast<std::byte*>(allocate(size)), size - alignment);
      total_ += size;
    }
    const auto [size, start] = *by_size_.lower_bound({bytes, nullptr});
    taken_.emplace(start, bytes);
    remove_gap(start, size);
    if (size > bytes) add_gap(start + bytes, size - bytes);
    return start;
  }

  /// Returns false if the memory did not come from `take`.
  bool give_back(void* memory) {
    const auto taken = taken_.extract(memory);
    if (taken.empty()) return false;
    auto* start = static_cast<std::byte*>(memory);
    std::size_t size = taken.mapped();
    if (const auto after = by_start_.find(start + size); after != by_start_.end()) {
      size += after->second;
      remove_gap(after->first, after->second);
    }
    if (const auto after = by_start_.lower_bound(start); after != by_start_.begin()) {
      if (const auto [before, length] = *std::prev(after); before + length == start) {
        remove_gap(before, length);
        start = before;
        size += length;
      }
    }
    add_gap(start, size);
    return true;
  }

 private:
  static constexpr std::size_t alignment = 256;  // as cudaMalloc's
  static constexpr std::size_t least_slab = std::size_t{8} << 20U, most_slab = std::size_t{256} << 20U;

  void add_gap(std::byte* start, std::size_t size) {
    by_start_.emplace(start, size);
    by_size_.emplace(size, start);
  }
  void remove_gap(std::byte* start, std::size_t size) {
    by_start_.erase(start);
    by_size_.erase({size, start});
  }

  std::map<std::byte*, std::size_t> by_start_;
  std::set<std::pair<std::size_t, std::byte*>> by_size_;
  std::unordered_map<void*, std::size_t> taken_;
  std::size_t total_ = 0;
};

}  // namespace clatter::backend
