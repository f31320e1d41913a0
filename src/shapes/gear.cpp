// A spur gear with the involute teeth of ISO 53: a pressure angle of 20 degrees, and 1 module above the pitch circle
// and 1.25 below it.
#include <numbers>

#include "base/checks.hpp"
#include "shapes/loops.hpp"

namespace clatter {
namespace shapes {
namespace {

constexpr double pressure_turns = 20.0 / 360;
constexpr double addendum = 1, dedendum = 1.25;  // modules
/// Along a flank, which then lies within a 400th of a module of the involute. By trial.
constexpr int flank_facets = 10;
constexpr int least_bore_sides = 64;
/// Of the root circle. By trial: the rim's triangles stay clear of a bore up to this.
constexpr double widest_bore_share = 0.9;

/// The flank from root to tip, of a tooth that is centred on +x, on the side that turning about +y meets first.
std::vector<Vec3> flank_of(double module, int teeth, double backlash) {
  constexpr double full_turn = 2 * std::numbers::pi;
  const double pitch_radius = module * teeth / 2;
  const double root = pitch_radius - dedendum * module;
  const Vec3 pressure = around_axis(1, pressure_turns, 0);
  const double base = pitch_radius * pressure.x;
  // The involute is the end of a string unwound from the base circle, by an angle that is called the roll.
  const auto roll_at = [&](double radius) { return std::sqrt(std::max(radius * radius / (base * base) - 1, 0.0)); };
  const double half_tooth = (std::numbers::pi * module / 2 - backlash) / (2 * pitch_radius);
  const double start = pressure_turns - (half_tooth + roll_at(pitch_radius)) / full_turn;

  std::vector<Vec3> flank;
  if (root < base) flank.push_back(around_axis(root, start, 0));
  for (int i = 0; i <= flank_facets; ++i) {
    const double roll = glm::mix(roll_at(root), roll_at(pitch_radius + addendum * module), 1.0 * i / flank_facets);
    const Vec3 leaves = around_axis(base, start + roll / full_turn, 0);
    flank.push_back(leaves + Vec3(-leaves.z, 0, leaves.x) * roll);
  }
  return flank;
}

/// Adds the tooth that points along `out`, and puts its two feet on the `root` loop.
void add_tooth(const std::vector<Vec3>& flank, const Vec3& out, double width, Loop& root, Skin& skin) {
  const auto at = [&](std::size_t i, double side, double end) {
    return out * flank[i].x + Vec3(-out.z, 0, out.x) * (side * flank[i].z) + Vec3(0, end * width / 2, 0);
  };
  const std::size_t tip = flank.size() - 1;
  for (std::size_t i = 0; i < tip; ++i) {
    for (const double s : {1.0, -1.0}) {
      skin.add(at(i, s, -s), at(i + 1, s, -s), at(i + 1, s, s), at(i, s, s));
      skin.add(at(i, s, s), at(i + 1, s, s), at(i + 1, -s, s), at(i, -s, s));
    }
  }
  skin.add(at(tip, 1, -1), at(tip, -1, -1), at(tip, -1, 1), at(tip, 1, 1));
  root.insert(root.end(), {at(0, 1, -1), at(0, -1, -1)});
}

}  // namespace
}  // namespace shapes

Mesh gear(double module, int teeth, double width, double bore, std::optional<double> backlash) {
  using shapes::Loop;
  base::check_range("module", module, {1e-5, 1, " m"});
  base::check_range("teeth", teeth, {6, 1000, ""});
  base::check_range("width", width, {module / 10, 1000 * module, " m"});
  if (bore != 0)
    base::check_range("bore", bore,
                      {module / 10, shapes::widest_bore_share * module * (teeth - 2 * shapes::dedendum), " m"});
  base::check_range("backlash", backlash, {0, module / 4, " m"});

  const std::vector<Vec3> flank = shapes::flank_of(module, teeth, backlash.value_or(module / 20));
  shapes::Skin skin;
  Loop low;
  for (const Vec3& out : shapes::round_loop(1, teeth, 0)) shapes::add_tooth(flank, out, width, low, skin);
  const Loop high = shapes::at_height(low, width / 2);
  for (std::size_t i = 1; i < low.size(); i += 2)
    skin.add(low[i], low[(i + 1) % low.size()], high[(i + 1) % low.size()], high[i]);
  if (bore == 0) {
    skin.cap(low, false);
    skin.cap(high, true);
    return skin.mesh();
  }
  // As many sides for each tooth, so that the gear is balanced.
  const Loop bore_low =
      shapes::round_loop(bore / 2, (shapes::least_bore_sides + teeth - 1) / teeth * teeth, -width / 2);
  const Loop bore_high = shapes::at_height(bore_low, width / 2);
  skin.join(high, bore_high);
  skin.join(bore_high, bore_low);
  skin.join(bore_low, low);
  return skin.mesh();
}

}  // namespace clatter
