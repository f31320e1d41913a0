#include "clatter/parity.hpp"

#include <utility>

#include "clatter/errors.hpp"
#include "world/engine.hpp"
#include "world/readout.hpp"

namespace clatter {
namespace {

using Digests = std::vector<base::Digest>;

struct Observation {
  const char* stage;
  Digests bodies;
  std::vector<int> members;  // as in world::Group
};

template <class Tile>
void add_lane(base::Digest& digest, const Tile& tile, int lane) {
  using Columns = std::array<kernels::IndexColumn, sizeof(Tile) / sizeof(kernels::IndexColumn)>;
  for (const kernels::IndexColumn& column : std::bit_cast<Columns>(tile)) digest.add(column.lane[lane]);
}

/// Adds what the substep loop works on. A patch counts towards one of its moving bodies.
void add_tiles(const world::Storage& storage, Digests& digests) {
  constexpr int width = kernels::tile_width;
  const kernels::SubstepParams& params = storage.host_control.params;
  const auto motions = storage.arrays.read(storage.state.solver.motions, params.bodies);
  const auto solver_bodies = storage.arrays.read(storage.state.solver.bodies, kernels::tiles_for(params.bodies));
  const auto patches = storage.arrays.read(storage.state.solver.patches, kernels::tiles_for(params.patches));
  const auto digest_of = [&](int solver_body) -> base::Digest& {
    return digests[solver_bodies[solver_body / width].body.lane[solver_body % width]];
  };
  for (int i = 1; i < params.bodies; ++i) {
    digest_of(i).add(std::bit_cast<std::array<unsigned, sizeof(kernels::Motion) / sizeof(unsigned)>>(motions[i]));
    add_lane(digest_of(i), solver_bodies[i / width], i % width);
  }
  for (int i = 0; i < params.patches; ++i) {
    const kernels::PatchTile& tile = patches[i / width];
    add_lane(digest_of(std::max(tile.solver_body[0].lane[i % width], tile.solver_body[1].lane[i % width])), tile,
             i % width);
  }
}

std::vector<Observation> observed_step(World& world) {
  World::Engine& engine = engine_of(world);
  std::vector<Observation> observations;
  // A collision step that runs out of room starts again, and capacities may differ between the worlds. So each stage of
  // a collision step is looked at the first time that it succeeds.
  int stage = 0;
  int seen = 0;
  engine.step({}, [&](const world::Group& group, const char* label, bool packed) {
    const world::Storage& storage = group.storage;
    const bool last = std::string_view(label) == "islands";
    const int here = std::exchange(stage, last ? 0 : stage + 1);
    if (storage.overflowed() || here < seen) return;
    seen = stage;
    Digests digests = world::digest_bodies(engine.model, storage);
    const std::vector<kernels::Bounds> bounds =
        storage.arrays.read(storage.state.grid.bounds, storage.state.group.body_count);
    for (std::size_t i = 0; i < bounds.size(); ++i) digests[i].add(bounds[i]);
    if (packed) add_tiles(storage, digests);
    observations.push_back({label, std::move(digests), group.members});
  });
  return observations;
}

std::optional<std::string> differing_body(World& world, const Digests& one, const Digests& other,
                                          std::span<const int> members = {}) {
  const auto same = [](const base::Digest& a, const base::Digest& b) { return a.value() == b.value(); };
  const auto [here, there] = std::ranges::mismatch(one, other, same);
  if (here == one.end()) return there == other.end() ? std::nullopt : std::optional<std::string>("");
  return engine_of(world).model.name_of(members.empty() ? here - one.begin() : members[here - one.begin()]);
}

std::optional<Divergence> compare_stages(World& one, World& other) {
  const std::vector<Observation> ours = observed_step(one);
  const std::vector<Observation> theirs = observed_step(other);
  for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
    if (auto body = differing_body(one, ours[i].bodies, theirs[i].bodies, ours[i].members))
      return Divergence{one.frame(), ours[i].stage, *body};
  }
  return {};
}

/// For a difference that no stage shows, as when a race goes another way the second time.
std::optional<Divergence> compare_ends(World& one, World& other) {
  if (one.hash() == other.hash()) return {};
  const auto body = differing_body(one, world::digest_bodies(engine_of(one).model, engine_of(one).storage),
                                   world::digest_bodies(engine_of(other).model, engine_of(other).storage));
  return Divergence{one.frame(), "end of frame", body.value_or("")};
}

}  // namespace

std::optional<Divergence> step_together(World& one, World& other, bool every_stage) {
  if (&one == &other) throw InputError("a world cannot be compared with itself; make a second one");
  if (every_stage) {
    auto divergence = compare_stages(one, other);
    return divergence ? divergence : compare_ends(one, other);
  }
  const Snapshot one_before = one.snapshot();
  const Snapshot other_before = other.snapshot();
  one.step();
  other.step();
  auto at_end = compare_ends(one, other);
  if (!at_end) return {};
  one.restore(one_before);
  other.restore(other_before);
  auto in_stage = compare_stages(one, other);
  return in_stage ? in_stage : at_end;
}

}  // namespace clatter
