#include "world/saved_lists.hpp"

#include "kernels/data/numbering.hpp"

namespace clatter::world {
namespace {

/// What the lists so far have left of the file's.
struct Unread {
  std::span<const kernels::ListedParticle> particles;
  std::span<const kernels::ProbeEntry> probes;
  std::span<const kernels::ListedProbe> records;
};

void take_particles(Unread& unread, kernels::ParticleList& list, PersistentLists& pools) {
  model::require_valid(std::cmp_less_equal(list.count, unread.particles.size()), "a list of particles");
  list.first_tile = static_cast<int>(pools.tiles.size());
  pools.tiles.resize(pools.tiles.size() + kernels::tiles_for(list.count));
  for (int k = 0; k < list.count; ++k)
    kernels::set_listed_particle(&pools.tiles[list.first_tile], k, unread.particles[k]);
  kernels::pad_list(&pools.tiles[list.first_tile], list.count);
  unread.particles = unread.particles.subspan(list.count);
}

/// Each must be one of the owner's, with all its parts in order.
void take_probes(Unread& unread, const shapes::Probes* set, kernels::ShapeKind field, kernels::ParticleList& list,
                 PersistentLists& pools) {
  model::require_valid(std::cmp_less_equal(list.count, unread.probes.size()), "a list of probes");
  list.first_tile = static_cast<int>(pools.probe_tiles.size());
  const int end = list.first_tile + kernels::tiles_for(list.count);
  pools.probe_tiles.resize(end);
  pools.next_timers.resize(end);
  pools.records.resize(static_cast<std::size_t>(end) * kernels::tile_width);
  kernels::ProbePool pool = pools.probes();
  int place = list.first_tile * kernels::tile_width;
  int next = kernels::no_index;  // the id of a part that has to follow
  for (const kernels::ProbeEntry& entry : unread.probes.first(list.count)) {
    const int part = entry.id % kernels::probe_parts;
    model::require_valid(model::is_index(entry.id, (set != nullptr ? set->probes.size() : 1) * kernels::probe_parts) &&
                             entry.timer >= 0 && (next == kernels::no_index ? part == 0 : entry.id == next),
                         "a probe");
    const kernels::ProbeKind kind =
        set != nullptr ? set->probes[entry.id / kernels::probe_parts].kind : kernels::ProbeKind::ball;
    const int parts = kernels::parts_of(kind, field);
    model::require_valid(entry.dormant() ? parts == 1 : !unread.records.empty() && unread.records.front().kind == kind,
                         "a probe");
    next = part + 1 < parts ? entry.id + 1 : kernels::no_index;
    if (!entry.dormant()) {
      pool.records[place] = unread.records.front();
      unread.records = unread.records.subspan(1);
    }
    pool.set_entry(place++, entry);
  }
  model::require_valid(next == kernels::no_index, "a probe");
  unread.probes = unread.probes.subspan(list.count);
  for (; place < end * kernels::tile_width; ++place) pool.set_entry(place, {});
  for (int tile = list.first_tile; tile < end; ++tile) pool.find_next_timer(tile);
}

/// A ball has no set: it is its own probe.
const shapes::Probes* probes_of(const model::Model& model, int body) {
  const kernels::BodyModel& shape = model.bodies()[body];
  if (shape.kind == kernels::ShapeKind::sphere) return nullptr;
  const auto& sets = model.surface_plan().probes();
  const int set = kernels::is_simple(shape.kind) ? 0 : shape.probes;
  model::require_valid(model::is_index(set, sets.size()), "a list of probes");
  return sets[set].get();
}

}  // namespace

void save_lists(const model::Model& model, const Persistent& persistent, model::SavedSolver& solver) {
  const PersistentLists& pools = persistent.particles;
  for (std::size_t i = 0; i < pools.lists.size(); ++i) {
    const kernels::Pair& pair = persistent.pairs[i / 2];
    if (!kernels::has_lists(model.bodies().data(), pair)) continue;
    const kernels::ParticleList& list = pools.lists[i];
    solver.particle_lists.emplace_back(list).first_tile = 0;
    if (kernels::has_probes(model.bodies().data(), pair)) {
      pools.for_probes(list, [&](const kernels::ProbeEntry& entry, const kernels::ListedProbe* record) {
        solver.probes.push_back(entry);
        if (record != nullptr) solver.probe_records.push_back(*record);
      });
    } else {
      for (int k = 0; k < list.count; ++k)
        solver.particles.push_back(kernels::listed_particle(&pools.tiles[list.first_tile], k));
    }
  }
}

void take_lists(const model::SavedSolver& solver, const model::Model& model, Persistent& persistent) {
  std::span<const kernels::ParticleList> lists = solver.particle_lists;
  Unread unread{solver.particles, solver.probes, solver.probe_records};
  PersistentLists& pools = persistent.particles;
  if (!model.surface_plan().surfaces().empty() || !model.surface_plan().probes().empty())
    pools.lists.resize(2 * persistent.pairs.size());
  for (std::size_t i = 0; i < pools.lists.size(); ++i) {
    const kernels::Pair& pair = persistent.pairs[i / 2];
    if (!kernels::has_lists(model.bodies().data(), pair)) continue;
    model::require_valid(!lists.empty() && (pair.patch_count == 0 || lists.front().count == 0), "a list of particles");
    kernels::ParticleList& list = pools.lists[i] = lists.front();
    lists = lists.subspan(1);
    model::require_valid(list.fixed_count >= 0 && list.fixed_count <= list.count &&
                             (list.count == 0 || (list.claimed > 0 && list.area > 0)),
                         "a list of particles");
    if (list.count == 0) continue;
    if (kernels::has_probes(model.bodies().data(), pair)) {
      const auto [owner, field] = i % 2 == 0 ? std::pair(pair.first, pair.second) : std::pair(pair.second, pair.first);
      model::require_valid(list.odometer >= 0 && list.odometer < kernels::runaway && list.reach >= 0,
                           "a list of probes");
      take_probes(unread, probes_of(model, owner), model.bodies()[field].kind, list, pools);
    } else {
      take_particles(unread, list, pools);
    }
  }
  model::require_valid(lists.empty() && unread.particles.empty() && unread.probes.empty() && unread.records.empty(),
                       "the lists of particles");
  persistent.control.particles.used = persistent.control.particles.kept = static_cast<int>(pools.tiles.size());
  persistent.control.probes.used = persistent.control.probes.kept = static_cast<int>(pools.probe_tiles.size());
}

}  // namespace clatter::world
