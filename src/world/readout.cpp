#include "world/readout.hpp"

#include "kernels/samples.hpp"

namespace clatter::world {
namespace {

bool both_present(const Model& model, const kernels::Pair& pair) {
  return model.entries()[pair.first].present && model.entries()[pair.second].present;
}

}  // namespace

BodyState state_of(const Model& model, int index, const kernels::Sample& sample, double share) {
  return {.id = model.id_of(index),
          .position = sample.position,
          .orientation = sample.orientation,
          .velocity = sample.velocity,
          .angular_velocity = sample.angular_velocity,
          .contact_force = Vec3(sample.impulse) * (model.bodies()[index].mass / (share * step_seconds)),
          .asleep = sample.mode == kernels::Mode::asleep};
}

BodyState state_of(const Model& model, int index, const kernels::Body& body) {
  return state_of(model, index, kernels::sample_of(body, model.bodies()[index]), 1);
}

std::vector<Contact> read_contacts(const Model& model, const Storage& storage) {
  const std::vector<kernels::Body> bodies = storage.read_bodies();
  std::vector<Contact> contacts;
  for (const kernels::Pair& pair : storage.read_pairs()) {
    if (!both_present(model, pair)) continue;
    const kernels::Body& owner = bodies[kernels::owner_of(pair)];
    const Vec3 out_of_field = kernels::rotate(bodies[kernels::field_of(pair)].orientation, Vec3(pair.normal));
    const Vec3 normal = pair.flipped != 0 ? -out_of_field : out_of_field;
    const double radius = kernels::particle_radius(model.bodies()[pair.first]);
    double total = 0;
    for (int i = 0; i < pair.count; ++i) total += kernels::compression_of(pair.points[i]);
    for (int i = 0; i < pair.count; ++i) {
      const double compression = kernels::compression_of(pair.points[i]);
      if (compression == 0 && pair.points[i].depth <= 0) continue;
      const Vec3 friction = total > 0 ? Vec3(pair.stretch) * (compression / total) : Vec3(0);
      contacts.push_back({.first = model.id_of(pair.first),
                          .second = model.id_of(pair.second),
                          .point = owner.position +
                                   kernels::rotate(owner.orientation, Vec3(kernels::particle_of(pair, i))) -
                                   out_of_field * radius,
                          .normal = normal,
                          .depth = pair.points[i].depth,
                          .force = (normal * compression + friction) * static_cast<double>(pair.stiffness)});
    }
  }
  return contacts;
}

Statistics read_statistics(const Model& model, const Storage& storage) {
  Statistics statistics{};
  const std::vector<kernels::Voxelization> shapes = storage.voxelizations.read(model.voxels().voxelizations().size());
  const std::vector<kernels::Body> bodies = storage.read_bodies();
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const kernels::BodyModel& body = model.bodies()[i];
    if (!model.entries()[i].present || body.kind == kernels::ShapeKind::plane) continue;
    const kernels::Voxelization& shape = shapes[body.voxelization];
    ++statistics.bodies;
    statistics.asleep += bodies[i].mode == kernels::Mode::asleep ? 1 : 0;
    statistics.particles += shape.lattice_count + (body.kind == kernels::ShapeKind::sphere ? 1 : shape.edge_count);
  }
  for (const kernels::Pair& pair : storage.read_pairs()) {
    if (pair.count == 0 || !both_present(model, pair)) continue;
    ++statistics.patches;
    statistics.max_penetration = std::max<double>(statistics.max_penetration, kernels::depth_of(pair));
  }
  statistics.too_soft = storage.host_control.ladder.exceeded == kernels::too_soft_frames;
  statistics.stage_seconds.insert(storage.device.timings().begin(), storage.device.timings().end());
  return statistics;
}

std::vector<Digest> digest_bodies(const Storage& storage) {
  const std::vector<kernels::Body> bodies = storage.read_bodies();
  std::vector<Digest> digests(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) digests[i].add(bodies[i]);
  for (const kernels::Pair& pair : storage.read_pairs()) digests[pair.first].add(pair);
  return digests;
}

}  // namespace clatter::world
