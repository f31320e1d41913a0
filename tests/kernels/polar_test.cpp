// The polar decomposition against a singular value decomposition.
#include "kernels/core/polar.hpp"

#include <Eigen/LU>
#include <Eigen/SVD>

#include "tests/support.hpp"

namespace clatter::test {
namespace {

using glm::dmat3;

/// Kabsch's rotation: U V^T, with the weakest direction turned over if that would be a reflection.
dmat3 rotation_by_svd(const dmat3& a) {
  const Eigen::JacobiSVD<Eigen::Matrix3d, Eigen::NoQRPreconditioner> svd(Eigen::Matrix3d::Map(&a[0][0]),
                                                                         Eigen::ComputeFullU | Eigen::ComputeFullV);
  Eigen::Matrix3d u = svd.matrixU();
  if (u.determinant() * svd.matrixV().determinant() < 0) u.col(2) *= -1;
  dmat3 result;
  Eigen::Map<Eigen::Matrix3d>{&result[0][0]} = u * svd.matrixV().transpose();
  return result;
}

double inner(const dmat3& a, const dmat3& b) {
  return glm::dot(a[0], b[0]) + glm::dot(a[1], b[1]) + glm::dot(a[2], b[2]);
}
double distance(const dmat3& a, const dmat3& b) { return std::sqrt(inner(a - b, a - b)); }
dmat3 diagonal(const Vec3& d) { return {d.x, 0, 0, 0, d.y, 0, 0, 0, d.z}; }

/// Where the best rotation is not `unique`, only how well it fits can be compared.
void expect_polar(const Vec3& stretch, bool unique, bool half_turn = false) {
  Random random(11);
  for (int trial = 0; trial < 200; ++trial) {
    const dmat3 frame = trial == 0 ? dmat3(1) : glm::mat3_cast(random.rotation());
    const Quat turn =
        half_turn ? Quat(0, trial < 3 ? frame[trial] : glm::normalize(random.vector(1))) : random.rotation();
    const double scale = std::pow(10, random.between(-20, 20));
    const dmat3 a =
        glm::mat3_cast(turn) * frame * diagonal(stretch * (1.0 + random.vector(0.1))) * glm::transpose(frame) * scale;
    const Quat found = kernels::polar_rotation(a);
    const dmat3 expected = rotation_by_svd(a);
    ASSERT_NEAR(glm::length(found), 1, 1e-14);
    ASSERT_NEAR(inner(glm::mat3_cast(found), a) / scale, inner(expected, a) / scale, 1e-12);
    if (unique) {
      ASSERT_LT(distance(glm::mat3_cast(found), expected), 1e-9);
    }
  }
}

TEST(Polar, Solid) { expect_polar({3, 2, 1}, true); }
TEST(Polar, Even) { expect_polar({1, 1, 1}, true); }
TEST(Polar, Slender) { expect_polar({1, 1e-5, 1e-5}, true); }
TEST(Polar, Flat) { expect_polar({2, 1, 0}, true); }
TEST(Polar, Collinear) { expect_polar({1, 0, 0}, false); }
TEST(Polar, Mirrored) { expect_polar({3, 2, -1}, true); }
TEST(Polar, InsideOut) { expect_polar({-1, -1, -1}, false); }
TEST(Polar, HalfTurned) { expect_polar({3, 2, 1}, true, true); }
TEST(Polar, HalfTurnedAndFlat) { expect_polar({2, 1, 0}, true, true); }

TEST(Polar, APointOrARodAtRestIsNotTurned) {
  EXPECT_EQ(kernels::polar_rotation(dmat3(0)), Quat(1, 0, 0, 0));
  EXPECT_EQ(kernels::polar_rotation(diagonal({1, 0, 0})), Quat(1, 0, 0, 0));
}

TEST(Polar, TheClosedFormIsThePolarFactorOfTheDrift) {
  Random random(12);
  for (int trial = 0; trial < 500; ++trial) {
    const Vec3 moments{std::pow(10, random.between(-2, 0)), std::pow(10, random.between(-2, 0)),
                       trial % 5 == 0 ? 0 : random.between(0, 1)};
    const Vec3 step = random.vector(0.02);
    dmat3 a = diagonal(moments);
    for (int k = 0; k < 3; ++k) a[k] += glm::cross(step, a[k]);
    const Vec3 gibbs = kernels::polar_of_drift(moments.x + moments.y + moments.z - moments, step);
    ASSERT_LT(distance(glm::mat3_cast(glm::normalize(Quat(1, gibbs))), rotation_by_svd(a)), 1e-7);
  }
}

}  // namespace
}  // namespace clatter::test
