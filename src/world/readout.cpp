#include "world/readout.hpp"

#include "clatter/errors.hpp"
#include "kernels/output/samples.hpp"

namespace clatter::world {
namespace {

/// Those between bodies that are still there.
std::vector<kernels::Patch> read_patches(const model::Model& model, const Storage& storage) {
  const std::vector<kernels::Patch> pool = storage.read_pool();
  std::vector<kernels::Patch> patches;
  for (const kernels::Pair& pair : storage.read_pairs()) {
    if (model.entries()[pair.first].present && model.entries()[pair.second].present)
      std::ranges::copy(std::span(pool).subspan(pair.first_patch, pair.patch_count), std::back_inserter(patches));
  }
  return patches;
}

/// Calls visit(pair, list, whether the list's particles are the second body's) for bodies that are still there.
template <class Visit>
void for_lists(const model::Model& model, const Storage& storage, const Visit& visit) {
  const std::vector<kernels::ParticleList> lists = storage.read_lists();
  if (lists.empty()) return;
  const std::vector<kernels::Pair> pairs = storage.read_pairs();
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const kernels::Pair& pair = pairs[i / 2];
    if (lists[i].count > 0 && model.entries()[pair.first].present && model.entries()[pair.second].present)
      visit(pair, lists[i], i % 2 == 1);
  }
}

void add_loaded_particles(const model::Model& model, const Storage& storage, const std::vector<kernels::Body>& bodies,
                          std::vector<Contact>& contacts) {
  const PersistentLists pools = storage.read_persistent_lists();
  for_lists(model, storage, [&](const kernels::Pair& pair, const kernels::ParticleList& list, bool flipped) {
    const kernels::Body& owner = bodies[flipped ? pair.second : pair.first];
    const Quat& field = bodies[flipped ? pair.first : pair.second].orientation;
    const double sign = flipped ? -1 : 1;
    const auto add = [&](const auto& particle, const glm::vec3& place) {
      const double compression = kernels::spring_compression(particle);
      if (compression == 0 || particle.area == 0) return;
      const Vec3 out_of_field = kernels::rotate(field, Vec3(particle.normal));
      const Vec3 centre = Vec3(list.origin) + Vec3(place);
      const Vec3 force = out_of_field * compression + kernels::rotate(field, Vec3(particle.stretch));
      contacts.push_back({.first = model.id_of(pair.first),
                          .second = model.id_of(pair.second),
                          .point = owner.position + kernels::rotate(owner.orientation, centre) -
                                   out_of_field * static_cast<double>(particle.radius),
                          .normal = out_of_field * sign,
                          .depth = particle.depth,
                          .force = force * (sign * kernels::stiffness_of(list, particle))});
    };
    if (kernels::has_probes(model.bodies().data(), pair)) {
      pools.for_probes(list, [&](const kernels::ProbeEntry& /*entry*/, const kernels::ListedProbe* probe) {
        if (probe != nullptr) add(*probe, probe->centre);
      });
      return;
    }
    for (int i = 0; i < list.count; ++i) {
      const kernels::ListedParticle particle = kernels::listed_particle(&pools.tiles[list.first_tile], i);
      add(particle, particle.centre + particle.span * particle.slide);
    }
  });
}

double deepest_grain(const Storage& storage) {
  const PersistentGrains persistent = storage.read_persistent_grains();
  const std::vector<kernels::Grain>& grains = persistent.records.grains;
  double deepest = 0;
  for (const kernels::GrainBodyContact& contact : persistent.body_contacts)
    deepest = std::max<double>(deepest, -contact.gap);
  for (std::size_t i = 0; i < grains.size(); ++i) {
    for (const kernels::GrainPair& pair :
         std::span(persistent.neighbours)
             .subspan(persistent.lists[i].first_neighbour, persistent.lists[i].neighbours)) {
      const kernels::Grain& other = grains[pair.other];
      deepest = std::max(deepest, grains[i].radius + other.radius - glm::distance(grains[i].position, other.position));
    }
  }
  return deepest;
}

}  // namespace

