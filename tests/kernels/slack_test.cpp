// The slack that lets a pair be passed over, against a look at the pair.

#include "kernels/narrowphase/pair_slack.hpp"
#include "tests/support.hpp"

namespace clatter::test {
namespace {

/// Two planks, a kilometre from the origin, whose last search found them `clearance` apart.
class TwoPlanks {
 public:
  static constexpr float clearance = 0.02F;

  explicit TwoPlanks(Random& random) {
    for (int i = 0; i < 2; ++i) {
      models_[i].radius = static_cast<float>(random.between(0.02, 0.3));
      bodies_[i].position = Vec3(1000) + random.vector(0.2);
      bodies_[i].orientation = random.rotation();
    }
    state_.group.control = {&control_};
    state_.model.bodies = {models_.data()};
    state_.bodies.start = bodies_.data();
    state_.scan.offsets = {offsets_.data()};
    state_.solver.motions = {motions_.data()};
    state_.pairs.pairs[0] = {&pair_};
    state_.pairs.briefs[0] = {&brief_};
    state_.pairs.sweeps = {sweeps_.data()};
    pair_.second = 1;
    pair_.clearance = clearance;
    kernels::PairMotion(state_, pair_).remember(pair_, clearance / 2);
    EXPECT_TRUE(kernels::is_clear(state_, 0, 0));
  }

  /// One collision step, in which each moves by its shift and turns by its rotation vector.
  void move(const std::array<Vec3, 2>& shifts, const std::array<Vec3, 2>& turns) {
    for (int i = 0; i < 2; ++i) {
      const glm::vec3 shift(shifts[i]);
      const glm::quat turn(glm::normalize(Quat(1, turns[i] / 2.0)));
      motions_[1 + i] = {kernels::row_of(shift), kernels::row_of(turn), {}, {}};
      sweeps_[i] = kernels::sweep_of(state_, i);
      bodies_[i].position += Vec3(shift);
      bodies_[i].orientation = glm::normalize(Quat(turn) * bodies_[i].orientation);
    }
    kernels::use_slack(state_, 0);
  }

  [[nodiscard]] float slack() const { return brief_.slack; }
  [[nodiscard]] float gap() const { return clearance - kernels::PairMotion(state_, pair_).moved; }

 private:
  kernels::Control control_{};
  std::array<kernels::BodyModel, 2> models_{};
  std::array<kernels::Body, 2> bodies_{};
  std::array<int, 2> offsets_{0, 1};
  std::array<kernels::Motion, 3> motions_{};
  std::array<kernels::Sweep, 2> sweeps_{};
  kernels::Pair pair_{};
  kernels::PairBrief brief_{0, 1, 0, 0};
  kernels::State state_{};
};

TEST(PairSlack, IsNoMoreThanALookWouldFind) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    TwoPlanks planks(random);
    // Each of the four motions is left out of half the trials, or the others would hide a bound that is too low.
    const double scale = std::pow(10.0, random.between(-4, -2));
    const auto some = [&](int bit, double reach) {
      return random.vector(reach * scale) * static_cast<double>((trial >> bit) % 2);
    };
    const std::array shifts{some(0, 1), some(1, 1)};
    const std::array turns{some(2, 4), some(3, 4)};
    for (int step = 0; step < 200 && planks.slack() > 0; ++step) {
      planks.move(shifts, turns);
      ASSERT_LE(planks.slack(), std::max(planks.gap(), 0.0F)) << "trial " << trial << ", step " << step;
    }
  }
}

TEST(PairSlack, LastsWhileTheTwoFallTogether) {
  Random random(2);
  TwoPlanks planks(random);
  for (int step = 0; step < 100; ++step) planks.move({Vec3(0, -0.01, 0), Vec3(0, -0.01, 0)}, {Vec3(0), Vec3(0)});
  EXPECT_GT(planks.slack(), 0.9 * TwoPlanks::clearance);
}

}  // namespace
}  // namespace clatter::test
