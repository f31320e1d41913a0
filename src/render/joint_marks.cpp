#include "render/joint_marks.hpp"

#include "kernels/joints/placing.hpp"
#include "world/engine.hpp"

namespace clatter::render {
namespace {

class Pen {
 public:
  explicit Pen(const Vec3& origin) : origin_(origin) {}

  void line(const Vec3& from, const Vec3& to) {
    constexpr float joint_colour = 2;
    ends.emplace_back(from - origin_, joint_colour);
    ends.emplace_back(to - origin_, joint_colour);
  }

  void ring(const Vec3& centre, const Vec3& one, const Vec3& other) {
    constexpr int sides = 20;
    const auto corner = [&](int k) {
      return centre + one * std::cos(k * kernels::full_turn / sides) + other * std::sin(k * kernels::full_turn / sides);
    };
    for (int k = 0; k < sides; ++k) line(corner(k), corner(k + 1));
  }

  void mark(const kernels::JointModel& joint, const kernels::JointReading& now, double size) {
    const Vec3& at = now.anchors[1];
    const glm::dmat3 axes = glm::mat3_cast(kernels::frame_along(now.axis)) * size;
    if (joint.kind == kernels::JointType::distance) {
      line(now.anchors[0], at);
    } else if (joint.kind == kernels::JointType::hinge) {
      line(at - 2.0 * axes[0], at + 2.0 * axes[0]);
      ring(at, axes[1], axes[2]);
    } else if (joint.kind == kernels::JointType::slider) {
      const auto end = [&](double limit, double way) {
        return std::abs(limit) < kernels::runaway ? now.anchors[0] + now.axis * limit : at + axes[0] * (4 * way);
      };
      line(end(joint.low, -1), end(joint.high, 1));
      ring(at, axes[1], axes[2]);
    } else {
      for (int k = 0; k < 3; ++k)
        joint.kind == kernels::JointType::ball ? ring(at, axes[k], axes[(k + 1) % 3])
                                               : line(at - axes[k] / 3.0, at + axes[k] / 3.0);
    }
  }

  std::vector<glm::vec4> ends;

 private:
  Vec3 origin_;
};

}  // namespace

std::vector<glm::vec4> joint_marks(const World& world, const Vec3& origin, bool with_rigid) {
  World::Engine& engine = engine_of(world);
  const model::Model& model = engine.model;
  if (model.joints().empty()) return {};
  engine.flush();
  const std::vector<kernels::Body> bodies = engine.storage.read_bodies();
  Pen pen(origin);
  for (const model::Joint& joint : model.joints()) {
    const JointKind kind = joint.definition.kind;
    if (!joint.whole || (!with_rigid && (kind == JointKind::fixed || kind == JointKind::bond))) continue;
    const kernels::JointModel own = model::model_of(joint);
    kernels::JointReading now{};
    kernels::read_joint(own, bodies.data(), model.bodies().data(), 0, now);
    const kernels::BodyModel& mover = model.bodies()[joint.seat.bodies[model.is_dynamic(joint.seat.bodies[1]) ? 1 : 0]];
    pen.mark(own, now, 0.75 * mover.size);
  }
  return std::move(pen.ends);
}

}  // namespace clatter::render
