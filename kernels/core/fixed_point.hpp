// Sums that many threads add to. Integer addition gives the same bits in any order, and floating-point addition does
// not.
#pragma once

#include "kernels/core/math.hpp"

namespace clatter::kernels {

/// A sum of vectors, in units of 2^-`fraction_bits`. Each term's components are clamped to +-`most`.
template <unsigned fraction_bits, int most>
struct FixedSum {
  static constexpr auto scale = static_cast<double>(Key{1} << fraction_bits);
  Key parts[3];

  CLATTER_KERNEL void add(const vec3& term) {
    for (int k = 0; k < 3; ++k)
      atomic_add(parts[k], static_cast<Key>(static_cast<long long>(clamped<double>(term[k], -most, most) * scale)));
  }
  CLATTER_KERNEL vec3 value() const {
    return dvec3(static_cast<long long>(parts[0]), static_cast<long long>(parts[1]), static_cast<long long>(parts[2])) /
           scale;
  }
};

}  // namespace clatter::kernels