BodyState state_of(const model::Model& model, int index, const kernels::Sample& sample, double share) {
  const model::Entry& entry = model.entries()[index];
  const Quat orientation = entry.solid ? sample.orientation * glm::conjugate(entry.axes()) : sample.orientation;
  const auto [force, torque] = kernels::contact_load(sample, model.bodies()[index], share * model.step_time());
  return {.id = model.id_of(index),
          .position = entry.solid ? sample.position - kernels::rotate(orientation, entry.centre()) : sample.position,
          .orientation = orientation,
          .velocity = sample.velocity,
          .angular_velocity = sample.angular_velocity,
          .contact_force = force,
          .asleep = sample.mode == kernels::BodyMode::asleep,
          .contact_torque = torque};
}

BodyState state_of(const model::Model& model, int index, const kernels::Body& body) {
  return state_of(model, index, kernels::sample_of(body, model.bodies()[index]), 1);
}

std::vector<Contact> contacts_of(const kernels::Patch& patch, const kernels::Body& owner, const kernels::Body& field) {
  const Vec3 out_of_field = kernels::rotate(field.orientation, Vec3(patch.normal));
  const Vec3 normal = patch.flipped != 0 ? -out_of_field : out_of_field;
  const double radius = patch.radius;
  double total = 0;
  for (int i = 0; i < patch.count; ++i) total += kernels::compression_of(patch.points[i]);
  std::vector<Contact> contacts;
  for (int i = 0; i < patch.count; ++i) {
    const double compression = kernels::compression_of(patch.points[i]);
    if (compression == 0 && patch.points[i].depth <= 0) continue;
    const Vec3 friction = total > 0 ? Vec3(patch.stretch) * (compression / total) : Vec3(0);
    contacts.push_back({.first = {},
                        .second = {},
                        .point = owner.position +
                                 kernels::rotate(owner.orientation, Vec3(kernels::particle_of(patch, i))) -
                                 out_of_field * radius,
                        .normal = normal,
                        .depth = patch.points[i].depth,
                        .force = (normal * compression + friction) * static_cast<double>(patch.stiffness)});
  }
  return contacts;
}

std::vector<Contact> read_contacts(const model::Model& model, const Storage& storage) {
  const std::vector<kernels::Body> bodies = storage.read_bodies();
  std::vector<Contact> contacts;
  for (const kernels::Patch& patch : read_patches(model, storage)) {
    for (Contact contact : contacts_of(patch, bodies[kernels::owner_of(patch)], bodies[kernels::field_of(patch)])) {
      contact.first = model.id_of(patch.first);
      contact.second = model.id_of(patch.second);
      contacts.push_back(contact);
    }
  }
  add_loaded_particles(model, storage, bodies, contacts);
  return contacts;
}

Statistics read_statistics(const model::Model& model, const Storage& storage) {
  Statistics statistics{};
  const std::vector<kernels::Voxelization> shapes = storage.read_shapes(model);
  const std::vector<kernels::Body> bodies = storage.read_bodies();
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const kernels::BodyModel& body = model.bodies()[i];
    if (!model.entries()[i].present || body.kind == kernels::ShapeKind::plane) continue;
    const kernels::Voxelization& shape = shapes[body.voxelization];
    ++statistics.bodies;
    statistics.asleep += bodies[i].mode == kernels::BodyMode::asleep ? 1 : 0;
    if (const int group = model.entries()[i].group; group >= 0) {
      statistics.particles += model.grains().groups()[group].count;
    } else {
      statistics.particles +=
          model.particles_of(static_cast<int>(i), shape) + (body.kind == kernels::ShapeKind::sphere ? 1 : 0);
    }
  }
  for (const kernels::Patch& patch : read_patches(model, storage)) {
    ++statistics.patches;
    statistics.max_penetration = std::max<double>(statistics.max_penetration, kernels::depth_of(patch));
    for (const kernels::PatchPoint& point : std::span(&patch.points[0], patch.count))
      statistics.contact_particles += kernels::compression_of(point) > 0 ? 1 : 0;
  }
  for_lists(model, storage, [&](const kernels::Pair& /*pair*/, const kernels::ParticleList& list, bool /*flipped*/) {
    ++statistics.patches;
    statistics.max_penetration = std::max<double>(statistics.max_penetration, list.depth);
    statistics.contact_particles += list.loaded;
  });
  for (const kernels::Grain& grain : storage.read_grains())
    statistics.grains += grain.gone == 0 && model.grains().groups()[grain.group].body == kernels::no_index ? 1 : 0;
  statistics.particles += statistics.grains;
  statistics.max_penetration = std::max(statistics.max_penetration, deepest_grain(storage));
  statistics.memory = storage.device.held;
  statistics.too_soft = storage.host_control.substep_control.exceeded == kernels::too_soft_frames;
  statistics.stage_seconds.insert(storage.device.timings().begin(), storage.device.timings().end());
  return statistics;
}

