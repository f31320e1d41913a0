#include "clatter/drawing.hpp"

#include "kernels/stages/all.hpp"
#include "world/engine.hpp"

namespace clatter {
namespace {

static_assert(Instance::sphere == static_cast<int>(kernels::ShapeKind::sphere) &&
              Instance::plane == static_cast<int>(kernels::ShapeKind::plane));

/// The particles of the first bodies, up to and including the one that reaches `most`.
std::pair<int, std::size_t> count_particles(World::Engine& engine, std::size_t most) {
  engine.flush();
  const model::Model& model = engine.model;
  const auto shapes = engine.storage.read_shapes(model);
  std::size_t total = 0;
  int body = 0;
  for (; body < engine.storage.state.group.body_count && total < most; ++body) {
    if (!model.entries()[body].present || model.entries()[body].group >= 0 ||
        model.bodies()[body].kind == kernels::ShapeKind::plane)
      continue;
    total += model.particles_of(body, shapes[model.bodies()[body].voxelization]);
  }
  return {body, std::min(total, most)};
}

template <class Stage, class Record>
void write(World::Engine& engine, const Vec3& origin, std::span<Record> records, Memory memory) {
  if (records.empty()) return;
  world::Storage& storage = engine.storage;
  kernels::Drawing& drawing = storage.state.output.drawing;
  drawing.origin = origin;
  drawing.count = static_cast<int>(records.size());
  drawing.placed = storage.placed;
  const bool direct = memory == Memory::device || !engine.device->queues();
  drawing.target = direct ? static_cast<void*>(records.data()) : storage.drawn.reserve(records.size_bytes());
  engine.launch<Stage>(drawing.count);
  if (direct) {
    static_cast<void>(storage.device_control());  // waits for the kernel
  } else {
    engine.device->download(records.data(), drawing.target, records.size_bytes());
  }
}

}  // namespace

std::size_t instance_count(const World& world) { return engine_of(world).model.bodies().size(); }

std::size_t particle_count(const World& world) {
  return count_particles(engine_of(world), std::numeric_limits<std::size_t>::max()).second;
}

std::size_t grain_count(const World& world) { return engine_of(world).model.grains().count(); }

std::vector<DrawnShape> drawn_shapes(const World& world) {
  const model::Model& model = engine_of(world).model;
  std::vector<DrawnShape> drawn;
  std::map<const shapes::Solid*, std::size_t> places;
  for (int body = 0; std::cmp_less(body, model.entries().size()); ++body) {
    const model::Entry& entry = model.entries()[body];
    if (!entry.present) continue;
    if (entry.group >= 0) {
      drawn.push_back({model.grains().sets()[entry.group].lattice->skin(),
                       entry.solid->sheet_thickness > 0,
                       {body},
                       model.grains().groups()[entry.group].first,
                       model.grains().sets()[entry.group].lattice->paint()});
    } else if (!kernels::is_simple(model.bodies()[body].kind)) {
      const shapes::Solid& solid =
          entry.has_collision_shape() ? *entry.solid : *model.voxels().solids()[model.bodies()[body].voxelization];
      const auto [place, fresh] = places.try_emplace(&solid, drawn.size());
      if (fresh) drawn.push_back({solid.vertices(), solid.sheet_thickness > 0, {}, -1, solid.paint()});
      drawn[place->second].bodies.push_back(body);
    }
  }
  return drawn;
}

void write_grains(const World& world, const Vec3& origin, std::span<Particle> grains, Memory memory) {
  World::Engine& engine = engine_of(world);
  engine.flush();
  write<kernels::WriteGrains>(engine, origin, grains.first(std::min(grains.size(), grain_count(world))), memory);
}

void write_instances(const World& world, const Vec3& origin, std::span<Instance> instances, Memory memory) {
  World::Engine& engine = engine_of(world);
  engine.gather();
  engine.storage.upload_control();  // after a restore, it alone says which pairs are current
  write<kernels::WriteInstances>(engine, origin, instances.first(std::min(instances.size(), instance_count(world))),
                                 memory);
}

void write_states(const World& world, const Vec3& origin, std::span<StateRow> rows, Memory memory) {
  World::Engine& engine = engine_of(world);
  engine.flush();
  engine.groups.sum_loads();
  engine.storage.write_offsets(engine.model);
  write<kernels::WriteStates>(engine, origin, rows.first(std::min(rows.size(), instance_count(world))), memory);
}

void write_particles(const World& world, const Vec3& origin, std::span<Particle> particles, Memory memory) {
  constexpr std::size_t most = 1'000'000'000;  // the scan counts in 32 bits
  World::Engine& engine = engine_of(world);
  const auto [bodies, count] = count_particles(engine, std::min(particles.size(), most));
  if (count == 0) return;
  engine.gather();
  kernels::State& state = engine.storage.state;
  state.output.drawing.bodies = bodies;
  engine.storage.upload_control();  // it says which lists are current
  engine.launch<kernels::CountParticles>(state.group.body_count);
  engine.storage.scan(kernels::CountParticles::label, state.group.body_count);
  write<kernels::WriteParticles>(engine, origin, particles.first(count), memory);
}

}  // namespace clatter
