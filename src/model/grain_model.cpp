#include "model/grain_model.hpp"

#include <fmt/format.h>

#include <numbers>

#include "clatter/limits.hpp"
#include "kernels/narrowphase/materials.hpp"
#include "kernels/solver/substep_control.hpp"
#include "model/checks.hpp"
#include "shapes/tolerances.hpp"

namespace clatter::model {
namespace {

using std::numbers::pi;

/// Its size and mass are those of no grain, but must be sound ones.
kernels::Grain unborn_grain() { return {Vec3(0), Vec3(0), Vec3(0), 1, 1, 0, 0, kernels::unborn}; }

/// The substeps whose springs keep overlap small under the weight of `count` such grains, under their cohesion, and in
/// the hardest blow that they can be foreseen to take.
double substeps_for(const std::vector<kernels::Grain>& grains, double count, const Surroundings& around) {
  double mass = kernels::runaway;
  const Vec3 gravity = around.settings.gravity;
  double diameter = kernels::runaway;
  double speed_squared = 0;
  double top = -kernels::runaway;  // heights times the size of gravity
  double bottom = kernels::runaway;
  for (const kernels::Grain& grain : grains) {
    diameter = std::min(diameter, 2.0 * grain.radius);
    mass = std::min<double>(mass, grain.mass);
    speed_squared = std::max<double>(speed_squared, glm::dot(grain.velocity, grain.velocity));
    top = std::max(top, -glm::dot(grain.position, gravity));
    bottom = std::min(bottom, -glm::dot(grain.position, gravity));
  }
  const double weight = glm::length(gravity);
  const double load = std::min((top - bottom) / diameter, weight * std::sqrt(count)) + weight;
  const double speed = std::sqrt(speed_squared + 2 * (top - std::min(bottom, around.lowest * weight)));
  const double rate = std::max({std::sqrt(2 * load / (shapes::grain_overlap_share * diameter)),
                                std::sqrt(pi * around.cohesion / (shapes::grain_overlap_share * mass)),
                                speed / (shapes::struck_grain_overlap_share * diameter)});
  return rate / (kernels::grain_step_number * kernels::frame_rate);
}

/// For a dashpot that cannot pull and a damping z, the restitution is within 0.004 of 1 / (1 + pi (z + z^2)).
float damping_for(float restitution) {
  const double bounded = std::max<double>(restitution, shapes::least_grain_restitution);
  return static_cast<float>((std::sqrt(1 + 4 * (1 / bounded - 1) / pi) - 1) / 2);
}

}  // namespace

double mass_of_ball(double radius, double density) { return density * 4 * pi / 3 * radius * radius * radius; }

void GrainModel::check_room(long long count) const {
  if (count_ + count > limits::grains)
    throw base::KeyError("count",
                         fmt::format("the world would be over the limit of {} grains; use fewer", limits::grains));
}

/// A group's stiffness is fixed here, and from now on the world takes at least the substeps that it needs.
kernels::GrainGroup& GrainModel::add_group(std::vector<kernels::Grain> grains, GrainSet set, const Surroundings& around,
                                           double required_substeps) {
  const int substeps = std::min(kernels::substep_level_for(static_cast<float>(required_substeps)),
                                around.settings.substeps.value_or(kernels::most_substeps));
  least_substeps_ = std::max(least_substeps_, substeps);
  if (std::ranges::count(materials_, around.material) == 0) materials_.push_back(around.material);

  kernels::GrainGroup group{};
  group.body = kernels::no_index;
  group.material = around.material;
  group.linear_damping = static_cast<float>(around.settings.linear_damping);
  group.angular_damping = static_cast<float>(around.settings.angular_damping);
  group.mixes = static_cast<int>(std::ranges::find(materials_, around.material) - materials_.begin());
  group.rate = kernels::grain_step_number * static_cast<float>(kernels::frame_rate * substeps);
  return append(std::move(grains), std::move(set), group);
}

kernels::GrainGroup& GrainModel::append(std::vector<kernels::Grain> grains, GrainSet set, kernels::GrainGroup group) {
  group.first = count_;
  group.count = static_cast<int>(grains.size());
  for (kernels::Grain& grain : grains) {
    grain.group = static_cast<int>(groups_.size());
    if (grain.gone != 0) continue;
    smallest_ = std::min(smallest_, grain.radius);
    largest_ = std::max(largest_, grain.radius);
  }
  new_.grains.insert(new_.grains.end(), grains.begin(), grains.end());
  count_ += group.count;
  sets_.push_back(std::move(set));
  return groups_.emplace_back(group);
}

void GrainModel::add(const GrainsDef& grains, double density, const Surroundings& around) {
  check_room(std::ssize(grains.grains));
  std::vector<kernels::Grain> records;
  records.reserve(grains.grains.size());
  for (const Grain& grain : grains.grains) {
    records.push_back({grain.position, grain.velocity, grain.angular_velocity, static_cast<float>(grain.radius),
                       static_cast<float>(mass_of_ball(grain.radius, density)), 0, 0});
  }
  const std::string name = grains.name.empty() ? fmt::format("grains#{}", groups_.size()) : grains.name;
  const double substeps = substeps_for(records, static_cast<double>(records.size()), around);
  add_group(std::move(records), {name, grains.material, nullptr}, around, substeps);
}

void GrainModel::expect(const EmitterDef& emitter) {
  smallest_ = std::min(smallest_, static_cast<float>(emitter.radius * (1 - emitter.spread)));
  largest_ = std::max(largest_, static_cast<float>(emitter.radius * (1 + emitter.spread)));
}

int GrainModel::add(const EmitterDef& emitter, double density, const Surroundings& around) {
  check_room(1);
  // They may pile up from the ground to the emitter.
  const double radius = emitter.radius * (1 - emitter.spread);
  const Vec3 gravity = around.settings.gravity;
  const Vec3 top = glm::mix(emitter.min, emitter.max, glm::lessThan(gravity, Vec3(0)));
  const double height = gravity == Vec3(0) ? 0 : -glm::dot(top, glm::normalize(gravity));
  const Vec3 bottom = height > around.lowest ? top + glm::normalize(gravity) * (height - around.lowest)
                                             : emitter.min + emitter.max - top;
  const kernels::Grain highest{top,
                               Vec3(glm::length(emitter.velocity) + emitter.speed, 0, 0),
                               Vec3(0),
                               static_cast<float>(radius),
                               static_cast<float>(mass_of_ball(radius, density)),
                               0,
                               0};
  kernels::Grain lowest = highest;
  lowest.position = bottom;
  const double count =
      emitter.rate * std::min(emitter.duration, std::max(around.settings.duration, 1.0)) / highest.mass;
  expect(emitter);
  add_group({unborn_grain()}, {emitter.name, emitter.material, nullptr}, around,
            substeps_for({highest, lowest}, count, around));
  return static_cast<int>(groups_.size()) - 1;
}

void GrainModel::add_places(int lead, int count) {
  kernels::GrainGroup group = groups_[lead];
  group.after_lead = static_cast<int>(groups_.size()) - lead;
  append(std::vector(count, unborn_grain()), sets_[lead], group);
}

int GrainModel::add(const BodyDef& definition, const kernels::Body& body, const kernels::BodyModel& model, int index,
                    const std::shared_ptr<const shapes::SoftLattice>& lattice, const Surroundings& around) {
  check_room(std::ssize(lattice->sites));
  // The clusters' energy is that of a solid with Young's modulus E = density (rate x spacing / 2)^2.
  constexpr double stiffest_modulus = 1e6;
  const double density = model.mass / lattice->solid->geometry.volume;
  const double rate = 2 * definition.stiffness * std::sqrt(stiffest_modulus / density) / lattice->spacing;
  const double required_substeps = std::ceil(rate / (kernels::elastic_step_number * kernels::frame_rate));
  if (required_substeps > around.settings.substeps.value_or(kernels::most_substeps)) {
    throw base::KeyError(
        "stiffness",
        fmt::format("a soft body this stiff and this fine needs {} substeps; set world.substeps to that, or lower its "
                    "stiffness, or use a larger world.spacing",
                    required_substeps));
  }

  std::vector<kernels::Grain> grains;
  const float mass = model.mass / static_cast<float>(lattice->sites.size());
  for (kernels::SoftSite site : lattice->sites) {
    const Vec3 arm = kernels::rotate(body.orientation, Vec3(site.rest));
    grains.push_back({body.position + arm, definition.velocity + glm::cross(definition.angular_velocity, arm), Vec3(0),
                      static_cast<float>(lattice->radius), mass, 0, 0});
    for (int& cluster : site.clusters) cluster += clusters_;
    new_.sites.push_back(site);
  }
  for (kernels::SoftCluster cluster : lattice->clusters) {
    for (int& member : cluster.members) member += member >= 0 ? count_ : 0;
    cluster.orientation = body.orientation;
    new_.clusters.push_back(cluster);
  }
  const double substeps = std::max(
      required_substeps,
      substeps_for(grains, static_cast<double>(grains.size()), {around.settings, around.material, around.lowest, 0}));
  kernels::GrainGroup& group =
      add_group(std::move(grains), {definition.name, definition.material, lattice}, around, substeps);
  group.body = index;
  group.linear_damping = model.linear_damping;
  group.first_site = sites_;
  group.spacing = static_cast<float>(lattice->spacing);
  group.elastic_rate = static_cast<float>(rate);
  group.yield_strain = static_cast<float>(definition.yield_strain.value_or(1e6));
  sites_ += group.count;
  clusters_ += static_cast<int>(lattice->clusters.size());
  return static_cast<int>(groups_.size()) - 1;
}

std::vector<kernels::GrainMix> GrainModel::mixes(const std::vector<kernels::ContactMaterial>& materials,
                                                 const std::vector<kernels::MaterialOverride>& overrides) const {
  kernels::Model tables{};
  tables.materials = {const_cast<kernels::ContactMaterial*>(materials.data())};
  tables.overrides = {const_cast<kernels::MaterialOverride*>(overrides.data())};
  tables.override_count = static_cast<int>(overrides.size());
  std::vector<kernels::GrainMix> result;
  for (const int own : materials_) {
    for (int other = 0; std::cmp_less(other, materials.size()); ++other) {
      const kernels::ContactMaterial material = kernels::material_between(tables, own, other);
      result.push_back({material.friction, material.rolling_friction, damping_for(material.restitution),
                        static_cast<float>(2 * pi * material.cohesion)});
    }
  }
  return result;
}

}  // namespace clatter::model
