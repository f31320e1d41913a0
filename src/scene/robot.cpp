// From a URDF file to bodies and joints.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "kernels/core/angles.hpp"
#include "model/checks.hpp"
#include "model/fields.hpp"
#include "model/inertia.hpp"
#include "model/joinery.hpp"
#include "scene/link_shapes.hpp"
#include "shapes/kinds.hpp"

namespace clatter {
namespace {

using scene::Placed;
using scene::UrdfJoint;
using scene::UrdfLink;

/// A link with no mass is a body with this much of the mass of the heaviest that it is fixed to.
constexpr double marker_mass_share = 1e-9;
/// A link with less of that mass than this would have very soft contacts, so it gives its collision shapes to that one.
constexpr double light_link_share = 0.01;
constexpr double marker_radius = 0.002;  // m, of the ball that stands for a link with no shape

/// Runs `work`, and says where in the file an error is.
template <class Work>
void at_place(const std::string& place, const char* what, const std::string& name, const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {} {}: {}", place, what, base::quoted(name), error.what()));
  }
}

Quat turn_to_y(Up up) {
  if (up == Up::y) return {1, 0, 0, 0};
  return glm::normalize(up == Up::z ? Quat(1, -1, 0, 0) : Quat(1, 0, 0, 1));
}

class RobotBuilder {
 public:
  explicit RobotBuilder(const RobotDef& given) : given_(given), urdf_(scene::read_urdf(given.file)), shapes_(given) {}

  Robot build() && {
    robot_.name = given_.name.empty() ? urdf_.name : given_.name;
    robot_.warnings = urdf_.warnings;
    start_joints();
    follow_leaders();
    place_links();
    lend_collisions();
    for (int i = 0; std::cmp_less(i, urdf_.links.size()); ++i)
      at_place(urdf_.links[i].place, "link", urdf_.links[i].name, [&] { add_link(i); });
    for (const int number : joint_order_) add_joint(urdf_.joints[number]);
    return std::move(robot_);
  }

 private:
  [[nodiscard]] std::string full_name(const std::string& name) const { return robot_.name + "/" + name; }

  /// The joints that the definition's lists have a number for.
  std::vector<JointDef*> driven_joints() {
    std::vector<JointDef*> all;
    std::vector<std::string> known;
    for (UrdfJoint& one : urdf_.joints) {
      if (one.joint.kind == JointKind::fixed || !one.joint.mimic.empty()) continue;
      if (!one.joint.limits.empty())
        one.joint.position = std::min(std::max(0.0, one.joint.limits[0]), one.joint.limits[1]);
      one.joint.motor.mode = given_.motor;
      all.push_back(&one.joint);
      known.push_back(one.joint.name);
    }
    std::vector<JointDef*> chosen;
    for (const std::string& name : given_.joints) {
      const auto found = std::ranges::find(known, name);
      if (found == known.end())
        throw base::KeyError("joints", "the file has no joint " + base::quoted(name) + " that moves and mimics none; " +
                                           base::suggestion(name, known));
      if (std::ranges::count(given_.joints, name) > 1)
        throw base::KeyError("joints", base::quoted(name) + " is named twice; give each once");
      chosen.push_back(all[found - known.begin()]);
    }
    return given_.joints.empty() ? all : chosen;
  }

