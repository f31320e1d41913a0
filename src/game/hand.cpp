#include "game/hand.hpp"

#include <algorithm>

#include "world/engine.hpp"

namespace clatter::game {
namespace {

constexpr double earth_gravity = 9.81;
constexpr double response_time = 0.05;  // in which it would close the distance to its target

Vec3 limited(const Vec3& v, double most) { return glm::length(v) > most ? v * (most / glm::length(v)) : v; }

/// The axis times about the angle of the shortest turn from one orientation to another.
Vec3 turn_between(const Quat& from, const Quat& to) {
  const Quat turn = to * glm::conjugate(from);
  return Vec3(turn.x, turn.y, turn.z) * (turn.w < 0 ? -2.0 : 2.0);
}

/// A box looks the same after half a turn about any of its axes; this is the likeness nearest to how it lies.
Quat nearest_likeness(const Quat& wanted, const Quat& current) {
  const std::array likenesses{wanted, wanted * Quat(0, 1, 0, 0), wanted * Quat(0, 0, 1, 0), wanted * Quat(0, 0, 0, 1)};
  return std::ranges::max(likenesses, {}, [&](const Quat& q) { return std::abs(glm::dot(q, current)); });
}

/// The body, and all that move with it through joints and bonds.
struct Assembly {
  double weight = 0;
  bool is_linkage = false;

  Assembly(const World& world, BodyId body) : weight(weight_of(world, body)) {
    model::Model& model = engine_of(world).model;
    const auto holds = [&](const model::Joint& joint) {
      return joint.whole && std::ranges::count(joint.seat.bodies, body.index) > 0;
    };
    const auto joint = std::ranges::find_if(model.joints(), holds);
    if (joint == model.joints().end()) return;
    const kernels::JointModel own = model.joint_tables()->joints[joint - model.joints().begin()];
    weight = std::max(weight, own.mass * earth_gravity);
    is_linkage = own.mechanism != kernels::no_index;
  }
};

}  // namespace

double weight_of(const World& world, BodyId body) { return world.mass(body) * earth_gravity; }

double strength_for(const World& world, BodyId body) { return 25 * Assembly(world, body).weight; }

double careful_speed(const Shape& shape) {
  return 0.13 * std::sqrt(earth_gravity * glm::length(render::half_of(shape)));
}

bool lies_flat(const BodyDef& block) { return std::abs((block.orientation * Vec3(0, 1, 0)).y) > 0.95; }

Hand::Hand(const BodyDef& body, const Vec3& point)
    : body_(body.name),
      own_point_(glm::conjugate(body.orientation) * (point - body.position)),
      target_{point, body.orientation} {}

void Hand::aim(const Pose& target, bool careful) {
  target_ = target;
  careful_ = careful;
  path_.clear();
}

void Hand::guide(const Rules& rules, const BodyDef& block, Pose slot) {
  const Vec3 size = rules.tower().block;
  slot.orientation = nearest_likeness(slot.orientation, block.orientation);
  const Vec3 up(0, 1, 0);
  const Vec3 above = slot.position + up * (hover_share * size.y);
  const Vec3 outward = (block.position - slot.position) * Vec3(1, 0, 1);
  const double clearance = clearance_share * size.x;
  Vec3 clear = block.position;
  path_.clear();
  if (glm::length(outward) < clearance && block.position.y < slot.position.y - size.y / 2) {
    Vec3 along = block.orientation * Vec3(1, 0, 0);
    const bool lengthwise = rules.in_tower(block.name) ||
                            (lies_flat(block) && std::abs(glm::dot(along, outward)) > glm::length(outward) / 2);
    if (!lengthwise) along = glm::normalize(outward + Vec3(1e-9, 0, 0));
    if (!rules.in_tower(block.name)) along = glm::normalize(along * Vec3(1, 0, 1));  // or it might head into the table
    // Towards the gripped end, unless the block is already on its way out at the other.
    const double hint =
        glm::dot(along, outward) + (glm::dot(along, point(block) - block.position) < 0 ? -0.2 : 0.2) * size.x;
    if (lengthwise && hint < 0) along = -along;
    clear += along * (clearance - glm::dot(along, outward));
    path_.push_back({{clear, block.orientation}, true, size.y / 2});
  }
  path_.push_back({{Vec3(clear.x, std::max(above.y, clear.y), clear.z), slot.orientation}, false, size.y / 3});
  path_.push_back({{above, slot.orientation}, false, size.y / 100});
  own_point_ = Vec3(0);
}

void Hand::carry(const Rules& rules, const BodyDef& block, const Pose& slot) {
  guide(rules, block, slot);
  const double play = rules.tower().block.y / 100;
  path_.push_back({{slot.position + Vec3(0, play, 0), path_.back().pose.orientation}, true, play});
  carrying_ = true;
  stuck_frames_ = carried_frames_ = 0;
}

bool Hand::act(Session& session) {
  const std::optional<BodyDef> body = session.body(body_);
  if (!body) return false;
  const Vec3 here = point(*body);
  const double slow = careful_speed(body->shape);
  if (!path_.empty()) {
    const Waypoint& next = path_.front();
    target_ = next.pose;
    careful_ = next.careful;
    if (glm::distance(here, next.pose.position) < next.tolerance &&
        glm::length(turn_between(body->orientation, next.pose.orientation)) <
            next.tolerance / render::half_of(body->shape).y) {
      path_.pop_front();
    }
  }
  stuck_frames_ = glm::length(body->velocity) < slow / 50 ? stuck_frames_ + 1 : 0;
  constexpr int patience = 45;  // frames
  if (carrying_ && (path_.empty() || stuck_frames_ > patience || ++carried_frames_ > longest_carry)) return false;

  // It speeds up gently, since a jerk would set the tower rocking, and slows down at once.
  const double top_speed = careful_ ? slow : 10 * slow;
  velocity_ =
      limited((target_.position - here) / response_time, std::min(top_speed, glm::length(velocity_) + top_speed / 8));
  const BodyId id = session.id(body_);
  const double strength = strength_for(session.world(), id);
  constexpr double fastest_turn = 6;                                                // rad/s
  const bool turns_freely = !careful_ && Assembly(session.world(), id).is_linkage;  // so that it follows its joints
  session.act({id, Grip{.point = here,
                        .velocity = velocity_,
                        .angular_velocity =
                            limited(turn_between(body->orientation, target_.orientation) / response_time, fastest_turn),
                        .max_force = strength,
                        .max_torque = turns_freely ? 0 : strength * glm::length(render::half_of(body->shape)) / 10}});
  return true;
}

}  // namespace clatter::game
