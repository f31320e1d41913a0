// A batch of floats that the kernels and GLM can use as if it were one, for the instruction set of the including file.
#pragma once

#include <limits>
#include <xsimd/xsimd.hpp>

#include "kernels/core/lanes.hpp"

namespace clatter::kernels {

template <class Arch>
struct WideMask {
  xsimd::batch_bool<float, Arch> bits;

  friend CLATTER_KERNEL WideMask operator&&(WideMask a, WideMask b) { return {a.bits & b.bits}; }
  friend CLATTER_KERNEL WideMask operator||(WideMask a, WideMask b) { return {a.bits | b.bits}; }
  friend CLATTER_KERNEL bool any(WideMask mask) { return xsimd::any(mask.bits); }
};

/// With a `tile_bytes`, the batch spans two neighbouring tiles of that size.
template <class Arch, std::size_t tile_bytes = 0>
struct Wide {
  using Batch = xsimd::batch<float, Arch>;
  using Mask = WideMask<Arch>;
  Batch value;

  Wide() = default;
  // Were copies trivial, g++ would move a struct of batches through memory in halves, and stall on reading them whole.
  // NOLINTBEGIN(modernize-use-equals-default, bugprone-unhandled-self-assignment)
  CLATTER_KERNEL Wide(const Wide& other) : value(other.value) {}
  CLATTER_KERNEL Wide& operator=(const Wide& other) {
    value = other.value;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default, bugprone-unhandled-self-assignment)
  CLATTER_KERNEL explicit Wide(Batch batch) : value(batch) {}
  CLATTER_KERNEL explicit Wide(float scalar) : value(scalar) {}
  CLATTER_KERNEL explicit Wide(int scalar) : value(static_cast<float>(scalar)) {}

  friend CLATTER_KERNEL Wide operator+(Wide a, Wide b) { return Wide(a.value + b.value); }
  friend CLATTER_KERNEL Wide operator-(Wide a, Wide b) { return Wide(a.value - b.value); }
  friend CLATTER_KERNEL Wide operator*(Wide a, Wide b) { return Wide(a.value * b.value); }
  friend CLATTER_KERNEL Wide operator-(Wide a) { return Wide(a.value ^ Batch(-0.0F)); }
  CLATTER_KERNEL Wide& operator+=(Wide other) { return *this = *this + other; }
  CLATTER_KERNEL Wide& operator-=(Wide other) { return *this = *this - other; }
  CLATTER_KERNEL Wide& operator*=(Wide other) { return *this = *this * other; }
  friend CLATTER_KERNEL Mask operator<(Wide a, Wide b) { return {a.value < b.value}; }
  friend CLATTER_KERNEL Mask operator==(Wide a, Wide b) { return {a.value == b.value}; }
  friend CLATTER_KERNEL Wide select(Mask mask, Wide yes, Wide no) {
    return Wide(xsimd::select(mask.bits, yes.value, no.value));
  }

  // On ARM, xsimd 8 refines estimates for these two, which rounds otherwise than IEEE 754 asks.
#if defined(__aarch64__)
  friend CLATTER_KERNEL Wide operator/(Wide a, Wide b) { return Wide(Batch(vdivq_f32(a.value, b.value))); }
  friend CLATTER_KERNEL Wide root(Wide a) { return Wide(Batch(vsqrtq_f32(a.value))); }
#else
  friend CLATTER_KERNEL Wide operator/(Wide a, Wide b) { return Wide(a.value / b.value); }
  friend CLATTER_KERNEL Wide root(Wide a) { return Wide(xsimd::sqrt(a.value)); }
#endif

