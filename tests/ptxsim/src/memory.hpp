// Device memory. Its addresses are ones that the host's processor refuses, and none is ever used twice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "checks.hpp"

namespace ptxsim {

using Address = std::uint64_t;

/// The high bits of a generic address number its window: one for each state space, then one for each allocation.
inline constexpr int window_bits = 36;
constexpr Address window(Address number) { return (Address{1} << 56) + (number << window_bits); }
constexpr Address window_number(Address address) { return (address - window(0)) >> window_bits; }
inline constexpr Address shared_window = window(0), local_window = window(1), parameter_window = window(2);
inline constexpr Address first_allocation = 3;

/// Where each window's contents begin. It is aligned as cudaMalloc promises, and no better.
inline constexpr Address margin = 1280;

/// A word that is not a number as a float or as a double, and far out of bounds as an index.
void poison(std::byte* data, std::size_t bytes);

/// For a module's variables, of which the devices share one copy.
inline constexpr int any_device = -1;

struct Region {
  Region(Address start, std::size_t size);

  Address start;
  std::size_t size;
  std::unique_ptr<std::byte[]> data;  // null once it is freed
  History history;
  int device = any_device;

  [[nodiscard]] bool holds(Address address, std::size_t bytes) const {
    return data && bytes <= size && address - start <= size - bytes;
  }
  /// No device has peer access to another.
  [[nodiscard]] bool is_open_to(int user) const { return device == user || device == any_device; }
  [[nodiscard]] std::byte* at(Address address) const { return data.get() + (address - start); }
};

class Heap {
 public:
  /// On the current device. Null when that is full.
  Region* allocate(std::size_t bytes);
  /// False unless a live allocation begins there.
  bool release(Address address);
  Region* find(Address address) {
    const Address index = window_number(address) - first_allocation;
    return index < regions_.size() ? &regions_[index] : nullptr;
  }
  /// Says what is wrong with an access to this address.
  std::string describe(Address address);

 private:
  std::deque<Region> regions_;
  std::map<int, std::size_t> used_;  // by device
};

Heap& heap();

}  // namespace ptxsim
