// Plain descriptions of what a world holds. Units are SI, and +y is up.
#pragma once

#include <filesystem>
#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clatter {

using Vec3 = glm::dvec3;
using Quat = glm::dquat;  ///< constructed as (w, x, y, z)

enum class ShapeMatching : int {
  closed,     ///< in closed form, at a cost that does not depend on the spacing
  particles,  ///< by a sum over every particle; the same motion, more slowly
};

struct WorldDef {
  Vec3 gravity{0, -9.81, 0};
  /// Between particles, in metres. By default a third of each box's thickness, and a sixth of each ball.
  std::optional<double> spacing{};
  /// Per 1/60 s. More are stiffer and slower. By default they follow the loads and speeds in the world.
  std::optional<int> substeps{};
  /// Whether bodies that have come to rest stop costing time until something disturbs them.
  bool sleep = true;
  ShapeMatching shape_matching = ShapeMatching::closed;
  /// For what is placed at random. The step itself draws no random numbers.
  long long seed = 1;
  /// Seconds for which the command line runs the scene.
  double duration = 5;
};

struct MaterialDef {
  std::string name{};
  double density = 1000;
  double friction = 0.5;        ///< a pair uses the geometric mean
  double restitution = 0;       ///< a pair uses the larger
  double rolling_friction = 0;  ///< torque over (normal force x rolling radius); a pair uses the larger
};

/// Overrides the rules above for two materials.
struct PairDef {
  std::string first{}, second{};
  std::optional<double> friction{}, restitution{}, rolling_friction{};
};

struct Box {
  Vec3 size{};  ///< full lengths
};

struct Sphere {
  double radius = 0;
};

using Shape = std::variant<Box, Sphere>;

struct BodyDef {
  std::string name{};  ///< unique; made up when empty
  Shape shape{};
  Vec3 position{0};
  Quat orientation{1, 0, 0, 0};  ///< need not be of unit length
  Vec3 velocity{0};
  Vec3 angular_velocity{0};
  std::string material{};  ///< empty for the defaults of MaterialDef
  bool is_static = false;
  std::optional<double> mass{};   ///< overrides the density
  std::optional<Vec3> inertia{};  ///< about the shape's own axes
};

/// Everything behind the plane is solid.
struct PlaneDef {
  std::string name{};
  Vec3 point{0};
  Vec3 normal{0, 1, 0};
  std::string material{};
};

/// Three blocks to a level, named NAME-LEVEL-SLOT. Even levels lie along x, and odd ones along z.
struct TowerDef {
  std::string name{};  ///< by default "block" for a world's first tower, then "block2", "block3", ...
  int levels = 18;
  Vec3 block{0.075, 0.015, 0.025};
  double gap = 0.0005;  ///< between the blocks of a level
  Vec3 position{0};     ///< the middle of its base
  std::string material{};
  /// Standard deviation of the blocks' heights, drawn from the world's seed. Real ones vary by about 0.18 mm.
  double variation = 0;
};

/// Holds the body's speed along `velocity`, and leaves its other five freedoms free.
struct Pull {
  Vec3 velocity{0};
  double duration = std::numeric_limits<double>::infinity();
  double max_force = std::numeric_limits<double>::infinity();
};

/// Acts at the centre of mass.
struct Force {
  Vec3 force{0};
  double duration = std::numeric_limits<double>::infinity();
};

struct Remove {};

struct EventDef {
  double time = 0;  ///< takes effect at the first substep from then on
  std::string body{};
  std::variant<Pull, Force, Remove> action{};
};

struct Scene {
  WorldDef world{};
  std::vector<MaterialDef> materials{};
  std::vector<PairDef> pairs{};
  std::vector<PlaneDef> planes{};
  std::vector<BodyDef> bodies{};
  std::vector<TowerDef> towers{};
  std::vector<EventDef> events{};
};

/// Reads and checks a TOML file, or the built-in scene of that name if there is no such file.
/// Each override is KEY=VALUE, as in "tower.0.levels=30". Throws InputError, naming the file, line and key.
[[nodiscard]] Scene load_scene(const std::filesystem::path& file_or_name,
                               const std::vector<std::string>& overrides = {});

/// The same for text in memory. `origin` stands for the file in messages.
[[nodiscard]] Scene parse_scene(std::string_view text, const std::string& origin = "scene",
                                const std::vector<std::string>& overrides = {});

/// The blocks that a world makes of a tower, level by level. `number` is the tower's place in the world, from 0.
[[nodiscard]] std::vector<BodyDef> blocks_of(const TowerDef& tower, long long seed, int number);

[[nodiscard]] std::vector<std::string> built_in_scenes();

}  // namespace clatter
