// The passes that take two tiles at once with AVX-512. Their time goes into waiting for one result after another, so
// twice the lanes cost little more. As in cpu_lanes.cpp, everything is inlined.
#include "backend/cpu_lanes.hpp"
#include "backend/wide.hpp"
#include "kernels/stages/all.hpp"

namespace clatter::kernels {

template <std::size_t tile_bytes>
  requires(tile_bytes > 0)
struct Lanes<Wide<xsimd::avx512f, tile_bytes>> {
  using T = Wide<xsimd::avx512f, tile_bytes>;
  static constexpr int width = 2 * tile_width;

  CLATTER_KERNEL static T load(const float* source) {
    return wide(
        _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_load_ps(source)), _mm256_load_ps(source + to_next), 1));
  }
  CLATTER_KERNEL static void store(float* target, const T& value) {
    _mm256_store_ps(target, _mm512_castps512_ps256(value.value));
    _mm256_store_ps(target + to_next, _mm512_extractf32x8_ps(value.value, 1));
  }
  template <class Record, class Member>
  CLATTER_KERNEL static Quad<T> gather(const Record* records, Member Record::* part, const int* index) {
    return load_rows([&](int k) -> const Row& { return row_at(records[lane(index, k)].*part); });
  }
  template <class Record, class Member>
  CLATTER_KERNEL static void scatter(Record* records, Member Record::* part, const int* index, const Quad<T>& value) {
    store_rows([&](int k) -> Row& { return row_at(records[lane(index, k)].*part); }, value);
  }
  template <class Record>
  CLATTER_KERNEL static void scatter(Record* records, const int* index, const Quad<T>& one, const Quad<T>& other) {
    store_rows([&](int k) -> Row& { return records[lane(index, k)].force; }, one);
    store_rows([&](int k) -> Row& { return records[lane(index, k)].torque; }, other);
  }
  template <class Record>
  CLATTER_KERNEL static std::array<Quad<T>, 2> sum(const Record* records, Row Record::* one, Row Record::* other,
                                                   const int* first, const int* last) {
    static_assert(sizeof(Record) == sizeof(__m256));
    alignas(Column) Record totals[width];
    for (int k = 0; k < width; ++k) {
      __m256 total = _mm256_setzero_ps();
      for (int i = lane(first, k); i < lane(last, k); ++i)
        total = _mm256_add_ps(total, _mm256_load_ps(reinterpret_cast<const float*>(&records[i])));
      _mm256_store_ps(reinterpret_cast<float*>(&totals[k]), total);
    }
    return {load_rows([&](int k) -> const Row& { return totals[k].*one; }),
            load_rows([&](int k) -> const Row& { return totals[k].*other; })};
  }
  template <class Visit>
  CLATTER_KERNEL static void for_each_set(typename T::Mask mask, Visit visit) {
    for (unsigned set = static_cast<__mmask16>(mask.bits); set != 0; set &= set - 1) visit(std::countr_zero(set));
  }

 private:
  static constexpr int to_next = tile_bytes / sizeof(float);  // from a column to the same one of the next tile

  CLATTER_KERNEL static int lane(const int* column, int k) { return column[k / tile_width * to_next + k % tile_width]; }
  CLATTER_KERNEL static T wide(__m512 value) { return T(typename T::Batch(value)); }

  /// Transposes the four 4 x 4 quarters. Rows k, k + 4, k + 8 and k + 12 share a register.
  CLATTER_KERNEL static Quad<T> transposed(__m512 a, __m512 b, __m512 c, __m512 d) {
    const __m512 low_ab = _mm512_unpacklo_ps(a, b);
    const __m512 low_cd = _mm512_unpacklo_ps(c, d);
    const __m512 high_ab = _mm512_unpackhi_ps(a, b);
    const __m512 high_cd = _mm512_unpackhi_ps(c, d);
    return {wide(_mm512_shuffle_ps(low_ab, low_cd, 0x44)), wide(_mm512_shuffle_ps(low_ab, low_cd, 0xee)),
            wide(_mm512_shuffle_ps(high_ab, high_cd, 0x44)), wide(_mm512_shuffle_ps(high_ab, high_cd, 0xee))};
  }
  template <class RowAt>
  CLATTER_KERNEL static Quad<T> load_rows(RowAt row) {
    const auto four = [&](int k) {
      __m512 rows = _mm512_broadcast_f32x4(_mm_load_ps(&row(k).x));
      rows = _mm512_mask_broadcast_f32x4(rows, 0x00f0, _mm_load_ps(&row(k + 4).x));
      rows = _mm512_mask_broadcast_f32x4(rows, 0x0f00, _mm_load_ps(&row(k + 8).x));
      return _mm512_mask_broadcast_f32x4(rows, 0xf000, _mm_load_ps(&row(k + 12).x));
    };
    return transposed(four(0), four(1), four(2), four(3));
  }
  template <class RowAt>
  CLATTER_KERNEL static void store_rows(RowAt row, const Quad<T>& columns) {
    const Quad<T> rows = transposed(columns.x.value, columns.y.value, columns.z.value, columns.w.value);
    const auto four = [&](int k, const T& all) {
      _mm_store_ps(&row(k).x, _mm512_castps512_ps128(all.value));
      _mm_store_ps(&row(k + 4).x, _mm512_extractf32x4_ps(all.value, 1));
      _mm_store_ps(&row(k + 8).x, _mm512_extractf32x4_ps(all.value, 2));
      _mm_store_ps(&row(k + 12).x, _mm512_extractf32x4_ps(all.value, 3));
    };
    four(0, rows.x);
    four(1, rows.y);
    four(2, rows.z);
    four(3, rows.w);
  }
};

}  // namespace clatter::kernels

namespace clatter::backend {
namespace {

template <class Pass>
struct Entry {
  /// Returns the first tile that it has left.
  __attribute__((flatten)) static int run(const kernels::State& state, const kernels::SubstepParams& shared_params,
                                          int begin, [[maybe_unused]] int end) {
    if constexpr (requires { typename Pass::Tile; }) {
      using Lane = kernels::Wide<xsimd::avx512f, sizeof(typename Pass::Tile)>;
      const kernels::SubstepParams params = shared_params;  // a copy cannot alias the tiles
      for (; begin + 1 < end; begin += 2) Pass::template run<Lane>(state, params, begin * kernels::tile_width);
    }
    return begin;
  }
  static constexpr auto value = &run;
};

}  // namespace

__attribute__((flatten)) void run_lanes_avx512(int pass, const kernels::State& state,
                                               const kernels::SubstepParams& params, int begin, int end) {
  static constexpr auto table = kernels::LanePasses::table<Entry>();
  begin = table[pass](state, params, begin, end);
  if (begin < end) run_lanes_avx2(pass, state, params, begin, end);
}

}  // namespace clatter::backend
