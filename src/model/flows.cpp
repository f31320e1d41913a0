// The part of the model that makes grains, and counts those that sinks have taken.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "clatter/limits.hpp"
#include "model/builders.hpp"
#include "model/checks.hpp"
#include "model/obstacles.hpp"
#include "model/saved.hpp"
#include "shapes/scatter.hpp"
#include "shapes/tolerances.hpp"

namespace clatter::model {
namespace {

/// The grains that an emitter has yet to make. Each one's size goes by its number alone, so waiting for room does not
/// favour the small ones.
class Queue {
 public:
  Queue(const Emitter& emitter, double density, const Model& model)
      : emitter_(emitter),
        density_(density),
        seed_(shapes::Random(shapes::Random(model.settings().seed).bits() + emitter.group).bits()),
        due_(emitter.due_by(static_cast<double>(model.frame() + 1) * model.step_time()) - emitter.skipped) {
    draw();
  }

  /// Whether the next is due by the end of the frame. That leaves the total within half a grain of the rate.
  [[nodiscard]] bool is_due() const { return emitter_.mass + mass() / 2 <= due_; }
  [[nodiscard]] float radius() const { return radius_; }
  [[nodiscard]] float mass() const { return static_cast<float>(mass_of_ball(radius_, density_)); }
  [[nodiscard]] const Emitter& emitter() const { return emitter_; }
  shapes::Random& random() { return random_; }

  void advance() {
    emitter_.mass += mass();
    ++emitter_.count;
    draw();
  }

  void give_up() { emitter_.skipped += due_ - emitter_.mass; }

 private:
  void draw() {
    random_ = shapes::Random(shapes::Random(seed_ + emitter_.count).bits());
    const EmitterDef& definition = emitter_.definition;
    radius_ = static_cast<float>(definition.radius * (1 + definition.spread * (2 * random_.share() - 1)));
  }

  Emitter emitter_;
  double density_;
  std::uint64_t seed_;
  double due_;
  shapes::Random random_{0};
  float radius_ = 0;
};

/// The box of an emitter, and what is in it.
class Nozzle {
 public:
  Nozzle(const EmitterDef& emitter, const Model& model, std::span<const kernels::Grain> grains,
         std::span<const kernels::Body> bodies)
      : emitter_(emitter),
        reach_(model.grains().largest_diameter()),
        obstacles_(model, bodies, {emitter.min - reach_, emitter.max + reach_}),
        centres_(emitter.min, 2 * reach_) {
    for (const kernels::Grain& grain : grains) {
      const bool near = grain.position == glm::clamp(grain.position, emitter.min - reach_, emitter.max + reach_);
      const int body = model.grains().groups()[grain.group].body;
      if (near && grain.gone == 0 && (body == kernels::no_index || bodies[body].mode == kernels::BodyMode::soft))
        take(grain.position, grain.radius);
    }
  }

  std::optional<Vec3> take_place(double radius, shapes::Random& random) {
    for (int tries = 0; tries < shapes::most_emitter_tries; ++tries) {
      const Vec3 centre = glm::mix(emitter_.min, emitter_.max, (random.in_cube() + 1.0) / 2.0);
      bool clear = true;
      centres_.for_near(centre, reach_, [&](int i) {
        clear = clear && glm::distance(centre, centres_.points()[i]) > radius + radii_[i];
      });
      if (!clear || obstacles_.block(centre, radius)) continue;
      take(centre, radius);
      return centre;
    }
    return {};
  }

 private:
  void take(const Vec3& centre, double radius) {
    centres_.add(centre);
    radii_.push_back(radius);
  }

