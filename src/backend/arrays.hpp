// The owner of the arrays that a kernels::State points to.
#pragma once

#include <unordered_map>

#include "backend/buffer.hpp"

namespace clatter::backend {

/// Each call names an array by its member of the State, which must stay where it is, and keeps that pointing at the
/// memory. So a new array has to be declared only there.
class Arrays {
 public:
  template <class T>
  using Array = kernels::Array<T>;
  template <class T>
  using Values = std::span<const std::type_identity_t<T>>;

  explicit Arrays(Device& device) : device_(device) {}

  /// Makes room for `count` elements, and keeps the first `kept`. On failure the old ones are still there.
  template <class T>
  void reserve(Array<T>& array, std::size_t count, std::size_t kept = 0) {
    array.start = reinterpret_cast<T*>(buffer_of(&array).reserve(count * sizeof(T), kept * sizeof(T)));
  }
  /// With no room to spare, for the largest arrays.
  template <class T>
  void reserve_exactly(Array<T>& array, std::size_t count, std::size_t kept = 0) {
    array.start = reinterpret_cast<T*>(buffer_of(&array).reserve_exactly(count * sizeof(T), kept * sizeof(T)));
  }
  /// Keeps the elements before `first`, and puts the values after them.
  template <class T>
  void assign(Array<T>& array, Values<T> values, std::size_t first = 0) {
    reserve(array, first + values.size(), first);
    write(array, values, first);
  }

  template <class T>
  void write(const Array<T>& array, Values<T> values, std::size_t first = 0) const {
    if (!values.empty()) device_.upload(array.start + first, values.data(), values.size_bytes());
  }
  template <class T>
  void set(const Array<T>& array, std::size_t index, const T& value) const {
    write(array, {&value, 1}, index);
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(const Array<T>& array, std::size_t count) const {
    std::vector<T> values(count);
    if (count > 0) device_.download(values.data(), array.start, count * sizeof(T));
    return values;
  }
  template <class T>
  [[nodiscard]] T at(const Array<T>& array, std::size_t index) const {
    T value{};
    device_.download(&value, array.start + index, sizeof(T));
    return value;
  }

 private:
  Buffer<std::byte>& buffer_of(const void* array) { return buffers_.try_emplace(array, device_).first->second; }

  Device& device_;
  std::unordered_map<const void*, Buffer<std::byte>> buffers_;
};

}  // namespace clatter::backend