  void start_joints() {
    const std::vector<JointDef*> joints = driven_joints();
    const auto check_count = [&](const std::string& key, std::size_t count, std::size_t more) {
      if (count == joints.size() + more) return;
      std::vector<std::string> names(joints.size());
      std::ranges::transform(joints, names.begin(), [](const JointDef* joint) { return base::printable(joint->name); });
      throw base::KeyError(key, fmt::format("there are {} numbers; give {}one for each of {}", count,
                                            more > 0 ? "a time, and " : "", fmt::join(names, ", ")));
    };
    if (!given_.positions.empty()) check_count("positions", given_.positions.size(), 0);
    if (!given_.max_forces.empty()) check_count("max_forces", given_.max_forces.size(), 0);
    for (std::size_t i = 0; i < given_.path.size(); ++i)
      check_count(fmt::format("path.{}", i), given_.path[i].size(), 1);
    if (!given_.path.empty() && given_.motor == MotorMode::off)
      throw base::KeyError("path", R"(it needs motors; add motor = "position")");
    for (std::size_t k = 0; k < joints.size(); ++k) {
      JointDef& joint = *joints[k];
      if (!given_.positions.empty()) start_at(joint, given_.positions[k]);
      if (!given_.max_forces.empty()) model::check_bound("max_forces", joint.motor.max_force = given_.max_forces[k]);
      for (const std::vector<double>& row : given_.path) joint.motor.path.push_back({row[0], row[k + 1]});
      joint.motor.smooth = given_.smooth;
      model::check(joint.motor);
    }
  }

  static void start_at(JointDef& joint, double position) {
    base::check_range("positions", position, base::ranges::coordinate);
    joint.position = position;
    if (joint.limits.empty() || joint.limits[0] > joint.limits[1] ||
        (position >= joint.limits[0] && position <= joint.limits[1]))
      return;
    throw base::KeyError("positions", fmt::format("{} is outside the limits of {}; give from {} to {}", position,
                                                  base::quoted(joint.name), joint.limits[0], joint.limits[1]));
  }

  /// Puts each mimic joint after its leader, and where that has it.
  void follow_leaders() {
    std::map<std::string, const JointDef*> done;
    for (bool any = true; std::exchange(any, false);) {
      for (int i = 0; std::cmp_less(i, urdf_.joints.size()); ++i) {
        JointDef& joint = urdf_.joints[i].joint;
        if (done.contains(joint.name) || (!joint.mimic.empty() && !done.contains(joint.mimic))) continue;
        if (!joint.mimic.empty()) joint.position = joint.ratio * done.at(joint.mimic)->position + joint.offset;
        done.emplace(joint.name, &joint);
        joint_order_.push_back(i);
        any = true;
      }
    }
    for (const UrdfJoint& one : urdf_.joints) {
      if (!one.joint.mimic.empty() &&
          (!done.contains(one.joint.name) || done.at(one.joint.mimic)->kind == JointKind::fixed))
        throw InputError(
            fmt::format("{}: joint {} mimics {}; name another joint, which moves and does not mimic this one",
                        one.place, base::quoted(one.joint.name), base::quoted(one.joint.mimic)));
      at_place(one.place, "joint", one.joint.name, [&] {
        JointDef trial = one.joint;
        trial.bodies = {"parent", "child"};
        model::check(trial);
      });
      if (!one.joint.limits.empty() && one.joint.limits[0] == one.joint.limits[1])
        robot_.warnings.push_back(fmt::format("{}: joint {} has the same lower and upper limit, so it cannot move",
                                              one.place, base::quoted(one.joint.name)));
    }
  }

  /// Links that are fixed to each other are a weld, which is named after the one nearest the root.
  void place_links() {
    poses_.resize(urdf_.links.size());
    welds_.resize(urdf_.links.size());
    is_wheel_.resize(urdf_.links.size());
    poses_[urdf_.root] = {given_.position, kernels::normalized(given_.orientation) * turn_to_y(given_.up)};
    std::vector<int> reached{welds_[urdf_.root] = urdf_.root};
    for (std::size_t k = 0; k < reached.size(); ++k) {
      for (const UrdfJoint& one : urdf_.joints) {
        if (one.parent != reached[k]) continue;
        const JointDef& joint = one.joint;
        const Vec3 axis = joint.axis ? glm::normalize(*joint.axis) : Vec3(1, 0, 0);
        const Placed moved = joint.kind == JointKind::hinge ? Placed{Vec3(0), kernels::turn_about(axis, joint.position)}
                                                            : Placed{axis * joint.position};
        poses_[one.child] = poses_[one.parent] * one.origin * moved;
        welds_[one.child] = joint.kind == JointKind::fixed && !one.floating ? welds_[one.parent] : one.child;
        is_wheel_[one.child] = joint.kind == JointKind::hinge && joint.limits.empty();
        reached.push_back(one.child);
      }
    }
  }