  const EmitterDef& emitter_;
  double reach_;
  Obstacles obstacles_;
  shapes::PointGrid centres_;
  std::vector<double> radii_;
};

/// The emitter's places, or with `empty` only those that have no grain.
std::vector<int> places_of(const Emitter& emitter, const GrainModel& model, std::span<const kernels::Grain> grains,
                           bool empty) {
  std::vector<int> places;
  for (int i = emitter.group; std::cmp_less(i, model.groups().size()); ++i) {
    const kernels::GrainGroup& group = model.groups()[i];
    for (int k = group.first; i - group.after_lead == emitter.group && k < group.first + group.count; ++k) {
      if (!empty || grains[k].gone != 0) places.push_back(k);
    }
  }
  return places;
}

/// Returns the definition with a name that none of the others has.
template <class Definition, class Others, class NameOf>
Definition named(Definition definition, const char* stem, const Others& others, const NameOf& name_of) {
  if (others.size() >= limits::devices)
    throw base::KeyError("name",
                         fmt::format("the world would be over the limit of {} {}s; use fewer", limits::devices, stem));
  definition.name = name_for(definition.name, stem, static_cast<int>(others.size()));
  if (std::ranges::count(others, definition.name, name_of) > 0)
    throw base::KeyError(
        "name", fmt::format("there is another {} {}; give each its own name", stem, base::quoted(definition.name)));
  return definition;
}

constexpr auto name_in_definition = [](const auto& record) -> const std::string& { return record.definition.name; };

}  // namespace

double Emitter::due_by(double time) const {
  return definition.rate * std::clamp(time - definition.time, 0.0, definition.duration);
}

void Model::add(const EmitterDef& emitter) {
  check(emitter);
  const int material = material_of("material", emitter.material);
  const double density = densities_[material];
  const Vec3 size = emitter.max - emitter.min + 2 * emitter.radius;
  const double one = mass_of_ball(emitter.radius, density);
  const double most =
      std::clamp(shapes::most_emitted_share * size.x * size.y * size.z * density, one, one * limits::grains) /
      step_time();
  if (emitter.rate > most)
    throw base::KeyError(
        "rate",
        fmt::format("a step's grains would not fit between min and max; give at most {:.3g} kg/s, or a larger box",
                    0.995 * most));
  Emitter added{named(emitter, "emitter", emitters_, name_in_definition)};
  added.skipped = added.due_by(static_cast<double>(frame_) * step_time());
  added.group = grains_.add(added.definition, density, surroundings(material));
  emitters_.push_back(added);
  changes_.tables = true;
}

void Model::add(const SinkDef& sink) {
  check(sink);
  sinks_.push_back({named(sink, "sink", sinks_, name_in_definition)});
  changes_.tables = true;
}

void Model::add(const Camera& camera) {
  check(camera);
  fixtures_.cameras.push_back(named(camera, "camera", fixtures_.cameras, &Camera::name));
}

bool Model::is_emitting() const {
  return std::ranges::any_of(emitters_, [&](const Emitter& emitter) {
    return Queue(emitter, densities_[grains_.groups()[emitter.group].material], *this).is_due();
  });
}

bool Model::make_room(std::span<const kernels::Grain> grains) {
  constexpr long long fewest = 64;
  const int before = grains_.count();
  for (const Emitter& emitter : emitters_) {
    long long lacking = -std::ssize(places_of(emitter, grains_, grains, true));
    for (Queue queue(emitter, densities_[grains_.groups()[emitter.group].material], *this); queue.is_due();
         queue.advance())
      ++lacking;
    // Each time, every grain's lists are made again. Empty places cost time too, so it grows by a quarter.
    const long long more = std::max({lacking, std::ssize(places_of(emitter, grains_, grains, false)) / 4LL, fewest});
    if (lacking > 0 && grains_.count() + more <= limits::grains)
      grains_.add_places(emitter.group, static_cast<int>(more));
  }
  changes_.tables = changes_.tables || grains_.count() > before;
  return grains_.count() > before;
}

std::span<kernels::Grain> Model::emit(std::span<kernels::Grain> grains, std::span<const kernels::Body> bodies) {
  std::size_t first = grains.size();
  std::size_t last = 0;
  for (Emitter& emitter : emitters_) {
    Queue queue(emitter, densities_[grains_.groups()[emitter.group].material], *this);
    if (!queue.is_due()) continue;
    const EmitterDef& definition = emitter.definition;
    Nozzle nozzle(definition, *this, grains, bodies);
    for (const std::size_t place : places_of(emitter, grains_, grains, true)) {
      const std::optional<Vec3> centre =
          queue.is_due() ? nozzle.take_place(queue.radius(), queue.random()) : std::nullopt;
      if (!centre) break;
      kernels::Grain& grain = grains[place];
      if (grain.gone > 0) {
        ++sinks_[grain.gone - 1].count;
        sinks_[grain.gone - 1].mass += grain.mass;
      }
      const Vec3 velocity = definition.velocity + queue.random().in_ball() * definition.speed;
      grain = {*centre,
               velocity,
               Vec3(0),
               queue.radius(),
               queue.mass(),
               grain.group,
               0,
               0,
               static_cast<int>(queue.emitter().count)};
      first = std::min(first, place);
      last = std::max(last, place + 1);
      queue.advance();
    }
    if (queue.is_due()) {
      queue.give_up();
      warn({"emitter",
            static_cast<double>(frame_) * step_time(),
            {definition.name},
            fmt::format(
                "the emitter {} had no room, and makes less than its rate while that lasts; see whether something "
                "blocks it, or give it a larger box or a higher velocity",
                base::quoted(definition.name))});
    }
    emitter = queue.emitter();
  }
  return first < last ? grains.subspan(first, last - first) : std::span<kernels::Grain>();
}

std::vector<Flow> Model::flows(std::span<const kernels::Grain> grains) const {
  std::vector<Flow> flows;
  flows.reserve(emitters_.size() + sinks_.size());
  for (const Emitter& emitter : emitters_)
    flows.push_back({emitter.definition.name, false, emitter.count, emitter.mass});
  for (const Sink& sink : sinks_) flows.push_back({sink.definition.name, true, sink.count, sink.mass});
  for (const kernels::Grain& grain : grains) {
    if (grain.gone <= 0) continue;
    Flow& flow = flows[emitters_.size() + grain.gone - 1];
    ++flow.count;
    flow.mass += grain.mass;
  }
  return flows;
}

void Model::take_back_flows(const Saved& saved) {
  for (const Sink& sink : saved.sinks) add(sink.definition);
  sinks_ = saved.sinks;
  const std::vector<kernels::GrainGroup>& groups = grains_.groups();
  for (const Emitter& emitter : saved.emitters) {
    check(emitter.definition);
    require_valid(is_index(emitter.group, groups.size()) && groups[emitter.group].body == kernels::no_index &&
                      emitter.due_by(static_cast<double>(frame_ + 1) * step_time()) - emitter.skipped - emitter.mass <=
                          2.0 * limits::grains *
                              mass_of_ball(emitter.definition.radius, densities_[groups[emitter.group].material]),
                  "an emitter");
    grains_.expect(emitter.definition);
  }
  emitters_ = saved.emitters;
  for (const kernels::Grain& grain : saved.grains.grains)
    require_valid(grain.gone >= kernels::unborn && std::cmp_less_equal(grain.gone, sinks_.size()), "a grain");
}

}  // namespace clatter::model
