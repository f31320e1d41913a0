#include "scene/urdf_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "base/embedded.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"
#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "shapes/kinds.hpp"

#ifdef CLATTER_HAS_URDF
#include <console_bridge/console.h>
#include <tinyxml2.h>
#include <urdf_parser/urdf_parser.h>
#endif

namespace clatter::scene {

bool UrdfShape::operator==(const UrdfShape& other) const {
  return pose.position == other.pose.position && pose.orientation == other.pose.orientation && file == other.file &&
         scale == other.scale && shape.index() == other.shape.index() &&
         (!file.empty() || bounds_of(shape) == bounds_of(other.shape));
}

#ifdef CLATTER_HAS_URDF
namespace {

using tinyxml2::XMLElement;

/// Gathers urdfdom's errors while it lives. The handler is the whole process's, so only one may live at a time.
class Complaints final : public console_bridge::OutputHandler {
 public:
  Complaints() { console_bridge::useOutputHandler(this); }
  Complaints(const Complaints&) = delete;
  Complaints(Complaints&&) = delete;
  Complaints& operator=(const Complaints&) = delete;
  Complaints& operator=(Complaints&&) = delete;
  ~Complaints() override { console_bridge::useOutputHandler(before_); }

  void log(const std::string& text, console_bridge::LogLevel level, const char* /*file*/, int /*line*/) override {
    if (level >= console_bridge::CONSOLE_BRIDGE_LOG_ERROR) errors.push_back(base::printable(text));
  }

  std::vector<std::string> errors;

 private:
  console_bridge::OutputHandler* before_ = console_bridge::getOutputHandler();
};

struct Parsed {
  urdf::ModelInterfaceSharedPtr model;
  std::vector<std::string> errors;
};

Parsed parse_urdf(const std::string& text) {
  static std::mutex lock;
  const std::scoped_lock held(lock);
  Complaints complaints;
  urdf::ModelInterfaceSharedPtr model = urdf::parseURDF(text);
  return {std::move(model), std::move(complaints.errors)};
}

std::string xml_of(const XMLElement& element) {
  tinyxml2::XMLPrinter printer;
  element.Accept(&printer);
  return printer.CStr();
}

std::vector<const XMLElement*> children_of(const XMLElement& element, const char* name = nullptr) {
  std::vector<const XMLElement*> children;
  for (const XMLElement* child = element.FirstChildElement(name); child != nullptr;
       child = child->NextSiblingElement(name))
    children.push_back(child);
  return children;
}

std::string attribute_of(const XMLElement* element, const char* name) {
  const char* const value = element != nullptr ? element->Attribute(name) : nullptr;
  return value != nullptr ? value : "";
}

Vec3 vector_of(const urdf::Vector3& v) { return {v.x, v.y, v.z}; }
Placed placed(const urdf::Pose& pose) {
  return {vector_of(pose.position), {pose.rotation.w, pose.rotation.x, pose.rotation.y, pose.rotation.z}};
}

UrdfShape shape_of(const urdf::Pose& origin, const urdf::Geometry& geometry) {
  UrdfShape part{placed(origin)};
  if (const auto* box = dynamic_cast<const urdf::Box*>(&geometry)) part.shape = Box{vector_of(box->dim)};
  if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(&geometry)) part.shape = Sphere{sphere->radius};
  if (const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(&geometry)) {
    part.shape = Cylinder{cylinder->radius, cylinder->length};
    part.pose.orientation *= glm::normalize(Quat(1, 1, 0, 0));
  }
  if (const auto* mesh = dynamic_cast<const urdf::Mesh*>(&geometry)) {
    part.file = mesh->filename;
    part.scale = vector_of(mesh->scale);
  }
  return part;
}

UrdfLink link_of(const urdf::Link& given, const std::string& place) {
  UrdfLink link{given.name, place};
  if (const urdf::Inertial* inertial = given.inertial.get()) {
    const Placed frame = placed(inertial->origin);
    const glm::dmat3 axes = glm::mat3_cast(frame.orientation);
    link.mass = inertial->mass;
    link.centre = frame.position;
    link.inertia = axes *
                   glm::dmat3(inertial->ixx, inertial->ixy, inertial->ixz, inertial->ixy, inertial->iyy, inertial->iyz,
                              inertial->ixz, inertial->iyz, inertial->izz) *
                   glm::transpose(axes);
  }
  for (const auto& collision : given.collision_array)
    link.collisions.push_back(shape_of(collision->origin, *collision->geometry));
  for (const auto& visual : given.visual_array) {
    link.visuals.push_back(shape_of(visual->origin, *visual->geometry));
    if (const urdf::Material* paint = visual->material.get();
        paint != nullptr && !link.colour && paint->color.r + paint->color.g + paint->color.b > 0)
      link.colour = glm::clamp(Vec3(paint->color.r, paint->color.g, paint->color.b), 0.0, 1.0);
  }
  return link;
}

JointDef definition_of(const urdf::Joint& given) {
  JointDef joint{.name = given.name, .kind = JointKind::fixed};
  if (given.type == urdf::Joint::FIXED || given.type == urdf::Joint::FLOATING) return joint;
  joint.kind = given.type == urdf::Joint::PRISMATIC ? JointKind::slider : JointKind::hinge;
  joint.axis = vector_of(given.axis);
  if (const urdf::JointLimits* limits = given.limits.get()) {
    if (given.type != urdf::Joint::CONTINUOUS) joint.limits = {limits->lower, limits->upper};
    if (limits->effort > 0) joint.motor.max_force = limits->effort;
    if (limits->velocity > 0) joint.motor.max_speed = limits->velocity;
  }
  if (given.dynamics)
    std::tie(joint.damping, joint.friction) = std::pair(given.dynamics->damping, given.dynamics->friction);
  if (given.mimic)
    std::tie(joint.mimic, joint.ratio, joint.offset) =
        std::tuple(given.mimic->joint_name, given.mimic->multiplier, given.mimic->offset);
  return joint;
}

class UrdfReader {
 public:
  UrdfReader(const std::string& text, std::string origin) : origin_(std::move(origin)) {
    if (text.find('\0') != std::string::npos) fail(1, "the file is binary or in UTF-16; save it as UTF-8 text");
    if (const std::size_t zero = text.find('\0'); zero != std::string::npos)
      fail(1 + static_cast<int>(std::ranges::count(text.substr(0, zero), '\n')),
           "it holds a zero byte; save the file as UTF-8 text");
    if (document_.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS)
      fail(std::max(document_.ErrorLineNum(), 1),
           fmt::format(
               "this is not well-formed XML ({}); see that each tag is closed, and each value is in straight quotes",
               document_.ErrorName()));
    robot_ = document_.FirstChildElement("robot");
    if (robot_ == nullptr) fail(1, "there is no <robot> in it; give a URDF file");
  }