  // x86 defines its minimum and maximum as exactly the comparisons that the scalar versions make.
#if defined(__AVX512F__)
  friend CLATTER_KERNEL Wide lesser(Wide a, Wide b) { return Wide(Batch(_mm512_min_ps(a.value, b.value))); }
  friend CLATTER_KERNEL Wide greater(Wide a, Wide b) { return Wide(Batch(_mm512_max_ps(a.value, b.value))); }
#elif defined(__AVX2__)
  friend CLATTER_KERNEL Wide lesser(Wide a, Wide b) { return Wide(Batch(_mm256_min_ps(a.value, b.value))); }
  friend CLATTER_KERNEL Wide greater(Wide a, Wide b) { return Wide(Batch(_mm256_max_ps(a.value, b.value))); }
#elif defined(__SSE2__)
  friend CLATTER_KERNEL Wide lesser(Wide a, Wide b) { return Wide(Batch(_mm_min_ps(a.value, b.value))); }
  friend CLATTER_KERNEL Wide greater(Wide a, Wide b) { return Wide(Batch(_mm_max_ps(a.value, b.value))); }
#endif
};

/// Turns rows into columns and back. xsimd has no transposition, so x86 gets its own.
template <class Arch>
struct Transposer {
  using T = Wide<Arch>;
  using Batch = typename T::Batch;
  static constexpr int width = Batch::size;

#if defined(__AVX2__)
  /// Transposes the two 4 x 4 halves. Rows k and k + 4 share a register.
  CLATTER_KERNEL static Quad<T> transposed(__m256 a, __m256 b, __m256 c, __m256 d) {
    const __m256 low_ab = _mm256_unpacklo_ps(a, b);
    const __m256 low_cd = _mm256_unpacklo_ps(c, d);
    const __m256 high_ab = _mm256_unpackhi_ps(a, b);
    const __m256 high_cd = _mm256_unpackhi_ps(c, d);
    return {T(Batch(_mm256_shuffle_ps(low_ab, low_cd, 0x44))), T(Batch(_mm256_shuffle_ps(low_ab, low_cd, 0xee))),
            T(Batch(_mm256_shuffle_ps(high_ab, high_cd, 0x44))), T(Batch(_mm256_shuffle_ps(high_ab, high_cd, 0xee)))};
  }
  template <class RowAt>
  CLATTER_KERNEL static Quad<T> load(RowAt row) {
    const auto two = [&](int k) { return _mm256_loadu2_m128(&row(k + 4).x, &row(k).x); };
    return transposed(two(0), two(1), two(2), two(3));
  }
  template <class RowAt>
  CLATTER_KERNEL static void store(RowAt row, const Quad<T>& columns) {
    const Quad<T> rows = transposed(columns.x.value, columns.y.value, columns.z.value, columns.w.value);
    const auto two = [&](int k, const T& both) { _mm256_storeu2_m128(&row(k + 4).x, &row(k).x, both.value); };
    two(0, rows.x);
    two(1, rows.y);
    two(2, rows.z);
    two(3, rows.w);
  }
#else
  template <class RowAt>
  CLATTER_KERNEL static Quad<T> load(RowAt row) {
    const auto column = [&](float Row::* part) {
      return T(Batch{row(0).*part, row(1).*part, row(2).*part, row(3).*part});
    };
    return {column(&Row::x), column(&Row::y), column(&Row::z), column(&Row::w)};
  }
  template <class RowAt>
  CLATTER_KERNEL static void store(RowAt row, const Quad<T>& columns) {
    alignas(Batch) float values[4][width];
    for (int part = 0; part < 4; ++part) columns[part].value.store_aligned(values[part]);
    for (int k = 0; k < width; ++k) row(k) = {values[0][k], values[1][k], values[2][k], values[3][k]};
  }
#endif
};

template <class Arch>
struct Lanes<Wide<Arch>> {
  using T = Wide<Arch>;
  static constexpr int width = T::Batch::size;
  static_assert(tile_width % width == 0);

