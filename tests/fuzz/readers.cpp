#include "tests/fuzz/readers.hpp"

#include "base/envelope.hpp"
#include "clatter/clatter.hpp"
#include "scene/shot.hpp"

namespace clatter::test {
namespace {

template <class Open>
void try_world(const Open& open) {
  try {
    World world({}, {Backend::cpu, 1});
    open(world);
    const Statistics statistics = world.statistics();
    if (statistics.bodies > 20 || statistics.particles > 20'000 || grain_count(world) > 60 || world.substeps() > 256)
      return;
    world.step();
    static_cast<void>(world.contacts());
    static_cast<void>(world.scene());
  } catch (const InputError&) {       // NOLINT(bugprone-empty-catch): a refusal is a right answer
  } catch (const SimulationError&) {  // NOLINT(bugprone-empty-catch): and so is this
  }
}

}  // namespace

void try_scene(std::string_view bytes) {
  try_world([&](World& world) { world = World(parse_scene(bytes), {Backend::cpu, 1}); });
}

void try_shot(std::string_view bytes) {
  static_cast<void>(scene::is_shot("a.txt", bytes));
  try_world([&](World& world) { world = World(scene::parse_shot(bytes, "a.shot", {}), {Backend::cpu, 1}); });
}

void try_checkpoint(std::string_view bytes) {
  try_world([&](World& world) { world.restore(snapshot_from_bytes(bytes)); });
  try_world([&](World& world) { world.restore(snapshot_from_bytes(base::sealed(base::checkpoint_format, bytes))); });
}

}  // namespace clatter::test
