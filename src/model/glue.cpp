// Glue, and bodies that are made of glued pieces.
#include <fmt/format.h>
#include <fnmatch.h>

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "model/checks.hpp"
#include "model/model.hpp"
#include "model/seams.hpp"
#include "shapes/voronoi.hpp"

namespace clatter::model {
namespace {

constexpr double glue_gap_share = 0.02;  // of a body's size; by trial

/// With the strength of a rectangular beam in bending about its weaker axis.
JointDef bond_across(const Seam& seam, const std::string& first, const std::string& second, double strength) {
  return {.name = first + "+" + second,
          .kind = JointKind::bond,
          .bodies = {first, second},
          .anchor = seam.centre,
          .axis = seam.normal,
          .break_force = strength * seam.area,
          .break_torque = strength * seam.area * seam.width / 6};
}

}  // namespace

std::vector<int> Model::bodies_like(const std::vector<std::string>& patterns) const {
  std::set<int> chosen;
  for (const std::string& pattern : patterns) {
    bool any = false;
    const bool wild = !find(pattern) && pattern.find('*') != std::string::npos;
    for (int i = 0; wild && std::cmp_less(i, entries_.size()); ++i) {
      if (!entries_[i].present || fnmatch(pattern.c_str(), entries_[i].name.c_str(), FNM_NOESCAPE) != 0) continue;
      chosen.insert(i);
      any = true;
    }
    if (!any) chosen.insert(body_named("bodies", pattern));
  }
  return {chosen.begin(), chosen.end()};
}

Outline Model::outline_of(int body, const kernels::Body& state) const {
  const Entry& entry = entries_[body];
  const auto* solid = std::get_if<BodyDef>(entry.definition.get());
  if (solid == nullptr) return {state.position, kernels::rotate(state.orientation, Vec3(0, 1, 0))};
  const Quat orientation = state.orientation * glm::conjugate(entry.axes());
  return Outline({.shape = solid->shape,
                  .position = state.position - kernels::rotate(orientation, entry.centre()),
                  .orientation = orientation});
}

/// One sweep along x finds the pairs whose bounds meet.
std::vector<Joint> Model::bonds_among(const std::vector<int>& bodies, const GlueDef& glue,
                                      const BodySource& state_of) const {
  struct Glued {
    int body;
    Outline outline;
    double gap;
  };
  std::vector<Glued> all;
  for (const int body : bodies) {
    const double size = bodies_[body].kind == kernels::ShapeKind::plane ? kernels::runaway : bodies_[body].size;
    all.push_back({body, outline_of(body, state_of(body)), glue.gap.value_or(glue_gap_share * size)});
  }
  std::ranges::stable_sort(all, {}, [](const Glued& one) { return one.outline.low.x; });
  std::vector<Joint> bonds;
  for (auto one = all.begin(); one != all.end(); ++one) {
    for (auto other = one + 1; other != all.end() && other->outline.low.x <= one->outline.high.x + one->gap; ++other) {
      const double gap = std::min(one->gap, other->gap);
      const Vec3 apart = glm::max(one->outline.low - other->outline.high, other->outline.low - one->outline.high);
      if (kernels::largest(apart) > gap || !(is_dynamic(one->body) || is_dynamic(other->body))) continue;
      const Glued& first = one->body < other->body ? *one : *other;
      const Glued& second = one->body < other->body ? *other : *one;
      const std::optional<Seam> seam = first.outline.seam_with(second.outline, gap);
      if (!seam) continue;
      const JointDef bond = bond_across(*seam, entries_[first.body].name, entries_[second.body].name, glue.strength);
      if (!has_whole_joint(bond.name)) bonds.push_back(seated(bond, state_of));
    }
    check_joint_room(bonds.size());
  }
  std::ranges::sort(bonds, {}, [](const Joint& bond) { return std::pair(bond.seat.bodies[0], bond.seat.bodies[1]); });
  return bonds;
}

std::vector<std::string> Model::add(const GlueDef& glue, const BodySource& state_of) {
  check(glue);
  std::vector<Joint> bonds = bonds_among(bodies_like(glue.bodies), glue, state_of);
  if (bonds.empty())
    throw base::KeyError(
        "bodies", "no two of them that are not yet glued lie face to face; move them together, or give a wider gap");
  std::vector<std::string> names;
  for (Joint& bond : bonds) {
    names.push_back(bond.definition.name);
    enrol(std::move(bond));
  }
  return names;
}

void Model::glue_added(const std::vector<BodyId>& ids, const GlueDef& glue) {
  std::vector<int> bodies(ids.size());
  std::ranges::transform(ids, bodies.begin(), &BodyId::index);
  const std::size_t first = changes_.added.size() - ids.size();
  for (Joint& bond : bonds_among(bodies, glue, [&](int body) { return added_state(body, first); }))
    enrol(std::move(bond));
}

BodyId Model::add_in_pieces(const BodyDef& body) {
  const std::string name = body.name.empty() ? fmt::format("body#{}", unnamed_) : body.name;
  base::Digest seed;
  seed.add(settings().seed);
  for (const char letter : name) seed.add(letter);
  const auto [shards, crack] = shapes::shards_of(body.shape, body.pieces, seed.value());
  check_room(std::ssize(shards));
  double volume = 0;
  Vec3 centre(0);
  for (const shapes::Shard& shard : shards) {
    volume += shard.volume;
    centre += shard.centre * shard.volume;
  }
  const double mass = body.mass.value_or(densities_[material_of("material", body.material)] *
                                         measure(body.shape, request_for(body)).volume);
  std::vector<BodyDef> pieces;
  for (const shapes::Shard& shard : shards) {
    BodyDef& piece = pieces.emplace_back(body);
    piece.name = fmt::format("{}-{}", name, pieces.size() - 1);
    piece.shape = Mesh{MeshData(shard.mesh)};
    piece.pieces = 1;
    piece.strength.reset();
    piece.velocity += glm::cross(
        body.angular_velocity, kernels::rotate(kernels::normalized(body.orientation), shard.centre - centre / volume));
    piece.mass = mass * shard.volume / volume;
    check_name_free(piece.name);
    prepare(piece);
  }
  std::vector<BodyId> ids(pieces.size());
  std::ranges::transform(pieces, ids.begin(), [&](const BodyDef& piece) { return place(piece); });
  unnamed_ += body.name.empty() ? 1 : 0;
  glue_added(ids, {.strength = body.strength.value_or(0), .gap = 2 * crack});
  return ids[0];
}

void check_pieces(const BodyDef& body) {
  if (body.pieces == 1) {
    if (body.strength)
      throw base::KeyError("strength",
                           "it is that of the glue between a body's pieces; add a line such as pieces = 20");
    return;
  }
  if (!body.strength)
    throw base::KeyError("strength",
                         "it is missing; add the stress at which the pieces part, such as strength = 1e6  # Pa");
  check_bound("strength", *body.strength);
  if (body.is_static || body.is_kinematic || body.stiffness < 1)
    throw base::KeyError("pieces", "only a rigid body that forces move can break; leave it out");
  if (body.inertia || body.collision || body.collider != Collider::shape)
    throw base::KeyError("pieces",
                         "each weighs and collides as its own shape; leave out inertia, collision and collider");
}

}  // namespace clatter::model
