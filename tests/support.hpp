// Small scenes, and the mechanics that tests hold the engine against.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <numbers>
#include <random>

#include "clatter/clatter.hpp"

namespace clatter::test {

inline constexpr double g = 9.81;
inline constexpr double pi = std::numbers::pi;
inline constexpr double density = 650;
inline constexpr Vec3 block_size{0.075, 0.015, 0.025};
inline constexpr Vec3 on_the_floor{0, block_size.y / 2, 0};  // where such a block lies
inline constexpr double block_mass = density * 0.075 * 0.015 * 0.025;
inline constexpr RunOptions one_cpu{Backend::cpu, 1};

/// No gravity, no floor, no sleep, and one material, "m".
Scene open_space(double friction = 0.4, double restitution = 0);
/// The same with gravity and a floor.
Scene on_floor(double friction = 0.4, double restitution = 0);
Scene tower_scene(int levels = 18, double friction = 0.4);
/// Boxes and balls of many sizes, thrown into a bin.
Scene jumble(unsigned seed, int count, double restitution = 0.3);

BodyDef box(const std::string& name, const Vec3& position, const Vec3& size = block_size);
BodyDef ball(const std::string& name, const Vec3& position, double radius = 0.02);
BodyDef fixed(BodyDef body);
BodyDef moving(BodyDef body, const Vec3& velocity, const Vec3& angular_velocity = Vec3(0));
BodyDef turned(BodyDef body, const Vec3& axis, double degrees);

void run(World& world, double seconds);
/// By way of a checkpoint.
World reopened(const World& world, const RunOptions& options = one_cpu);
BodyId id_of(const World& world, const std::string& name);
BodyState state_of(const World& world, const std::string& name);
/// The furthest that any body still there is from where it was.
double furthest(const World& world, const std::vector<BodyState>& before);

/// About its own centre.
Vec3 angular_momentum(const BodyState& state, const Shape& shape);
double mass_of(const Shape& shape);
double kinetic_energy(const BodyState& state, const Shape& shape);
/// How deep two true shapes overlap; negative when they are apart.
double overlap(const BodyState& a, const Shape& a_shape, const BodyState& b, const Shape& b_shape);

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}
  double between(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }
  Vec3 vector(double reach) { return {between(-reach, reach), between(-reach, reach), between(-reach, reach)}; }
  Quat rotation() { return glm::normalize(Quat{between(-1, 1), vector(1)}); }

 private:
  std::mt19937 engine_;
};

/// The message of the E that `action` throws.
template <class E, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const E& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// It has raised no warning.
testing::AssertionResult is_calm(const World& world);
testing::AssertionResult mentions(const std::string& text, const std::string& part);
testing::AssertionResult near(const Vec3& actual, const Vec3& expected, double tolerance);

/// For tests that run on each back end. Where CUDA is not there, its cases are skipped.
class OnBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;
};
std::string backend_name(const testing::TestParamInfo<Backend>& info);

/// An empty folder that lasts as long as the test.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder(Folder&&) = delete;
  Folder& operator=(const Folder&) = delete;
  Folder& operator=(Folder&&) = delete;
  ~Folder();

  [[nodiscard]] std::string path(const std::string& name) const { return path_ / name; }
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] int files() const;

 private:
  std::filesystem::path path_;
};

}  // namespace clatter::test
