// Where two bodies touch, for glue.
#pragma once

#include <optional>

#include "clatter/scene.hpp"

namespace clatter::model {

struct Seam {
  Vec3 centre;
  std::optional<Vec3> normal;  // from the first body to the second, if the seam is about flat
  double area;
  double width;  // of a rectangle that is as narrow
};

/// A body's surface in the world.
class Outline {
 public:
  explicit Outline(const BodyDef& body);
  Outline(const Vec3& point, const Vec3& normal);

  /// Of the faces that lie against each other within `gap`. A ball has a seam of half its radius.
  [[nodiscard]] std::optional<Seam> seam_with(const Outline& other, double gap) const;

  Vec3 low, high;

 private:
  struct Face {
    std::array<Vec3, 3> corners;
    Vec3 normal;
  };

  [[nodiscard]] std::optional<Seam> seam_of_ball(const Outline& other, double gap) const;
  /// Those near the other. A plane's is one that reaches beyond it.
  [[nodiscard]] std::vector<Face> faces_near(const Outline& other, double gap) const;

  std::vector<Face> faces_;
  Vec3 centre_;
  double radius_ = 0;  // of a ball
  Vec3 normal_{0};     // of a plane
};

}  // namespace clatter::model
