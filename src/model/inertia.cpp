#include "model/inertia.hpp"

#include "base/checks.hpp"
#include "kernels/core/math.hpp"
#include "shapes/mass.hpp"

namespace clatter::model {

PrincipalInertia principal_inertia(const BodyDef& body) {
  const Vec3 diagonal = body.inertia.value_or(Vec3(0));
  const Vec3 off = body.inertia_products;
  if (off == Vec3(0)) return {diagonal, {1, 0, 0, 0}};
  const glm::dmat3 tensor(diagonal.x, off.x, off.y, off.x, diagonal.y, off.z, off.y, off.z, diagonal.z);
  const Quat axes = shapes::principal_axes(tensor);
  return {shapes::moments_about(tensor, axes), axes};
}

void check_inertia(const BodyDef& body) {
  const bool products = body.inertia_products != Vec3(0);
  if (!body.inertia) {
    if (products) throw base::KeyError("inertia_products", "they need the moments too; add inertia = [ixx, iyy, izz]");
    if (body.centre_of_mass)
      throw base::KeyError("centre_of_mass",
                           "the shape does not tell the inertia about it; add inertia = [ixx, iyy, izz]");
    return;
  }
  const auto is_possible = [](const Vec3& moments) {
    constexpr double rounding = 1.001;  // a flat body's moments, typed to three digits
    return kernels::smallest(moments) > 0 &&
           2 * kernels::largest(moments) <= (moments.x + moments.y + moments.z) * rounding;
  };
  if (!is_possible(*body.inertia))
    throw base::KeyError("inertia",
                         "no body has one moment larger than the other two together; correct it, or leave it out");
  if (!is_possible(principal_inertia(body).moments))
    throw base::KeyError("inertia_products",
                         "no body has such large products with these moments; give [ixy, ixz, iyz] in kg m^2");
}

}  // namespace clatter::model
