#include "clatter/batch.hpp"

#include <fmt/format.h>

#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "world/engine.hpp"

namespace clatter {

namespace {

std::vector<world::Member> members_of(std::span<World> worlds, Mask mask) {
  if (!mask.empty() && mask.size() != worlds.size())
    throw InputError(
        fmt::format("mask: it has {} flags; give one for each of the {} worlds", mask.size(), worlds.size()));
  std::vector<world::Member> members;
  for (int i = 0; std::cmp_less(i, worlds.size()); ++i) {
    if (mask.empty() || mask[i] != 0) members.push_back({&engine_of(worlds[i]), i});
  }
  return members;
}

}  // namespace

struct Batch::Shared {
  explicit Shared(std::unique_ptr<backend::Device> opened) : device(std::move(opened)) {}

  std::shared_ptr<backend::Device> device;
  world::Scheduler scheduler{*device};
  struct Start {
    Scene scene;
    unsigned last_generation;
    std::vector<kernels::Action> actions;
    std::size_t warnings;
  };
  std::vector<Start> starts;
  world::Exchanger exchanger{*device};

  /// Makes a world, and keeps what a reset needs.
  World build(Start& start) const {
    if (start.scene.world.step_rate != starts[0].scene.world.step_rate)
      throw base::KeyError("world.step_rate", fmt::format("the worlds of a batch step together; give {} here too",
                                                          starts[0].scene.world.step_rate));
    World world(std::make_unique<World::Engine>(start.scene, device, start.last_generation));
    World::Engine& engine = engine_of(world);
    start.actions = engine.model.actions();
    start.warnings = engine.model.warnings().size();
    engine.as_built = engine.model.grains().count() == 0;
    if (engine.as_built) engine.storage.arrays.reserve(engine.storage.starts, engine.model.bodies().size());
    if (engine.storage.starts.start != nullptr)
      device->copy(engine.storage.starts.start, engine.storage.state.bodies.start,
                   engine.model.bodies().size() * sizeof(kernels::Body));
    if (!engine.model.joints().empty())
      engine.storage.arrays.assign(engine.storage.joint_starts, engine.storage.read_joints());
    return world;
  }

  /// For a world that has changed too much for its bodies to be put back.
  void rebuild(World& world, Start& start) const {
    World fresh = build(start);
    const model::Model& old = engine_of(world).model;
    model::Model& model = engine_of(fresh).model;
    model.skip_generations(old.last_generation());
    for (const model::Entry& entry : old.entries()) {
      const std::optional<BodyId> same = entry.mass ? fresh.find(entry.name) : std::nullopt;
      if (entry.mass && same && old.entry_of(*same) == &entry) fresh.set_mass(*same, *entry.mass);
    }
    for (const MaterialDef& material : old.fixtures().materials) {
      const auto same = std::ranges::find(start.scene.materials, material.name, &MaterialDef::name);
      if (same != start.scene.materials.end() && same->friction != material.friction)
        fresh.set_friction(material.name, material.friction);
    }
    world = std::move(fresh);
  }

  void reset(std::span<World> worlds, const std::vector<world::Member>& members) {
    world::Selection quick;
    for (const auto& [engine, row] : members) {
      if (engine->model.has_changes() && engine->failure.empty()) engine->flush();
      if (!engine->as_built || engine->model.has_changes() || engine->model.has_free_places() ||
          engine->device != device) {
        rebuild(worlds[row], starts[row]);
        continue;
      }
      engine->model.rewind(starts[row].actions, starts[row].warnings);
      engine->groups.clear();
      engine->storage.rewind();
      engine->failure.clear();
      engine->impacts.clear();
      quick.members.push_back({engine, row});
    }
    exchanger.restart(quick);
  }

