// What an export shows: the triangles of each body, plane and grain, and where they are in a frame.
#pragma once

#include <functional>

#include "clatter/drawing.hpp"

namespace clatter::exports {

/// Corners that are alike are shared.
struct Surface {
  explicit Surface(const std::vector<Vertex>& triangles);

  struct Corner {
    int point, normal;
    friend auto operator<=>(const Corner&, const Corner&) = default;
  };
  std::vector<Vertex> points;  // with no normals
  std::vector<glm::vec3> normals;
  std::vector<Corner> corners;                            // three to a triangle
  std::function<std::shared_ptr<const Paint>()> paint{};  // makes that of the corners; empty if there is none
};

struct Actor {
  BodyId id;  // none while it is not in the world
  std::string name;
  std::shared_ptr<const Surface> surface;  // bodies of one shape share it
  Vec3 colour;                             // sRGB
  bool moves;
  BodyState start;
  int first_grain = -1, grains = 0;  // of a soft body
  bool painted = false;              // it shows its surface's paint instead of the colour
};

/// An instant of the run.
struct Frame {
  double time;
  std::vector<std::optional<BodyState>> actors;  // nothing for one that has been removed
  std::vector<Particle> grains;                  // emitters add to them
};

/// Those that are in the world when the export begins, and any that it has met since.
class Cast {
 public:
  explicit Cast(const World& world);
  /// Looks at the world again after an edit. An actor is a body of one name and shape, and if it is static, one place.
  /// Throws InputError if the grains are no longer the same ones.
  void meet();

  /// The grains are taken as they are now.
  [[nodiscard]] Frame frame(double time, const std::vector<BodyState>& states) const;

  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] const std::vector<Actor>& actors() const { return actors_; }
  /// Whether loose grains come and go.
  [[nodiscard]] bool has_flows() const { return !world_.flows().empty(); }
  /// A coarse ball of radius 1.
  [[nodiscard]] const Surface& grain() const { return grain_; }

 private:
  void cast(Actor actor);

  const World& world_;
  std::size_t grains_;
  std::vector<Actor> actors_;
  std::multimap<std::string, std::size_t> by_name_;
  /// The shape is kept, so that no other mesh comes to lie at its address.
  std::map<std::pair<const void*, std::vector<double>>, std::pair<Shape, std::shared_ptr<const Surface>>> surfaces_;
  Surface grain_;
};

inline constexpr Vec3 sand_colour{0.85, 0.72, 0.45};

inline bool is_loose(const Particle& grain) { return grain.body <= Particle::loose && grain.radius > 0; }
glm::quat rotation_of(const Particle& grain);

/// In the world's axes.
Vec3 place_of(const Actor& actor, const BodyState& state, const Frame& frame, const Vertex& point);
Vec3 normal_of(const Actor& actor, const BodyState& state, const Frame& frame, const Surface::Corner& corner);

}  // namespace clatter::exports
