#include "tests/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace clatter::test {
namespace {

Vec3 moments_of(const Shape& shape) {
  if (const auto* sphere = std::get_if<Sphere>(&shape))
    return Vec3(0.4 * mass_of(shape) * sphere->radius * sphere->radius);
  const Vec3 size = std::get<Box>(shape).size;
  return (glm::dot(size, size) - size * size) * (mass_of(shape) / 12);
}

double ball_overlap(const Vec3& centre, double radius, const BodyState& other, const Shape& shape) {
  if (const auto* sphere = std::get_if<Sphere>(&shape))
    return radius + sphere->radius - glm::distance(centre, other.position);
  const Vec3 over =
      glm::abs(glm::conjugate(other.orientation) * (centre - other.position)) - std::get<Box>(shape).size / 2.0;
  return radius - glm::length(glm::max(over, 0.0)) - std::min(std::max({over.x, over.y, over.z}), 0.0);
}

}  // namespace

Scene open_space(double friction, double restitution) {
  return {.world = {.gravity = Vec3(0), .sleep = false}, .materials = {{"m", density, friction, restitution, 0}}};
}

Scene on_floor(double friction, double restitution) {
  Scene scene = open_space(friction, restitution);
  scene.world.gravity = {0, -g, 0};
  scene.planes = {{.name = "floor", .material = "m"}};
  return scene;
}

Scene tower_scene(int levels, double friction) {
  Scene scene = on_floor(friction);
  scene.towers = {{.levels = levels, .material = "m"}};
  return scene;
}

Scene jumble(unsigned seed, int count, double restitution) {
  Random random(seed);
  Scene scene = on_floor(0.4, restitution);
  constexpr double pitch = 0.08;
  const int side = static_cast<int>(std::ceil(std::sqrt(count / 3.0)));
  for (const Vec3& normal : {Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 0, 1), Vec3(0, 0, -1)}) {
    scene.planes.push_back({.point = normal * (-pitch * side / 2), .normal = normal, .material = "m"});
  }
  for (int i = 0; i < count; ++i) {
    const Vec3 cell(glm::ivec3(i % side, i / side / side, i / side % side));
    const Vec3 position = (cell + 0.5 - Vec3(side, 0, side) / 2.0) * pitch;
    const std::string name = "b" + std::to_string(i);
    BodyDef body = i % 3 == 2 ? ball(name, position, random.between(0.012, 0.03))
                              : box(name, position, Vec3(0.03) + random.vector(0.015));
    body.orientation = random.rotation();
    body.velocity = random.vector(0.7);
    body.angular_velocity = random.vector(10);
    scene.bodies.push_back(body);
  }
  return scene;
}

BodyDef box(const std::string& name, const Vec3& position, const Vec3& size) {
  return {.name = name, .shape = Box{size}, .position = position, .material = "m"};
}

BodyDef ball(const std::string& name, const Vec3& position, double radius) {
  return {.name = name, .shape = Sphere{radius}, .position = position, .material = "m"};
}

BodyDef fixed(BodyDef body) {
  body.is_static = true;
  return body;
}

BodyDef moving(BodyDef body, const Vec3& velocity, const Vec3& angular_velocity) {
  body.velocity = velocity;
  body.angular_velocity = angular_velocity;
  return body;
}

BodyDef turned(BodyDef body, const Vec3& axis, double degrees) {
  body.orientation = glm::angleAxis(glm::radians(degrees), glm::normalize(axis));
  return body;
}

void run(World& world, double seconds) {
  for (long i = std::lround(seconds / step_seconds); i > 0; --i) world.step();
}

World reopened(const World& world, const RunOptions& options) {
  World copy({}, options);
  copy.restore(snapshot_from_bytes(to_bytes(world.snapshot())));
  return copy;
}

BodyId id_of(const World& world, const std::string& name) { return world.find(name).value_or(BodyId{}); }
BodyState state_of(const World& world, const std::string& name) { return world.state(id_of(world, name)); }

double furthest(const World& world, const std::vector<BodyState>& before) {
  double most = 0;
  for (const BodyState& state : before) {
    if (world.contains(state.id)) most = std::max(most, glm::distance(state.position, world.state(state.id).position));
  }
  return most;
}

double mass_of(const Shape& shape) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) return density * 4 * pi / 3 * std::pow(sphere->radius, 3);
  const Vec3 size = std::get<Box>(shape).size;
  return density * size.x * size.y * size.z;
}

Vec3 angular_momentum(const BodyState& state, const Shape& shape) {
  return state.orientation * (moments_of(shape) * (glm::conjugate(state.orientation) * state.angular_velocity));
}

double kinetic_energy(const BodyState& state, const Shape& shape) {
  return (mass_of(shape) * glm::dot(state.velocity, state.velocity) +
          glm::dot(angular_momentum(state, shape), state.angular_velocity)) /
         2;
}

double overlap(const BodyState& a, const Shape& a_shape, const BodyState& b, const Shape& b_shape) {
  if (const auto* sphere = std::get_if<Sphere>(&a_shape)) return ball_overlap(a.position, sphere->radius, b, b_shape);
  if (const auto* sphere = std::get_if<Sphere>(&b_shape)) return ball_overlap(b.position, sphere->radius, a, a_shape);
  const glm::dmat3 ours = glm::mat3_cast(a.orientation);
  const glm::dmat3 theirs = glm::mat3_cast(b.orientation);
  std::vector<Vec3> axes{ours[0], ours[1], ours[2], theirs[0], theirs[1], theirs[2]};
  for (int i = 0; i < 9; ++i) axes.push_back(glm::cross(ours[i / 3], theirs[i % 3]));
  double least = std::numeric_limits<double>::infinity();
  for (const Vec3& axis : axes) {
    if (glm::length(axis) < 1e-6) continue;
    const double reach = glm::dot(glm::abs(axis * ours), std::get<Box>(a_shape).size) +
                         glm::dot(glm::abs(axis * theirs), std::get<Box>(b_shape).size);
    least = std::min(least, (reach / 2 - std::abs(glm::dot(axis, a.position - b.position))) / glm::length(axis));
  }
  return least;
}

testing::AssertionResult is_calm(const World& world) {
  if (world.warnings().empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << world.warnings()[0].message;
}

testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << '"' << part << "\" is not in: " << text;
}

testing::AssertionResult near(const Vec3& actual, const Vec3& expected, double tolerance) {
  return testing::AssertionResult(glm::distance(actual, expected) <= tolerance)
         << "(" << actual.x << ", " << actual.y << ", " << actual.z << ") should be within " << tolerance << " of ("
         << expected.x << ", " << expected.y << ", " << expected.z << ")";
}

void OnBackend::SetUp() {
  const BackendInfo info = backend_info(GetParam());
  if (!info.available) GTEST_SKIP() << info.description;
}

std::string backend_name(const testing::TestParamInfo<Backend>& info) { return std::string(name_of(info.param)); }

Folder::Folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "clatter-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error("no temporary folder could be made");
  path_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void Folder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path(name), std::ios::binary) << text;
}

std::string Folder::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path(name), std::ios::binary).rdbuf();
  return text.str();
}

int Folder::files() const {
  return static_cast<int>(
      std::distance(std::filesystem::directory_iterator(path_), std::filesystem::directory_iterator()));
}

}  // namespace clatter::test