  /// By URDF's custom, a root named "world" is the world.
  [[nodiscard]] bool is_static(int link) const {
    return welds_[link] == urdf_.root && (given_.fixed || urdf_.links[urdf_.root].name == "world");
  }

  [[nodiscard]] int heaviest_with(int link) const {
    int heaviest = link;
    for (int i = 0; std::cmp_less(i, welds_.size()); ++i) {
      if (welds_[i] == welds_[link] && urdf_.links[i].mass > urdf_.links[heaviest].mass) heaviest = i;
    }
    return heaviest;
  }

  void lend_collisions() {
    for (int i = 0; std::cmp_less(i, urdf_.links.size()); ++i) {
      UrdfLink& link = urdf_.links[i];
      const int carrier = heaviest_with(i);
      if (is_static(i) || carrier == i || link.mass >= light_link_share * urdf_.links[carrier].mass) continue;
      if (link.visuals.empty()) link.visuals = link.collisions;
      for (scene::UrdfShape& part : std::exchange(link.collisions, {})) {
        part.pose = poses_[carrier].inverse() * poses_[i] * part.pose;
        urdf_.links[carrier].collisions.push_back(part);
      }
    }
  }

  /// A cylinder rolls exactly only in its own frame, so a wheel's body has that one instead of its link's.
  [[nodiscard]] Placed frame_of(int number) const {
    const UrdfLink& link = urdf_.links[number];
    const bool wheel =
        is_wheel_[number] && link.collisions.size() == 1 && std::holds_alternative<Cylinder>(link.collisions[0].shape);
    if (!wheel) return {};
    const Placed& own = link.collisions[0].pose;
    const auto joint = std::ranges::find(urdf_.joints, number, &UrdfJoint::child);
    constexpr double typed = 0.01;  // a right angle is often written as 1.57
    const Vec3 axle = glm::normalize(joint->joint.axis.value_or(Vec3(1, 0, 0)));
    return glm::length(glm::cross(own.orientation * Vec3(0, 1, 0), axle)) < typed ? own : Placed{};
  }

  void give_shapes(const UrdfLink& link, const Placed& frame, BodyDef& body) {
    std::vector<std::string> doubts;
    body.collides = !link.collisions.empty();
    body.shape = body.collides ? shapes_.shape_of(link.collisions, frame, doubts) : Sphere{marker_radius};
    const bool is_drawn_so = link.visuals.empty() || link.visuals == link.collisions;
    if (!is_drawn_so) doubts.clear();  // they are about colours
    try {
      if (!is_drawn_so) {
        const Shape collision = std::exchange(body.shape, shapes_.shape_of(link.visuals, frame, doubts));
        if (body.collides) body.collision = collision;
      }
    } catch (const InputError& error) {
      doubts.push_back(fmt::format("its <visual> is left out: {}", error.what()));
    }
    const auto [low, high] = bounds_of(body.collision.value_or(body.shape));
    constexpr double longest = 20;  // m; a link in millimetres is longer
    if (kernels::largest(high - low) > longest)
      doubts.push_back(
          fmt::format(R"(it is {:.4g} m long; if its mesh is in millimetres, give that scale="0.001 0.001 0.001")",
                      kernels::largest(high - low)));
    for (const std::string& doubt : doubts) warn(link, doubt);
  }

  void warn(const UrdfLink& link, const std::string& doubt) {
    robot_.warnings.push_back(fmt::format("{}: link {}: {}", link.place, base::quoted(link.name), doubt));
  }