std::vector<Impact> impacts_of(const model::Model& model, std::span<const kernels::LoggedImpact> log) {
  std::vector<Impact> impacts;
  for (const kernels::LoggedImpact& logged : log) {
    impacts.push_back({logged.time * model.step_time(), model.id_of(logged.first), model.id_of(logged.second),
                       logged.point, logged.normal, logged.impulse});
  }
  // Threads log them in any order.
  std::ranges::sort(impacts, {}, [](const Impact& one) {
    return std::tuple(one.time, one.first, one.second, one.impulse.x, one.impulse.y, one.impulse.z);
  });
  return impacts;
}

glm::dmat3 inertia_tensor(const model::Model& model, int index, const Quat& orientation) {
  const kernels::BodyModel& body = model.bodies()[index];
  const Vec3 moments = Vec3(body.inertia) * static_cast<double>(body.moment);
  const glm::dmat3 axes = glm::mat3_cast(orientation * model.entries()[index].axes());
  return glm::dmat3(axes[0] * moments.x, axes[1] * moments.y, axes[2] * moments.z) * glm::transpose(axes);
}

Totals read_totals(const model::Model& model, const Storage& storage, std::span<const BodyState> states) {
  Totals totals;
  const auto add = [&](double mass, const glm::dmat3& inertia, const Vec3& centre, const Vec3& velocity,
                       const Vec3& angular_velocity) {
    totals.translational += mass * glm::dot(velocity, velocity) / 2;
    totals.rotational += glm::dot(angular_velocity, inertia * angular_velocity) / 2;
    totals.potential -= mass * glm::dot(model.settings().gravity, centre);
    totals.momentum += velocity * mass;
    totals.angular_momentum += glm::cross(centre, velocity) * mass + inertia * angular_velocity;
  };
  for (const BodyState& state : states) {
    const model::Entry* entry = model.entry_of(state.id);  // it may have been removed since
    if (entry == nullptr) throw InputError("a state names no body of this world");
    if (entry->group >= 0 || !model.is_dynamic(state.id.index)) continue;
    add(model.bodies()[state.id.index].mass, inertia_tensor(model, state.id.index, state.orientation),
        state.position + state.orientation * entry->centre(), state.velocity, state.angular_velocity);
  }
  for (const kernels::Grain& grain : storage.read_grains()) {
    if (grain.gone != 0) continue;
    const int body = model.grains().groups()[grain.group].body;
    if (body != kernels::no_index && (!model.entries()[body].present || model.entries()[body].group != grain.group))
      continue;
    add(grain.mass, glm::dmat3(0.4 * grain.mass * grain.radius * grain.radius), grain.position, grain.velocity,
        grain.angular_velocity);
  }
  return totals;
}