  Urdf read() && {
    if (children_of(*robot_, "link").size() > limits::links)
      fail(robot_->GetLineNum(), fmt::format("it is over the limit of {} links", limits::links));
    name_what_is_left_out();
    check_tree();
    const Parsed parsed = parse_urdf(xml_of(*robot_));
    if (!parsed.model || !parsed.errors.empty()) blame(parsed.errors);
    urdf_.name = parsed.model->getName();
    urdf_.root = numbers_.at(parsed.model->getRoot()->name);
    for (const XMLElement* link : children_of(*robot_, "link"))
      urdf_.links.push_back(link_of(*parsed.model->getLink(attribute_of(link, "name")), place_of(*link)));
    for (const XMLElement* element : children_of(*robot_, "joint")) {
      const urdf::Joint& joint = *parsed.model->getJoint(attribute_of(element, "name"));
      if (joint.type == urdf::Joint::PLANAR)
        fail(element->GetLineNum(), "planar joints are not supported; use two prismatic joints and a continuous one");
      urdf_.joints.push_back({place_of(*element), numbers_.at(joint.parent_link_name),
                              numbers_.at(joint.child_link_name), placed(joint.parent_to_joint_origin_transform),
                              joint.type == urdf::Joint::FLOATING, definition_of(joint)});
    }
    return std::move(urdf_);
  }

 private:
  [[nodiscard]] std::string place_of(const XMLElement& element) const {
    return fmt::format("{}:{}", origin_, element.GetLineNum());
  }
  [[noreturn]] void fail(int line, const std::string& problem) const {
    throw InputError(fmt::format("{}:{}: {}", origin_, line, problem));
  }