  /// Published files often have an inertia of zero, or one that no body can have. It is mended, with a warning.
  void give_inertia(const UrdfLink& link, const Placed& frame, double mass, BodyDef& body) {
    if (link.mass == 0 || link.inertia == glm::dmat3(0)) {
      const auto [low, high] = bounds_of(body.collision.value_or(body.shape));
      const Vec3 squares = kernels::square(glm::max(high - low, marker_radius));
      body.inertia = (squares.x + squares.y + squares.z - squares) * (mass / 12);
      if (link.mass > 0) warn(link, "its <inertia> is zero, so it has that of the box around its shape");
      return;
    }
    const glm::dmat3 axes = glm::mat3_cast(frame.orientation);
    const glm::dmat3 inertia = glm::transpose(axes) * link.inertia * axes;
    const auto rounded = [&](double product) { return std::abs(product) < 1e-9 * inertia[0][0] ? 0 : product; };
    const Vec3 diagonal(inertia[0][0], inertia[1][1], inertia[2][2]);
    body.inertia = diagonal;
    body.inertia_products = {rounded(inertia[0][1]), rounded(inertia[0][2]), rounded(inertia[1][2])};
    const Vec3 moments = model::principal_inertia(body).moments;
    if (!(kernels::smallest(moments) > 0))
      throw InputError("its <inertia> has a principal moment that is not above zero; correct it");
    const double excess = 2 * kernels::largest(moments) - (moments.x + moments.y + moments.z);
    if (excess <= 1e-4 * kernels::largest(moments)) return;  // a flat body's, rounded
    body.inertia = diagonal + excess;
    warn(link, fmt::format("no body has its <inertia>, in which one moment is more than the other two together; each "
                           "is raised by {:.3g} kg m^2",
                           excess));
  }

  void give_mass(int number, const Placed& frame, BodyDef& body) {
    const UrdfLink& link = urdf_.links[number];
    const double heaviest = urdf_.links[heaviest_with(number)].mass;
    if (link.mass < 0) throw InputError("its mass is negative; correct it");
    if (!(heaviest > 0))
      throw InputError(std::string("it moves, and neither it nor a link that is fixed to it has a mass; give it an "
                                   "<inertial> with a mass above 0") +
                       (welds_[number] == urdf_.root ? ", or fix the robot" : ""));
    const double mass = std::max(link.mass, marker_mass_share * heaviest);
    body.mass = mass;
    body.centre_of_mass = (frame.inverse() * Placed{link.centre}).position;
    give_inertia(link, frame, mass, body);
  }

  void add_link(int number) {
    const UrdfLink& link = urdf_.links[number];
    const Placed frame = frame_of(number);
    const Placed pose = poses_[number] * frame;
    BodyDef body{.name = full_name(link.name),
                 .position = pose.position,
                 .orientation = pose.orientation,
                 .material = given_.material,
                 .is_static = is_static(number),
                 .colour = link.colour};
    body.assembly = given_.self_collision ? full_name(urdf_.links[welds_[number]].name) : robot_.name;
    give_shapes(link, frame, body);
    if (!body.is_static) give_mass(number, frame, body);
    model::check(body);
    robot_.bodies.push_back(std::move(body));
  }

  void add_joint(const UrdfJoint& one) {
    if (one.floating || is_static(one.child)) return;
    JointDef& joint = robot_.joints.emplace_back(one.joint);
    joint.name = full_name(joint.name);
    joint.bodies = {full_name(urdf_.links[one.parent].name), full_name(urdf_.links[one.child].name)};
    joint.anchor = poses_[one.child].position;
    if (joint.axis) joint.axis = poses_[one.child].orientation * *joint.axis;
    if (!joint.mimic.empty()) joint.mimic = full_name(joint.mimic);
  }

  const RobotDef& given_;
  scene::Urdf urdf_;
  scene::LinkShapes shapes_;
  Robot robot_;
  std::vector<int> joint_order_;
  // By link.
  std::vector<Placed> poses_;
  std::vector<int> welds_;
  std::vector<bool> is_wheel_;
};

}  // namespace

Robot load_robot(const RobotDef& robot) {
  base::check_fields(robot);
  base::check_rotation(robot.orientation);
  if (robot.file.empty()) throw base::KeyError("file", "it is missing; give a URDF file");
  return RobotBuilder(robot).build();
}

}  // namespace clatter
