// The model's part of a checkpoint. The solver's is in world/saved.cpp.
#include "model/saved.hpp"

#include <fmt/format.h>

#include <set>

#include "clatter/limits.hpp"
#include "model/checks.hpp"
#include "model/fields.hpp"

namespace clatter::model {

void require_valid(bool holds, const char* what) {
  if (!holds) throw InputError(std::string(what) + " is not valid");
}

void Model::save(Saved& saved) const {
  saved.world = settings();
  saved.view = fixtures_.view;
  saved.materials = fixtures_.materials;
  saved.pairs = fixtures_.pairs;
  saved.pockets = fixtures_.pockets;
  saved.cameras = fixtures_.cameras;
  saved.lights = fixtures_.lights;
  saved.emitters = emitters_;
  saved.sinks = sinks_;
  saved.joints = joints_;
  for (const Entry& entry : entries_) {
    saved.bodies.push_back({.definition = *entry.definition,
                            .generation = entry.generation,
                            .present = entry.present,
                            .id_tag = entry.id_tag,
                            .mass = entry.mass});
    std::visit([&](auto& definition) { definition.name = entry.name; }, saved.bodies.back().definition);
  }
  for (const auto& [from, index] : free_) {
    saved.free.push_back(index);
    saved.bodies[index].free_from = from;
  }
  saved.planes = planes_;
  saved.actions = actions_;
  saved.pocketed = pocketed_;
  for (const GrainSet& set : grains_.sets()) saved.grains.names.push_back(set.name);
  saved.grains.least_substeps = grains_.least_substeps();
  saved.frame = frame_;
  saved.unnamed = unnamed_;
  saved.towers = towers_;
  saved.last_generation = last_generation_;
  saved.cell_size = cell_size_;
  saved.lowest = lowest_;
}

Model::Model(const Saved& saved, std::vector<kernels::Body>& bodies)
    : Model(Scene{.world = saved.world,
                  .materials = saved.materials,
                  .pairs = saved.pairs,
                  .pockets = saved.pockets,
                  .cameras = saved.cameras,
                  .lights = saved.lights},
            nullptr, saved.last_generation) {
  constexpr long long longest = 1'000'000'000'000;
  require_valid(saved.frame >= 0 && saved.frame < longest && saved.unnamed >= 0 && saved.unnamed < longest &&
                    is_index(saved.towers, 1U << 30U) && saved.cell_size > 1e-9,
                "a counter");
  check(saved.view);
  check_room(std::ssize(saved.bodies));
  fixtures_.view = saved.view;
  frame_ = saved.frame;
  unnamed_ = saved.unnamed;
  towers_ = saved.towers;
  cell_size_ = saved.cell_size;
  lowest_ = saved.lowest;
  pocketed_ = saved.pocketed;

  std::vector<std::shared_ptr<const shapes::SoftLattice>> lattices;
  for (const SavedBody& body : saved.bodies) {
    base::under([&] { return fmt::format("body.{}", entries_.size()); },
                [&] {
                  const Prepared prepared = take_back(body);
                  bodies.push_back(prepared.state);
                  lattices.push_back(prepared.lattice);
                });
  }
  grains_.take_back(saved.grains, fixtures_.materials, lattices);
  for (int group = 0; std::cmp_less(group, grains_.groups().size()); ++group) {
    const kernels::GrainGroup& soft = grains_.groups()[group];
    if (soft.body == kernels::no_index || soft.gone != 0) continue;
    require_valid(std::exchange(entries_[soft.body].group, group) < 0, "a soft body");
    if (entries_[soft.body].present) bodies[soft.body].group = group;
  }
  for (std::size_t i = 0; i < bodies.size(); ++i)
    require_valid(bodies[i].mode != kernels::BodyMode::soft || entries_[i].group >= 0, "a soft body");
  take_back_flows(saved);
  commanded_ = !saved.commands.empty();
  require_valid(!commanded_ || saved.commands.size() == bodies.size(), "the number of commands");
  take_back_lists(saved);
  take_back_joints(saved);
  if (saved.solver) take_back_routes(*saved.solver);
  static_cast<void>(take_changes());
}

Model::Prepared Model::take_back(const SavedBody& body) {
  const auto index = static_cast<int>(entries_.size());
  Prepared prepared = std::visit(
      [&](const auto& definition) {
        check(definition);
        return prepare(definition);
      },
      body.definition);
  const std::string name = std::visit([](const auto& definition) { return definition.name; }, body.definition);
  require_valid(
      body.generation <= last_generation_ && !name.empty() && (!body.present || names_.emplace(name, index).second),
      "a body's name or id");
  auto definition = std::make_shared<std::variant<BodyDef, PlaneDef>>(body.definition);
  if (auto* own = std::get_if<BodyDef>(definition.get())) own->path.reset();
  entries_.push_back({name, body.generation, body.present, prepared.state.mode != kernels::BodyMode::fixed,
                      prepared.solid, -1, definition, body.id_tag});
  if (prepared.route) prepared.model.track = add_route(index, *prepared.route);
  if (prepared.route) routes_[prepared.model.track].in_use = body.present;
  if (prepared.lattice) prepared.state.mode = kernels::BodyMode::soft;
  if (!body.present) {
    prepared.state.mode = kernels::BodyMode::removed;
    prepared.state.group = kernels::no_index;
  }
  bodies_.push_back(prepared.model);
  base::check_range("mass", body.mass, base::mass_range);
  if (body.mass && prepared.model.mass > 0) set_mass(index, *body.mass);
  return prepared;
}

void Model::take_back_joints(const Saved& saved) {
  check_joint_room(saved.joints.size());
  require_valid(saved.joint_records.size() == saved.joints.size(), "the number of joints");
  for (const Joint& joint : saved.joints) {
    check(joint.definition);
    const int first = joint.seat.bodies[0];
    const int second = joint.seat.bodies[1];
    const auto is_there = [&](int body) { return body == kernels::no_index || entries_[body].present; };
    const bool whole_there = saved.joint_records[joints_.size()].status == kernels::JointStatus::whole;
    require_valid((first == kernels::no_index || is_index(first, entries_.size())) &&
                      is_index(second, entries_.size()) && first != second &&
                      (joint.leader == kernels::no_index ||
                       (is_index(joint.leader, joints_.size()) && joint.definition.kind != JointKind::bond &&
                        joints_[joint.leader].definition.kind != JointKind::bond)) &&
                      (joint.whole ? whole_there && is_there(first) && is_there(second)
                                   : !whole_there || !is_there(first) || !is_there(second)),
                  "a joint");
    if (joint.whole) check_ends(joint.seat);
    keep(joint);
  }
  check_loops(joints_.size());
}

void Model::take_back_lists(const Saved& saved) {
  std::set<int> listed;
  for (const int index : saved.free) {
    require_valid(is_index(index, entries_.size()) && !entries_[index].present && listed.insert(index).second,
                  "a free place");
    free_.emplace_back(saved.bodies[index].free_from, index);
  }
  for (const int index : saved.planes) {
    require_valid(is_index(index, entries_.size()) && entries_[index].present &&
                      bodies_[index].kind == kernels::ShapeKind::plane && listed.insert(index).second,
                  "a plane");
  }
  planes_ = saved.planes;
  for (const kernels::Action& action : saved.actions) {
    require_valid(is_index(action.body, entries_.size()) &&
                      (action.kind == kernels::ActionKind::remove || is_dynamic(action.body)),
                  "an event");
  }
  actions_ = saved.actions;
}

/// A saved definition gives its waypoints in seconds from now, and converting those back to frames rounds them. So the
/// exact ones in the solver's part replace them.
void Model::take_back_routes(const SavedSolver& solver) {
  std::span<const kernels::Waypoint> rest = solver.waypoints;
  for (const kernels::Track& track : solver.tracks) {
    require_valid(is_index(track.body, bodies_.size()) && bodies_[track.body].track != kernels::no_index, "a path");
    Route& route = routes_[bodies_[track.body].track];
    require_valid(route.track.body == track.body && route.waypoints.size() <= rest.size() && track.top_speed >= 0,
                  "a path");
    route.track.top_speed = track.top_speed;
    std::ranges::copy(rest.first(route.waypoints.size()), route.waypoints.begin());
    rest = rest.subspan(route.waypoints.size());
  }
}

namespace {

bool is_sound(const kernels::Grain& grain) {
  return grain.radius > 1e-9F && grain.radius < 1e7F &&
         kernels::norm(grain.position) + kernels::norm(grain.velocity) < 2 * kernels::runaway;
}

}  // namespace

void GrainModel::take_back(const SavedGrains& saved, const std::vector<MaterialDef>& materials,
                           const std::vector<std::shared_ptr<const shapes::SoftLattice>>& lattices) {
  check_room(std::ssize(saved.grains));
  require_valid(saved.names.size() == saved.groups.size() && is_index(saved.least_substeps, limits::substeps + 1),
                "the grains");
  least_substeps_ = saved.least_substeps;
  clusters_ = static_cast<int>(saved.clusters.size());
  for (const kernels::GrainGroup& group : saved.groups) {
    const bool soft = group.body != kernels::no_index;
    require_valid(
        group.first == count_ && group.count > 0 && std::cmp_less_equal(group.count, saved.grains.size() - count_) &&
            is_index(group.material, materials.size() + 1) && is_index(group.after_lead, groups_.size() + 1) &&
            (!soft || (is_index(group.body, lattices.size()) && group.first_site == sites_)),
        "a group of grains");
    const auto lattice = soft && group.gone == 0 ? lattices[group.body] : nullptr;
    require_valid(!soft || group.gone != 0 || (lattice && std::cmp_equal(lattice->sites.size(), group.count)),
                  "a soft body");
    if (std::ranges::count(materials_, group.material) == 0) materials_.push_back(group.material);
    require_valid(group.mixes == std::ranges::find(materials_, group.material) - materials_.begin(),
                  "a group of grains");
    for (const kernels::Grain& grain : std::span(saved.grains).subspan(count_, group.count)) {
      require_valid(is_sound(grain) && std::cmp_equal(grain.group, groups_.size()), "a grain");
      if (grain.gone == kernels::unborn) continue;
      smallest_ = std::min(smallest_, grain.radius);
      largest_ = std::max(largest_, grain.radius);
    }
    sets_.push_back(
        {saved.names[groups_.size()], group.material > 0 ? materials[group.material - 1].name : "", lattice});
    groups_.push_back(group);
    count_ += group.count;
    sites_ += soft ? group.count : 0;
  }
  require_valid(std::cmp_equal(count_, saved.grains.size()) && std::cmp_equal(sites_, saved.sites.size()),
                "the grains");
  for (const kernels::SoftSite& site : saved.sites)
    require_valid(std::ranges::min(site.clusters) >= 0 && std::ranges::max(site.clusters) < clusters_, "a soft body");
  require_valid(
      std::ranges::all_of(saved.clusters,
                          [&](const auto& cluster) { return is_index(std::ranges::max(cluster.members), count_); }),
      "a soft body");
}

}  // namespace clatter::model
