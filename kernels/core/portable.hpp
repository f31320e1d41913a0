// What differs between nvcc and a host compiler: function attributes and atomics.
#pragma once

#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define CLATTER_KERNEL __device__ __forceinline__
#define CLATTER_CALLED __device__ __noinline__ inline
#define CLATTER_LAMBDA
#else
// Inlining is what keeps AVX2 code out of functions that the baseline path shares.
#define CLATTER_KERNEL __attribute__((always_inline)) inline
#define CLATTER_LAMBDA __attribute__((always_inline))
// For large functions with several callers. The lane passes must not use one.
#define CLATTER_CALLED __attribute__((noinline)) inline
#endif

namespace clatter::kernels {

using Key = unsigned long long;  // the 64-bit type that CUDA's atomics take

/// Keeps a seldom taken branch out of the way of the usual one.
CLATTER_KERNEL bool rarely(bool condition) { return __builtin_expect(static_cast<long>(condition), 0) != 0; }

/// Asks a CPU's cache for a record that will soon be needed. A GPU has other warps to run while one waits.
template <class T>
CLATTER_KERNEL void prefetch([[maybe_unused]] const T* record) {
#ifndef __CUDACC__
  constexpr unsigned line = 64;
  const char* const bytes = reinterpret_cast<const char*>(record);
  for (unsigned offset = 0; offset < sizeof(T); offset += line) __builtin_prefetch(bytes + offset);
  if constexpr (sizeof(T) > alignof(T)) __builtin_prefetch(bytes + sizeof(T) - 1);
#endif
}

// Atomics do arithmetic on integers alone, and no result depends on the order in which they land.
#ifdef __CUDACC__
template <class T>
CLATTER_KERNEL T atomic_load(const T& target) {
  return *static_cast<const volatile T*>(&target);
}
template <class T>
CLATTER_KERNEL T atomic_exchange(T& target, T value) {
  return atomicExch(&target, value);
}
template <class T>
CLATTER_KERNEL T atomic_add(T& target, T value) {
  return atomicAdd(&target, value);
}
template <class T>
CLATTER_KERNEL void atomic_or(T& target, T value) {
  atomicOr(&target, value);
}
template <class T>
CLATTER_KERNEL void atomic_max(T& target, T value) {
  atomicMax(&target, value);
}
template <class T>
CLATTER_KERNEL void atomic_min(T& target, T value) {
  atomicMin(&target, value);
}
template <class T>
CLATTER_KERNEL bool atomic_replace(T& target, T expected, T value) {
  return atomicCAS(&target, expected, value) == expected;
}
#else
template <class T>
CLATTER_KERNEL T atomic_load(const T& target) {
  return std::atomic_ref(const_cast<T&>(target)).load(std::memory_order_relaxed);
}
template <class T>
CLATTER_KERNEL T atomic_exchange(T& target, T value) {
  return std::atomic_ref(target).exchange(value, std::memory_order_relaxed);
}
template <class T>
CLATTER_KERNEL T atomic_add(T& target, T value) {
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
}
template <class T>
CLATTER_KERNEL void atomic_or(T& target, T value) {
  if ((atomic_load(target) & value) != value) std::atomic_ref(target).fetch_or(value, std::memory_order_relaxed);
}
template <class T>
CLATTER_KERNEL bool atomic_replace(T& target, T expected, T value) {
  return std::atomic_ref(target).compare_exchange_strong(expected, value, std::memory_order_relaxed);
}
template <class T>
CLATTER_KERNEL void atomic_max(T& target, T value) {
  for (T seen = atomic_load(target); seen < value && !atomic_replace(target, seen, value);) seen = atomic_load(target);
}
template <class T>
CLATTER_KERNEL void atomic_min(T& target, T value) {
  for (T seen = atomic_load(target); value < seen && !atomic_replace(target, seen, value);) seen = atomic_load(target);
}
#endif

template <class T>
CLATTER_KERNEL void atomic_store(T& target, T value) {
  if (atomic_load(target) != value) atomic_exchange(target, value);
}

/// Takes `count` places of a pool. Once it is full, `used` says how many are wanted, and `refused` where the places
/// that were given out end.
CLATTER_KERNEL bool take_places(int& used, int& refused, int capacity, int count, int& first) {
  const int place = atomic_add(used, count);
  if (place + count > capacity) {
    atomic_min(refused, place);
    return false;
  }
  first = place;
  return true;
}

// Numbers that are not negative order as their bits do, which lets integer atomics find their maximum.
CLATTER_KERNEL unsigned bits_of(float value) { return std::bit_cast<unsigned>(value); }
CLATTER_KERNEL Key bits_of(double value) { return std::bit_cast<Key>(value); }
CLATTER_KERNEL float number_of(unsigned bits) { return std::bit_cast<float>(bits); }
CLATTER_KERNEL double number_of(Key bits) { return std::bit_cast<double>(bits); }

/// A key that orders as the number does, whatever its sign. It is never zero.
CLATTER_KERNEL Key rank_of(double value) {
  constexpr Key sign = Key{1} << 63U;
  return bits_of(value) >= sign ? ~bits_of(value) : bits_of(value) | sign;
}
CLATTER_KERNEL double ranked_as(Key rank) {
  constexpr Key sign = Key{1} << 63U;
  return number_of(rank >= sign ? rank - sign : ~rank);
}

CLATTER_KERNEL Key make_key(unsigned high, unsigned low) { return (Key{high} << 32U) | low; }
CLATTER_KERNEL int high_of(Key key) { return static_cast<int>(key >> 32U); }
CLATTER_KERNEL int low_of(Key key) { return static_cast<int>(key & 0xffffffffU); }

/// The first index in [0, count) at which `before` is false.
template <class Before>
CLATTER_KERNEL int partition_point(int count, Before before) {
  int low = 0;
  while (low < count) {
    const int middle = low + (count - low) / 2;
    if (before(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// In place of the index of a body, or of anything else, when there is none.
inline constexpr int no_index = 0x7fffffff;

}  // namespace clatter::kernels