  world::Selection select(std::span<World> worlds, std::span<const std::string> names, Mask mask) const {
    world::Selection selection{members_of(worlds, mask), names, worlds.size(), true};
    if (worlds.size() * names.size() > limits::samples)
      throw InputError(fmt::format("{} names in {} worlds are over the limit of {} rows; name fewer", names.size(),
                                   worlds.size(), limits::samples));
    for (const auto& [engine, row] : selection.members) {
      if (engine->device != device)
        throw InputError(fmt::format("world {} was made outside the batch; restore a snapshot of it instead", row));
    }
    return selection;
  }
};

Batch::Batch(std::span<const Scene> scenes, const RunOptions& options) {
  if (scenes.size() > limits::worlds)
    throw InputError(fmt::format("{} worlds are over the limit of {}; use fewer", scenes.size(), limits::worlds));
  shared_ = std::make_unique<Shared>(backend::open(options.backend, options.threads, options.device));
  shared_->device->expect_many_arrays();
  worlds_.reserve(scenes.size());
  for (const Scene& scene : scenes) {
    try {
      worlds_.push_back(shared_->build(shared_->starts.emplace_back(Shared::Start{scene, 0, {}, 0})));
    } catch (const InputError& error) {
      throw InputError(fmt::format("world {}: {}", worlds_.size(), error.what()));
    }
  }
}

Batch::Batch(Batch&& other) noexcept = default;
Batch& Batch::operator=(Batch&& other) noexcept = default;
Batch::~Batch() = default;

World& Batch::operator[](std::size_t index) {
  if (index >= size()) throw InputError(fmt::format("the batch has no world {}; it has {}", index, size()));
  return worlds_[index];
}

void Batch::reset(std::size_t index) {
  shared_->reset(worlds_, {{&engine_of((*this)[index]), static_cast<int>(index)}});
}

void Batch::reset(Mask mask) { shared_->reset(worlds_, members_of(worlds_, mask)); }

void Batch::reset(std::size_t index, const Scene& scene) {
  World& world = (*this)[index];
  Shared::Start start{scene, engine_of(world).model.last_generation(), {}, 0};
  world = shared_->build(start);
  shared_->starts[index] = std::move(start);
}

void Batch::set_forces(std::span<const std::string> bodies, const ArrayView& loads, Mask mask) {
  shared_->exchanger.set_forces(shared_->select(worlds_, bodies, mask), loads);
}

void Batch::set_servos(std::span<const std::string> bodies, const ArrayView& targets, const Vec3& max_force,
                       const Vec3& max_torque, Mask mask) {
  shared_->exchanger.set_servos(shared_->select(worlds_, bodies, mask), targets,
                                {.max_force = max_force, .max_torque = max_torque});
}

void Batch::set_states(std::span<const std::string> bodies, const ArrayView& states, Mask mask) {
  shared_->exchanger.set_states(shared_->select(worlds_, bodies, mask), states);
}

void Batch::set_masses(std::span<const std::string> bodies, const ArrayView& masses, Mask mask) {
  shared_->exchanger.set_masses(shared_->select(worlds_, bodies, mask), masses);
}

void Batch::set_frictions(std::span<const std::string> materials, const ArrayView& frictions, Mask mask) {
  shared_->exchanger.set_frictions(shared_->select(worlds_, materials, mask), frictions);
}

void Batch::set_joint_targets(std::span<const std::string> joints, const ArrayView& targets, Mask mask) {
  shared_->exchanger.set_joint_targets(shared_->select(worlds_, joints, mask), targets);
}

void Batch::set_joint_states(std::span<const std::string> joints, const ArrayView& states, Mask mask) {
  shared_->exchanger.set_joint_states(shared_->select(worlds_, joints, mask), states);
}

void Batch::joint_rows(std::span<const std::string> joints, std::span<float> rows, Memory memory) {
  shared_->exchanger.read(kernels::Transfer::read_joints, shared_->select(worlds_, joints, {}), rows, memory);
}

void Batch::state_rows(std::span<const std::string> bodies, std::span<float> rows, Memory memory) {
  shared_->exchanger.read(kernels::Transfer::read_states, shared_->select(worlds_, bodies, {}), rows, memory);
}

void Batch::contact_forces(std::span<const std::string> bodies, std::span<float> rows, Memory memory) {
  shared_->exchanger.read(kernels::Transfer::read_loads, shared_->select(worlds_, bodies, {}), rows, memory);
}

void Batch::step() {
  std::vector<World::Engine*> begun;
  std::vector<world::Group*> groups;
  const auto attempt = [](const auto& work) {
    try {
      work();
    } catch (const SimulationError&) {  // NOLINT(bugprone-empty-catch): the engine keeps it, and it is thrown below
    }
  };
  for (World& world : worlds_) {
    World::Engine& engine = engine_of(world);
    attempt([&] {
      if (engine.device != shared_->device) {
        world.step();
        return;
      }
      std::ranges::copy(engine.begin_step({}), std::back_inserter(groups));
      begun.push_back(&engine);
    });
  }
  try {
    shared_->scheduler.run(groups, backend::Timed::as_frames);
  } catch (const std::exception& error) {
    for (World::Engine* engine : begun) engine->failure = error.what();  // their frames are half done
    throw;
  }
  for (World::Engine* engine : begun) attempt([&] { engine->end_step({}); });
  for (std::size_t i = 0; i < size(); ++i) {
    if (const std::string& failure = engine_of(worlds_[i]).failure; !failure.empty())
      throw SimulationError(fmt::format("world {}: {}", i, failure));
  }
}

}  // namespace clatter
