#include "memory.hpp"

#include <cstring>

#include "fault.hpp"
#include "settings.hpp"

namespace ptxsim {

void poison(std::byte* data, std::size_t bytes) {
  constexpr std::uint32_t word = 0x7ffda5a5;
  for (std::size_t i = 0; i < bytes / 4; ++i) std::memcpy(data + 4 * i, &word, 4);
  std::memcpy(data + bytes / 4 * 4, &word, bytes % 4);
}

Region::Region(Address start, std::size_t size)
    : start(start), size(size), data(std::make_unique_for_overwrite<std::byte[]>(size)), history(size) {
  poison(data.get(), size);
}

Region* Heap::allocate(std::size_t bytes) {
  if (bytes > current_profile().memory - used_[current_device()] || bytes + margin >= Address{1} << window_bits)
    return nullptr;
  try {
    regions_.emplace_back(window(first_allocation + regions_.size()) + margin, bytes);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  used_[current_device()] += bytes;
  regions_.back().device = current_device();
  return &regions_.back();
}

bool Heap::release(Address address) {
  Region* region = find(address);
  if (region == nullptr || region->start != address || !region->data) return false;
  used_[region->device] -= region->size;
  region->data.reset();
  region->history = History(0);
  return true;
}

std::string Heap::describe(Address address) {
  const Region* region = find(address);
  if (region == nullptr) return text("at 0x", std::hex, address, ", which is not device memory");
  return text("at byte ", static_cast<std::int64_t>(address - region->start), " of ", region->data ? "an" : "a freed",
              " allocation of ", region->size, region->is_open_to(current_device()) ? "" : " on another device");
}

Heap& heap() {
  static auto* const only = new Heap;  // it outlives the program's own static objects, which may free memory
  return *only;
}

}  // namespace ptxsim
