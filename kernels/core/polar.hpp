// The rotation in a polar decomposition: the R that maximises tr(R^T A).
// As a quaternion it is the top eigenvector of a symmetric 4 x 4 matrix (Horn 1987), so it is never a reflection.
#pragma once

#include "kernels/core/math.hpp"

namespace clatter::kernels {

/// The polar rotation of A = (1 + [step]x) J, as a Gibbs vector, where J is diagonal with principal moments `inertia`.
///
/// Horn's eigenproblem becomes (2 I + z.g - [step]x J + J [step]x) g = z, with z = I step. Taking g = step / 2 in
/// the one term that is not linear is a Newton step, and leaves a relative error of the order of |step|^4.
template <class T>
CLATTER_KERNEL Vector<T> polar_of_drift(const Vector<T>& inertia, const Vector<T>& step) {
  const Vector<T> z = inertia * step;
  const Vector<T> diagonal = (inertia + inertia) + glm::dot(z, step) * T(0.5F);
  const Vector<T> off(step.x * (inertia.y - inertia.z), step.y * (inertia.z - inertia.x),
                      step.z * (inertia.x - inertia.y));
  return solve_symmetric(diagonal, off, z);
}

/// One Jacobi rotation, which clears k[p][q] and gathers the eigenvectors in the columns of `basis`.
CLATTER_KERNEL void jacobi_rotate(glm::dmat4& k, glm::dmat4& basis, int p, int q) {
  const double half_gap = (k[q][q] - k[p][p]) / 2;
  const double hypotenuse = root(square(half_gap) + square(k[p][q]));
  const double tangent = k[p][q] / (half_gap + select(half_gap < 0, -hypotenuse, hypotenuse));
  const double cosine = 1 / root(1 + square(tangent));
  const double sine = tangent * cosine;
  const auto mix = [&](auto& low, auto& high) {
    const auto old_low = low;
    low = old_low * cosine - high * sine;
    high = old_low * sine + high * cosine;
  };
  mix(k[p], k[q]);
  for (int column = 0; column < 4; ++column) mix(k[column][p], k[column][q]);
  mix(basis[p], basis[q]);
  k[p][q] = k[q][p] = 0;
}

/// The polar rotation of any matrix. Where several fit equally well (a rod, a point), it is one of them,
/// and the identity if that is among them.
CLATTER_KERNEL dquat polar_rotation(const dmat3& matrix) {
  const double scale =
      greater(largest(magnitude(matrix[0])), greater(largest(magnitude(matrix[1])), largest(magnitude(matrix[2]))));
  if (!(scale > 0)) return {1, 0, 0, 0};
  const dmat3 a = matrix / scale;
  const double trace = a[0][0] + a[1][1] + a[2][2];
  const dvec3 z(a[1][2] - a[2][1], a[2][0] - a[0][2], a[0][1] - a[1][0]);
  const dvec3 off(a[1][2] + a[2][1], a[2][0] + a[0][2], a[0][1] + a[1][0]);
  glm::dmat4 k(trace, z.x, z.y, z.z,                    //
               z.x, 2 * a[0][0] - trace, off.z, off.y,  //
               z.y, off.z, 2 * a[1][1] - trace, off.x,  //
               z.z, off.y, off.x, 2 * a[2][2] - trace);
  glm::dmat4 basis(1);

  bool converged = false;
  for (int sweep = 0; sweep < jacobi_sweeps && !converged; ++sweep) {
    converged = true;
    for (int p = 0; p < 3; ++p) {
      for (int q = p + 1; q < 4; ++q) {
        if (magnitude(k[p][q]) < jacobi_negligible) continue;
        jacobi_rotate(k, basis, p, q);
        converged = false;
      }
    }
  }
  int top = 0;
  for (int i = 1; i < 4; ++i) {
    if (k[i][i] > k[top][top]) top = i;
  }
  return normalized(dquat(basis[top][0], basis[top][1], basis[top][2], basis[top][3]));
}

}  // namespace clatter::kernels
