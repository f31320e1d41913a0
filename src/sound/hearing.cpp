#include "sound/hearing.hpp"

#include <algorithm>
#include <numbers>
#include <tuple>

#include "model/materials.hpp"

namespace clatter::sound {
namespace {

constexpr double air_speed = 343;          // m/s
constexpr double one_blow = 0.002;         // s: the ear takes a pair's impulses within this time for one
constexpr double least_slip = 0.05;        // radii a second; slower than this, contacts only ring on their springs
constexpr std::size_t most_knocks = 24;    // in a step
constexpr std::size_t most_scrapes = 4;    // likewise
constexpr std::size_t most_listed = 2000;  // bodies; listing the contacts of more would slow each step

/// A material has no modulus, so its density says what it is taken for.
struct Stuff {
  double densest, speed, loss;  // kg/m^3; of sound along a bar, m/s
};
constexpr std::array<Stuff, 4> stuffs{{{900, 4000, 0.03},      // wood
                                       {2000, 2000, 0.02},     // plastic
                                       {4000, 5000, 0.003},    // glass and stone
                                       {1e9, 5000, 0.0008}}};  // metal

double radius_of(const Vec3& size) { return std::cbrt(size.x * size.y * size.z) / 2; }

Sounds loudest(Sounds sounds, std::size_t most) {
  std::ranges::stable_sort(sounds, std::greater(), &Sound::strength);
  sounds.erase(sounds.begin() + std::min(std::ssize(sounds), static_cast<std::ptrdiff_t>(most)), sounds.end());
  return sounds;
}

}  // namespace

Voice voice_of(const Vec3& size, double density) {
  const Stuff& stuff = *std::ranges::lower_bound(stuffs, density, {}, &Stuff::densest);
  const double length = std::max({size.x, size.y, size.z});
  const double thickness = std::min({size.x, size.y, size.z});
  // Kirchhoff's jolted sphere, and Euler and Bernoulli's free bar.
  return {air_speed / (2 * std::numbers::pi * radius_of(size)), 1.028 * stuff.speed * thickness / (length * length),
          stuff.loss};
}

void Hearing::prepare(World& world, bool edited) {
  world.record_impacts(true);
  if (sources_ && !edited) return;
  sources_.emplace();
  const Scene scene = world.scene();
  for (const BodyDef& body : scene.bodies) {
    const BodyId id = world.find(body.name).value_or(BodyId{});
    if (std::isinf(world.mass(id))) continue;
    const double density = model::material_in(scene, body.material).density;
    const auto [low, high] = bounds_of(body.shape);
    const Vec3 size = glm::max(high - low, glm::distance(low, high) / 100);  // a flat sheet has no thickness
    sources_->emplace(id, Source{voice_of(size, density), radius_of(size), world.mass(id)});
  }
}

const Hearing::Source* Hearing::source_of(BodyId body) const {
  return sources_ && sources_->contains(body) ? &sources_->at(body) : nullptr;
}

void Hearing::add_pair(Sounds& sounds, Sound sound, std::pair<BodyId, BodyId> pair, const auto& speed_of) const {
  for (const auto& [own, other] : {pair, std::pair(pair.second, pair.first)}) {
    // What cannot move is as loud as what meets it.
    const Source* const moving = source_of(own);
    const Source* const shaken = moving != nullptr ? moving : source_of(other);
    if (shaken == nullptr) return;
    sound.voice = moving != nullptr ? moving->voice : table_voice;
    sound.strength = speed_of(shaken->mass) * shaken->radius;
    sounds.push_back(sound);
  }
}

Sounds Hearing::knocks(const World& world) const {
  const double start = world.time() - world.step_time();
  std::map<std::tuple<BodyId, BodyId, int>, Impact> blows;
  for (const Impact& impact : world.impacts()) {
    const auto [blow, fresh] =
        blows.try_emplace({impact.first, impact.second, static_cast<int>((impact.time - start) / one_blow)}, impact);
    if (!fresh) blow->second.impulse += impact.impulse;
  }
  Sounds sounds;
  for (const auto& [key, blow] : blows) {
    const double impulse = glm::length(blow.impulse);
    add_pair(sounds, {Sound::Kind::knock, std::max(blow.time - start, 0.0), blow.point, 0, {}},
             {blow.first, blow.second}, [&](double mass) { return impulse / mass; });
  }
  return loudest(std::move(sounds), most_knocks);
}

Sounds Hearing::scrapes(const World& world) const {
  if (!sources_ || sources_->size() > most_listed) return {};
  struct Motion {
    Vec3 centre{0}, velocity{0}, angular_velocity{0};
  };
  std::map<BodyId, Motion> motions;
  for (const BodyState& state : world.states()) {
    if (!state.asleep) motions[state.id] = {world.centre_of_mass(state), state.velocity, state.angular_velocity};
  }
  if (motions.empty()) return {};
  const auto velocity_at = [&](BodyId body, const Vec3& point) {
    const Motion& motion = motions[body];
    return motion.velocity + glm::cross(motion.angular_velocity, point - motion.centre);
  };

  struct Slide {
    double power = 0;
    Vec3 place{0};
  };
  std::map<std::pair<BodyId, BodyId>, Slide> slides;
  for (const Contact& contact : world.contacts()) {
    const Source* const source = source_of(source_of(contact.first) != nullptr ? contact.first : contact.second);
    Vec3 slip = velocity_at(contact.first, contact.point) - velocity_at(contact.second, contact.point);
    slip -= contact.normal * glm::dot(slip, contact.normal);
    if (source == nullptr || glm::length(slip) < least_slip * source->radius) continue;
    Slide& slide = slides[std::minmax(contact.first, contact.second)];
    slide = {slide.power - glm::dot(contact.force, slip), contact.point};
  }
  Sounds sounds;
  for (const auto& [pair, slide] : slides) {
    // The speed that the body would have from the work that friction did in this step.
    const double work = slide.power * world.step_time();
    if (work > 0)
      add_pair(sounds, {Sound::Kind::scrape, 0, slide.place, 0, {}}, pair,
               [&](double mass) { return std::sqrt(2 * work / mass); });
  }
  return loudest(std::move(sounds), most_scrapes);
}

Sounds Hearing::hear(const World& world) const {
  Sounds sounds = knocks(world);
  std::ranges::copy(scrapes(world), std::back_inserter(sounds));
  return sounds;
}

std::optional<Sound> Hearing::touch(const World& world, BodyId body, double speed) const {
  const Source* const source = source_of(body);
  if (source == nullptr || !world.contains(body)) return {};
  return Sound{Sound::Kind::knock, 0, world.state(body).position, speed * source->radius, source->voice};
}

}  // namespace clatter::sound