std::vector<LooseGrains> read_grains(const model::Model& model, const Storage& storage) {
  const std::vector<kernels::Grain> grains = storage.read_grains();
  const std::vector<kernels::GrainGroup>& groups = model.grains().groups();
  std::vector<LooseGrains> result;
  std::vector<std::size_t> places(groups.size());
  for (int i = 0; std::cmp_less(i, groups.size()); ++i) {
    const kernels::GrainGroup& group = groups[i];
    if (group.body != kernels::no_index) continue;
    const int lead = i - group.after_lead;
    places[i] = lead == i ? result.size() : places[lead];
    if (places[i] == result.size())
      result.push_back({{model.grains().sets()[i].name, model.grains().sets()[i].material}, {}});
    const bool emitted = std::ranges::count(model.emitters(), lead, &model::Emitter::group) > 0;
    LooseGrains& loose = result[places[i]];
    for (int k = 0; k < group.count; ++k) {
      const kernels::Grain& grain = grains[group.first + k];
      if (grain.gone != 0) continue;
      loose.group.grains.push_back({grain.position, grain.velocity, grain.angular_velocity, grain.radius});
      loose.numbers.push_back(emitted ? grain.serial : k);
    }
  }
  return result;
}

std::vector<base::Digest> digest_bodies(const model::Model& model, const Storage& storage) {
  const std::vector<kernels::Body> bodies = storage.read_bodies();
  const std::vector<kernels::Patch> pool = storage.read_pool();
  std::vector<base::Digest> digests(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) digests[i].add(bodies[i]);
  const std::vector<kernels::Pair> pairs = storage.read_pairs();
  for (kernels::Pair pair : pairs) {
    for (const kernels::Patch& patch : std::span(pool).subspan(pair.first_patch, pair.patch_count))
      digests[pair.first].add(patch);
    pair.first_patch = 0;
    digests[pair.first].add(pair);
  }
  const std::vector<kernels::JointRecord> joints = storage.read_joints();
  for (std::size_t i = 0; i < joints.size(); ++i) digests[model.joints()[i].seat.bodies[1]].add(joints[i]);
  const PersistentLists particles = storage.read_persistent_lists();
  const std::vector<kernels::BodyModel> models = storage.arrays.read(storage.state.model.bodies, bodies.size());
  for (std::size_t i = 0; i < particles.lists.size(); ++i) {
    kernels::ParticleList list = particles.lists[i];
    if (list.count == 0) continue;
    base::Digest& digest = digests[pairs[i / 2].first];
    if (kernels::has_probes(models.data(), pairs[i / 2])) {
      particles.for_probes(list, [&](const kernels::ProbeEntry& entry, const kernels::ListedProbe* probe) {
        digest.add(entry);
        if (probe != nullptr) digest.add(*probe);
      });
    } else {
      for (int k = 0; k < list.count; ++k) digest.add(kernels::listed_particle(&particles.tiles[list.first_tile], k));
    }
    list.first_tile = 0;
    digest.add(list);
  }

  const PersistentGrains grains = storage.read_persistent_grains();
  for (const kernels::GrainGroup& group : grains.groups) digests.emplace_back().add(group);
  const auto digest_of = [&](int grain) -> base::Digest& {
    return digests[bodies.size() + grains.records.grains[grain].group];
  };
  for (int i = 0; std::cmp_less(i, grains.lists.size()); ++i) {
    const kernels::GrainLists& lists = grains.lists[i];
    digest_of(i).add(grains.records.grains[i]);
    digest_of(i).add(lists.covered);
    for (const kernels::GrainPair& pair : std::span(grains.neighbours).subspan(lists.first_neighbour, lists.neighbours))
      digest_of(i).add(pair);
    for (const kernels::GrainBodyContact& contact :
         std::span(grains.body_contacts).subspan(lists.first_body_contact, lists.body_contacts))
      digest_of(i).add(contact);
  }
  for (const kernels::SoftCluster& cluster : grains.records.clusters)
    digest_of(std::ranges::max(cluster.members)).add(cluster);
  return digests;
}

}  // namespace clatter::world
