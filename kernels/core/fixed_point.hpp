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

/// A sum of vectors of any size from 1e-21 to 1e18, so that it needs no scale: that of dust, or of a ship.
struct WideSum {
  static constexpr int limb_count = 3;
  static constexpr double top_unit = 1024;                           // exact: powers of two
  static constexpr auto radix = static_cast<double>(Key{1} << 40U);  // which leaves room for millions of terms
  Key limbs[3][limb_count];

  CLATTER_KERNEL void add(const vec3& term) {
    constexpr auto most = static_cast<double>(Key{1} << 50U);
    for (int k = 0; k < 3; ++k) {
      double rest = clamped(term[k] / top_unit, -most, most);
      for (Key& limb : limbs[k]) {
        const auto whole = static_cast<long long>(rest);
        if (whole != 0) atomic_add(limb, static_cast<Key>(whole));
        rest = (rest - static_cast<double>(whole)) * radix;
      }
    }
  }

  CLATTER_KERNEL vec3 value() const {
    dvec3 sum(0);
    for (int i = limb_count; i-- > 0;) {
      sum = sum / radix + dvec3(static_cast<long long>(limbs[0][i]), static_cast<long long>(limbs[1][i]),
                                static_cast<long long>(limbs[2][i]));
    }
    return sum * top_unit;
  }
};

}  // namespace clatter::kernels
