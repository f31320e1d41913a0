#include "world/portions.hpp"

#include <unordered_map>

#include "kernels/broadphase/pairs.hpp"
#include "kernels/data/numbering.hpp"
#include "kernels/stages/end_frame.hpp"

namespace clatter::world {
namespace {

/// A body or a pair of a source.
struct Item {
  kernels::Key key;  // the world's number for a body, or its key for a pair
  const Portion* source;
  int index;
};

struct Share {
  std::vector<Item> movers, pairs;
};

std::vector<Share> shares_of(std::span<const Portion> sources, std::span<const Order> orders) {
  std::unordered_map<int, int> order_of;
  for (int i = 0; std::cmp_less(i, orders.size()); ++i) {
    for (const int body : orders[i].movers) order_of.emplace(body, i);
  }
  std::vector<Share> shares(orders.size());
  for (const Portion& source : sources) {
    std::vector<int> takers(source.members.size(), kernels::no_index);
    for (int i = 0; std::cmp_less(i, takers.size()); ++i) {
      const auto found = order_of.find(source.members[i]);
      if (found == order_of.end()) continue;
      takers[i] = found->second;
      shares[takers[i]].movers.push_back({static_cast<kernels::Key>(source.members[i]), &source, i});
    }
    for (int i = 0; std::cmp_less(i, source.records.pairs.size()); ++i) {
      const int low = kernels::high_of(source.records.pairs[i].key);
      const int high = kernels::low_of(source.records.pairs[i].key);
      const auto [one, other] = std::minmax(takers[low], takers[high]);
      if (one != kernels::no_index && (other == one || other == kernels::no_index))
        shares[one].pairs.push_back({kernels::make_key(source.members[low], source.members[high]), &source, i});
    }
  }
  return shares;
}

std::vector<int> members_for(const Order& order, const Share& share) {
  std::vector<int> members = order.movers;
  members.insert(members.end(), order.fixtures.begin(), order.fixtures.end());
  for (const Item& pair : share.pairs) {
    for (const int body :
         {pair.source->records.pairs[pair.index].first, pair.source->records.pairs[pair.index].second}) {
      if (!kernels::is_moving(pair.source->records.bodies[body].mode)) members.push_back(pair.source->members[body]);
    }
  }
  for (const auto& [key, source, index] : share.movers) {
    const kernels::Body& body = source->records.bodies[index];
    if (body.mode == kernels::BodyMode::asleep && !kernels::is_moving(source->records.bodies[body.island].mode))
      members.push_back(source->members[body.island]);
  }
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
  return members;
}

/// The portion's number for a body of the world, or `otherwise`.
int number_in(const Portion& portion, int body, int otherwise = kernels::no_index) {
  const auto found = std::ranges::lower_bound(portion.members, body);
  return found != portion.members.end() && *found == body ? static_cast<int>(found - portion.members.begin())
                                                          : otherwise;
}

void deal_bodies(const model::Model& model, const Order& order, const Share& share,
                 const std::function<kernels::Body(int)>& fixture, Portion& portion) {
  Persistent& records = portion.records;
  records.bodies.resize(portion.members.size());
  records.bounds.resize(portion.members.size());
  for (std::size_t i = 0; i < portion.members.size(); ++i) {
    if (std::ranges::binary_search(order.movers, portion.members[i])) continue;
    records.bodies[i] = fixture(portion.members[i]);
    records.bodies[i].island = 0;
    records.bounds[i] = kernels::padded_bounds(records.bodies[i], model.bodies()[portion.members[i]], 0);
  }
  for (const auto& [key, source, index] : share.movers) {
    const int number = number_in(portion, static_cast<int>(key));
    kernels::Body& body = records.bodies[number] = source->records.bodies[index];
    const bool asleep = body.mode == kernels::BodyMode::asleep;
    if (asleep && source->records.bodies[body.island].woken == order.clock.collision_step)
      records.control.wake_requested = 1;
    body.island = asleep ? number_in(portion, source->members[body.island], number) : 0;
    if (std::cmp_less(index, source->records.bounds.size())) records.bounds[number] = source->records.bounds[index];
    kernels::note_whereabouts(records.control.whereabouts, body, model.bodies()[key]);
  }
}

template <class T>
int append_run(std::vector<T>& to, const std::vector<T>& from, std::size_t first, std::size_t count) {
  const auto place = static_cast<int>(to.size());
  std::ranges::copy(std::span(from).subspan(first, count), std::back_inserter(to));
  return place;
}

void deal_list(kernels::ParticleList list, bool probes, const PersistentLists& from, PersistentLists& to) {
  const std::size_t first = list.count > 0 ? list.first_tile : 0;
  const std::size_t tiles = kernels::tiles_for(list.count);
  if (probes) {
    list.first_tile = append_run(to.probe_tiles, from.probe_tiles, first, tiles);
    append_run(to.next_timers, from.next_timers, first, tiles);
    append_run(to.records, from.records, first * kernels::tile_width, tiles * kernels::tile_width);
  } else {
    list.first_tile = append_run(to.tiles, from.tiles, first, tiles);
  }
  to.lists.push_back(list);
}

void deal_pair(const model::Model& model, const Item& item, Portion& portion) {
  const Persistent& from = item.source->records;
  Persistent& to = portion.records;
  kernels::Pair pair = from.pairs[item.index];
  pair.first = item.source->members[pair.first];
  pair.second = item.source->members[pair.second];
  const bool probes = kernels::has_probes(model.bodies().data(), pair);
  pair.first = number_in(portion, pair.first);
  pair.second = number_in(portion, pair.second);
  pair.key = kernels::make_key(std::min(pair.first, pair.second), std::max(pair.first, pair.second));
  pair.first_patch = append_run(to.pool, from.pool, pair.first_patch, pair.patch_count);
  to.pool.resize(pair.first_patch + pair.room);
  for (kernels::Patch& patch : std::span(to.pool).subspan(pair.first_patch)) {
    patch.first = pair.first;
    patch.second = pair.second;
  }
  to.pairs.push_back(pair);
  for (int k = 0; !from.particles.lists.empty() && k < 2; ++k)
    deal_list(from.particles.lists[2 * item.index + k], probes, from.particles, to.particles);
}

}  // namespace

model::Clock clock_of(const kernels::Control& control) {
  return {control.substep_control, control.collision_step, control.rebuild != 0, control.removal != 0};
}

model::Clock joined(const model::Clock& one, const model::Clock& other) {
  const kernels::SubstepControl& a = one.substep_control;
  const kernels::SubstepControl& b = other.substep_control;
  kernels::SubstepControl both{};
  both.substeps = std::max(a.substeps, b.substeps);
  for (int k = 0; k < 2; ++k) both.required_for_depth[k] = std::max(a.required_for_depth[k], b.required_for_depth[k]);
  both.allowed_slops = std::max(a.allowed_slops, b.allowed_slops);
  both.exceeded = std::max(a.exceeded, b.exceeded);
  return {both, std::max(one.collision_step, other.collision_step), true, one.removal || other.removal};
}

std::vector<Portion> deal_out(const model::Model& model, std::span<const Portion> sources,
                              std::span<const Order> orders, const std::function<kernels::Body(int)>& fixture) {
  std::vector<Share> shares = shares_of(sources, orders);
  std::vector<Portion> portions(orders.size());
  for (std::size_t i = 0; i < orders.size(); ++i) {
    Portion& portion = portions[i];
    kernels::Control& control = portion.records.control = first_control();
    control.substep_control = orders[i].clock.substep_control;
    control.collision_step = orders[i].clock.collision_step;
    control.rebuild = static_cast<int>(orders[i].clock.rebuild);
    control.removal = static_cast<int>(orders[i].clock.removal);
    control.grains.stale = 1;
    portion.members = members_for(orders[i], shares[i]);
    deal_bodies(model, orders[i], shares[i], fixture, portion);
    std::ranges::sort(shares[i].pairs, {}, &Item::key);
    for (const Item& pair : shares[i].pairs) deal_pair(model, pair, portion);
    link_pairs(portion.records);
    control.pair_count = static_cast<int>(portion.records.pairs.size());
    control.pool_used = static_cast<int>(portion.records.pool.size());
    control.particles.used = control.particles.kept = static_cast<int>(portion.records.particles.tiles.size());
    control.probes.used = control.probes.kept = static_cast<int>(portion.records.particles.probe_tiles.size());
  }
  return portions;
}

void link_pairs(Persistent& persistent) {
  std::vector<kernels::Key> keys(2 * persistent.pairs.size());
  for (int i = 0; std::cmp_less(i, persistent.pairs.size()); ++i)
    kernels::key_ends(persistent.pairs[i], i, keys.data());
  std::ranges::sort(keys);
  persistent.spans.resize(persistent.bounds.size());
  persistent.ends.resize(keys.size());
  kernels::State state{};
  state.sort.sorted = {keys.data()};
  state.grid.spans = {persistent.spans.data()};
  state.grid.ends = {persistent.ends.data()};
  for (int i = 0, count = static_cast<int>(keys.size()); i < count; ++i) kernels::link_end(state, i, count);
}

}  // namespace clatter::world