  CLATTER_KERNEL static T load(const float* source) { return T(T::Batch::load_aligned(source)); }
  CLATTER_KERNEL static void store(float* target, const T& value) { value.value.store_aligned(target); }
  template <class Record, class Member>
  CLATTER_KERNEL static Quad<T> gather(const Record* records, Member Record::* part, const int* index) {
    return Transposer<Arch>::load([&](int k) -> const Row& { return row_at(records[index[k]].*part); });
  }
  template <class Record, class Member>
  CLATTER_KERNEL static void scatter(Record* records, Member Record::* part, const int* index, const Quad<T>& value) {
    Transposer<Arch>::store([&](int k) -> Row& { return row_at(records[index[k]].*part); }, value);
  }
  template <class Record>
  CLATTER_KERNEL static void scatter(Record* records, const int* index, const Quad<T>& one, const Quad<T>& other) {
    Row* rows[width];  // worked out before any store, which the compiler must fear changes them
    for (int k = 0; k < width; ++k) rows[k] = reinterpret_cast<Row*>(&records[index[k]]);
    Transposer<Arch>::store([&](int k) -> Row& { return rows[k][0]; }, one);
    Transposer<Arch>::store([&](int k) -> Row& { return rows[k][1]; }, other);
  }
#if defined(__AVX2__)
  CLATTER_KERNEL static Quad<T> apart(const BallRow* own, const BallRow* balls, const int* index) {
    const auto one = [&](int k) {
      const __m256d origin = _mm256_xor_pd(_mm256_load_pd(&own[k].x), _mm256_setr_pd(0, 0, 0, -0.0));
      return _mm256_cvtpd_ps(_mm256_sub_pd(origin, _mm256_load_pd(&balls[index[k]].x)));
    };
    const auto two = [&](int k) { return _mm256_set_m128(one(k + 4), one(k)); };
    const Quad<T> columns = Transposer<Arch>::transposed(two(0), two(1), two(2), two(3));
    return {columns.x, columns.y, columns.z, -columns.w};
  }
  CLATTER_KERNEL static void move(BallRow* own, const Vector<T>& shift) {
    const Quad<T> rows = Transposer<Arch>::transposed(shift.x.value, shift.y.value, shift.z.value, _mm256_setzero_ps());
    const auto one = [&](int k, __m128 row) {
      _mm256_store_pd(&own[k].x, _mm256_add_pd(_mm256_load_pd(&own[k].x), _mm256_cvtps_pd(row)));
    };
    for (int k = 0; k < 4; ++k) {
      one(k, _mm256_castps256_ps128(rows[k].value));
      one(k + 4, _mm256_extractf128_ps(rows[k].value, 1));
    }
  }
#else
  CLATTER_KERNEL static Quad<T> apart(const BallRow* own, const BallRow* balls, const int* index) {
    vec4 each[width];
    for (int k = 0; k < width; ++k) each[k] = Lanes<float>::apart(own + k, balls, index + k);
    return Transposer<Arch>::load([&](int k) { return Row{each[k].x, each[k].y, each[k].z, each[k].w}; });
  }
  CLATTER_KERNEL static void move(BallRow* own, const Vector<T>& shift) {
    Row each[width];
    Transposer<Arch>::store([&](int k) -> Row& { return each[k]; }, quad_of(shift, shift.z));
    for (int k = 0; k < width; ++k) Lanes<float>::move(own + k, vector_of(each[k]));
  }
#endif
  template <class Record>
  CLATTER_KERNEL static std::array<Quad<T>, 2> sum(const Record* records, Row Record::* one, Row Record::* other,
                                                   const int* first, const int* last) {
    constexpr int floats = sizeof(Record) / sizeof(float);
    static_assert(floats % width == 0);
    alignas(Column) Record totals[width];
    for (int k = 0; k < width; ++k) {
      for (int part = 0; part < floats; part += width) {
        T total(0.0F);
        for (int i = first[k]; i < last[k]; ++i) total += load(reinterpret_cast<const float*>(&records[i]) + part);
        store(reinterpret_cast<float*>(&totals[k]) + part, total);
      }
    }
    return {Transposer<Arch>::load([&](int k) -> const Row& { return totals[k].*one; }),
            Transposer<Arch>::load([&](int k) -> const Row& { return totals[k].*other; })};
  }
  template <class Visit>
  CLATTER_KERNEL static void for_each_set(WideMask<Arch> mask, Visit visit) {
#if defined(__AVX2__)
    for (auto set = static_cast<unsigned>(_mm256_movemask_ps(mask.bits)); set != 0; set &= set - 1)
      visit(std::countr_zero(set));
#else
    if (!any(mask)) return;
    alignas(typename T::Batch) float set[width];
    store(set, select(mask, T(1.0F), T(0.0F)));
    for (int k = 0; k < width; ++k) {
      if (set[k] != 0) visit(k);
    }
#endif
  }
  template <class Combine>
  CLATTER_KERNEL static T fold(T value, const Combine& combine) {
#if defined(__AVX2__)
    using Batch = typename T::Batch;
    value = combine(value, T(Batch(_mm256_permute2f128_ps(value.value, value.value, 1))));
    value = combine(value, T(Batch(_mm256_permute_ps(value.value, 0x4e))));
    return combine(value, T(Batch(_mm256_permute_ps(value.value, 0xb1))));
#else
    for (int half = width / 2; half > 0; half /= 2) {
      alignas(typename T::Batch) float lanes[2 * width];
      store(&lanes[0], value);
      store(&lanes[width], value);
      value = combine(value, T(T::Batch::load_unaligned(&lanes[half])));
    }
    return value;
#endif
  }
  CLATTER_KERNEL static float first(const T& value) { return value.value.get(0); }
  CLATTER_KERNEL static float at(const T& value, int lane) { return value.value.get(lane); }
  template <class Value>
  CLATTER_KERNEL static T of(const Value& value) {
    return [&]<int... lane>(std::integer_sequence<int, lane...>) CLATTER_LAMBDA {
      return T(typename T::Batch{value(lane)...});
    }(std::make_integer_sequence<int, width>());
  }
  CLATTER_KERNEL static T whole(const T& value) { return T(xsimd::to_float(xsimd::to_int(value.value))); }
  CLATTER_KERNEL static void store_whole(int* target, const T& value) {
    xsimd::to_int(value.value).store_unaligned(target);
  }
};

}  // namespace clatter::kernels

/// GLM asks this before it takes a dot or a cross product.
template <class Arch, std::size_t tile_bytes>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): the standard allows this one
struct std::numeric_limits<clatter::kernels::Wide<Arch, tile_bytes>> : std::numeric_limits<float> {};
