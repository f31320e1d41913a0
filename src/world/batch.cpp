#include "clatter/batch.hpp"

#include <fmt/format.h>

#include "clatter/errors.hpp"
#include "clatter/limits.hpp"
#include "world/engine.hpp"

namespace clatter {

struct Batch::Shared {
  explicit Shared(std::unique_ptr<backend::Device> opened) : device(std::move(opened)) {}

  std::shared_ptr<backend::Device> device;
  world::Scheduler scheduler{*device};
  struct Start {
    Scene scene;
    unsigned last_generation;
  };
  std::vector<Start> starts;
};

Batch::Batch(std::span<const Scene> scenes, const RunOptions& options) {
  if (scenes.size() > limits::worlds)
    throw InputError(fmt::format("{} worlds are over the limit of {}; use fewer", scenes.size(), limits::worlds));
  shared_ = std::make_unique<Shared>(backend::open(options.backend, options.threads, options.device));
  shared_->device->expect_many_arrays();
  worlds_.reserve(scenes.size());
  for (const Scene& scene : scenes) {
    try {
      worlds_.push_back(World(std::make_unique<World::Engine>(scene, shared_->device)));
      shared_->starts.push_back({scene, 0});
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
  World& world = (*this)[index];
  const Shared::Start& start = shared_->starts[index];
  auto engine = std::make_unique<World::Engine>(start.scene, shared_->device, start.last_generation);
  engine->model.skip_generations(engine_of(world).model.last_generation());
  world = World(std::move(engine));
}

void Batch::reset(std::size_t index, const Scene& scene) {
  World& world = (*this)[index];
  Shared::Start start{scene, engine_of(world).model.last_generation()};
  world = World(std::make_unique<World::Engine>(scene, shared_->device, start.last_generation));
  shared_->starts[index] = std::move(start);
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
