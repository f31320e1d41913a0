// An array in a device's memory that frees itself.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "backend/backend.hpp"

namespace clatter::backend {

template <class T>
class Buffer {
 public:
  explicit Buffer(Device& device) : device_(&device), memory_(nullptr, Release{&device, 0}) {}

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Makes room for `count` elements, and keeps the first `kept`. On failure the old ones are still there.
  T* reserve(std::size_t count, std::size_t kept = 0) {
    return count <= capacity_ ? data() : reserve_exactly(std::max(count, capacity_ + capacity_ / 2), kept);
  }
  T* reserve_exactly(std::size_t count, std::size_t kept = 0) {
    if (count <= capacity_) return data();
    Memory grown(static_cast<T*>(device_->allocate(count * sizeof(T))), Release{device_, count * sizeof(T)});
    device_->held += count * sizeof(T);
    if (kept > 0) device_->copy(grown.get(), data(), kept * sizeof(T));
    memory_ = std::move(grown);
    capacity_ = count;
    return data();
  }

  void write(std::span<const T> values, std::size_t first = 0) {
    if (!values.empty()) device_->upload(data() + first, values.data(), values.size_bytes());
  }
  void write(const T& value, std::size_t index = 0) { write(std::span(&value, 1), index); }

  T* assign(std::span<const T> values) {
    reserve(values.size());
    write(values);
    return data();
  }

  [[nodiscard]] std::vector<T> read(std::size_t count) const {
    std::vector<T> values(count);
    if (count > 0) device_->download(values.data(), data(), count * sizeof(T));
    return values;
  }
  [[nodiscard]] T at(std::size_t index) const {
    T value{};
    device_->download(&value, data() + index, sizeof(T));
    return value;
  }

 private:
  struct Release {
    Device* device;
    std::size_t bytes;
    void operator()(T* memory) const noexcept {
      device->release(memory);
      device->held -= bytes;
    }
  };
  using Memory = std::unique_ptr<T, Release>;

  Device* device_;
  Memory memory_;
  std::size_t capacity_ = 0;
};

template <class T>
std::array<Buffer<T>, 2> two_buffers(Device& device) {
  return {Buffer<T>(device), Buffer<T>(device)};
}

}  // namespace clatter::backend