  /// One warning for each kind of element, at its first.
  void name_what_is_left_out() {
    const std::map<std::string, std::set<std::string>> known{
        {"robot", {"link", "joint", "material"}},
        {"link", {"inertial", "visual", "collision"}},
        {"inertial", {"origin", "mass", "inertia"}},
        {"visual", {"origin", "geometry", "material"}},
        {"collision", {"origin", "geometry"}},
        {"geometry", {"box", "sphere", "cylinder", "mesh"}},
        {"material", {"color"}},
        {"joint", {"origin", "parent", "child", "axis", "limit", "dynamics", "mimic"}}};
    std::set<std::string> named;
    std::vector<const XMLElement*> elements{robot_};
    for (std::size_t i = 0; i < elements.size(); ++i) {
      const std::string parent = elements[i]->Name();
      for (const XMLElement* child : children_of(*elements[i])) {
        const std::string tag = base::printable(child->Name());
        if (tag.starts_with("xacro:")) fail(child->GetLineNum(), "this is a xacro file; run xacro on it first");
        if (known.contains(parent) && known.at(parent).contains(tag)) {
          elements.push_back(child);
        } else if (parent == "geometry" && child == elements[i]->FirstChildElement()) {
          fail(child->GetLineNum(),
               fmt::format("<{}> is not supported; use a box, a cylinder, a sphere or a mesh", tag));
        } else if (named.insert(fmt::format("{} {}", parent, tag)).second) {
          urdf_.warnings.push_back(
              fmt::format("{}: <{}> in <{}> is not supported, and is left out", place_of(*child), tag, parent));
        }
      }
    }
  }

  int link_named(const XMLElement& joint, const char* end) const {
    const std::string name = attribute_of(joint.FirstChildElement(end), "link");
    if (numbers_.contains(name)) return numbers_.at(name);
    std::vector<std::string> known;
    known.reserve(numbers_.size());
    for (const auto& [other, number] : numbers_) known.push_back(other);
    fail(joint.GetLineNum(), fmt::format("the joint's <{}> is {}, and there is no such link; {}", end,
                                         base::quoted(name), base::suggestion(name, known)));
  }

  /// urdfdom gives no lines for these faults, and lets a link with two parents through.
  void check_tree() {
    const std::vector<const XMLElement*> links = children_of(*robot_, "link");
    for (const XMLElement* link : links) {
      if (!numbers_.emplace(attribute_of(link, "name"), numbers_.size()).second)
        fail(link->GetLineNum(), "another link has the same name; give each its own");
    }
    std::set<std::string> names;
    std::map<int, int> parents;
    for (const XMLElement* joint : children_of(*robot_, "joint")) {
      if (!names.insert(attribute_of(joint, "name")).second)
        fail(joint->GetLineNum(), "another joint has the same name; give each its own");
      const int parent = link_named(*joint, "parent");
      const int child = link_named(*joint, "child");
      int root = parent;
      while (parents.contains(root)) root = parents.at(root);
      if (root == child || !parents.emplace(child, parent).second)
        fail(joint->GetLineNum(), "this joint closes a loop, which URDF cannot hold; make it a [[joint]] of the scene");
    }
    for (int roots = 0, i = 0; std::cmp_less(i, links.size()); ++i) {
      if (!parents.contains(i) && ++roots > 1)
        fail(links[i]->GetLineNum(), "this is a second link that is the child of no joint; join it to the others");
    }
  }

  /// urdfdom does not say where a fault is, so each element is tried in a robot of its own.
  [[noreturn]] void blame(const std::vector<std::string>& errors) const {
    for (const XMLElement* element : children_of(*robot_)) {
      const std::vector<std::string> own =
          parse_urdf(R"(<robot name="one">)" + xml_of(*element) + R"(<link name=" "/></robot>)").errors;
      if (!own.empty() && !errors.empty() && own[0] == errors[0]) fail(element->GetLineNum(), errors[0]);
    }
    fail(robot_->GetLineNum(), errors.empty() ? "urdfdom cannot read it" : errors[0]);
  }

  std::string origin_;
  tinyxml2::XMLDocument document_;
  const XMLElement* robot_ = nullptr;
  std::map<std::string, int> numbers_;  // of links
  Urdf urdf_;
};

}  // namespace

Urdf read_urdf(const std::filesystem::path& file) {
  const std::string origin = base::printable(file.string());
  for (const base::EmbeddedFile& built_in : base::embedded_scenes()) {
    if (std::error_code error; built_in.name == file.string() && !std::filesystem::exists(file, error))
      return UrdfReader(std::string(built_in.text), origin).read();
  }
  const auto read = [&] { return base::read_file(file, limits::scene_file_bytes, "give a URDF file"); };
  return UrdfReader(base::naming(file, read), origin).read();
}
#else
Urdf read_urdf(const std::filesystem::path& file) {
  throw InputError(base::printable(file.string()) +
                   ": this build cannot read URDF; install liburdfdom-dev and libtinyxml2-dev, and build again");
}
#endif

}  // namespace clatter::scene
