// Makes a pair's lists of probes, and hands on what each probe remembers from the old list.
#pragma once

#include "kernels/narrowphase/particle_lists.hpp"
#include "kernels/narrowphase/probe_search.hpp"

namespace clatter::kernels {

/// A circle counts as its middle, and a probe's whole extent goes into the covariance: it can press anywhere on its
/// span, and anywhere on its sphere.
CLATTER_KERNEL void add_probe(const FoundProbe& probe, Survey& survey) {
  const bool circle = probe.kind == ProbeKind::arc;
  const vec3 middle = circle ? vec3(0, probe.home.y, 0) : probe.home;
  if (survey.count == 0) survey.base = middle;
  survey.fixed_count = survey.count += probe.parts;
  const float area = probe.area * static_cast<float>(probe.parts);
  const vec3 arm = middle - survey.base;
  const vec3 ring = circle ? vec3(probe.home.x, 0, probe.home.x) : vec3(0);
  survey.area += area;
  survey.sum += arm * area;
  survey.squares += (arm * arm + probe.span * probe.span + (ring * ring + square(probe.radius)) * 0.5F) * area;
  survey.products += (mixed_products(arm, arm) + mixed_products(probe.span, probe.span)) * area;
}

CLATTER_CALLED void survey_probes(const ProbeSearch& search, int side, ListWorkspace& workspace) {
  int count = 0;
  search.run(&workspace.stack[0], [&](const FoundProbe& probe) {
    add_probe(probe, workspace.survey);
    if (count < ListWorkspace::most_noted) workspace.noted[side][count] = {probe.id / probe_parts, probe.gap};
    ++count;
  });
  workspace.noted_count[side] = count;
}

/// Writes one list.
class ProbeListWriter {
 public:
  CLATTER_KERNEL ProbeListWriter(Access<Pairs> s, const ProbeSearch& search, const ParticleList& old, float slop,
                                 ParticleList& list)
      : search_(search),
        old_(old),
        list_(list),
        old_tiles_(s.tiles() + old.first_tile),
        tiles_(s.tiles() + list.first_tile),
        inverse_spread_(inverse_spread_of(list)),
        slop_(slop) {}

  CLATTER_CALLED void add(const FoundProbe& probe, ListedParticle& listed) {
    while (before_ < old_.count && old_id(before_) < probe.id) ++before_;
    const bool known = before_ + probe.parts <= old_.count && old_id(before_) == probe.id;
    if (probe.gap < nearest_gap_) {
      nearest_gap_ = probe.gap;
      nearest_outward_ = probe.outward;
      nearest_ = search_.to_field(probe.home);
      nearest_reach_ =
          search_.skin() + probe.radius + norm(probe.span) + (probe.kind == ProbeKind::arc ? probe.home.x : 0.0F);
    }
    for (int part = 0; part < probe.parts; ++part) {
      if (known) listed = listed_particle(old_tiles_, before_ + part);
      if (known && listed.area > 0) {
        carry_over(probe, listed);
      } else {
        start(probe, part, listed);
      }
      // See inverse_spread_of. It is taken at the further end of the span.
      const vec3 arm = listed.home - list_.origin;
      const vec3 per_arm = inverse_spread_ * arm;
      listed.claim = listed.area * (1 + greater(glm::dot(arm, per_arm) + 2 * magnitude(glm::dot(listed.span, per_arm)) +
                                                    glm::dot(listed.span, inverse_spread_ * listed.span),
                                                0.0F));
      set_listed_particle(tiles_, count_++, listed);
      list_.reach = greater(list_.reach, norm(arm) + norm(listed.span));
      list_.depth = greater(list_.depth, listed.depth);
      normal_ += listed.normal * (listed.area / square(1 + greater(-listed.depth, 0.0F) / slop_));
    }
  }

  /// Returns how deep the deepest new probe lies.
  CLATTER_KERNEL float finish() {
    pad_list(tiles_, count_);
    if (normal_ == vec3(0) && search_.field().kind() == ShapeKind::mesh) normal_ = search_.axes() * -nearest_outward_;
    if (normal_ == vec3(0)) normal_ = search_.field().at(nearest_, 2 * (nearest_reach_ + near_slops * slop_)).normal;
    list_.normal = normal_ / greater(norm(normal_), negligible_length);
    return buried_;
  }

 private:
  CLATTER_KERNEL int old_id(int i) const { return *Slot<float>(i)(old_tiles_[Slot<float>(i).tile].id); }

  CLATTER_KERNEL void carry_over(const FoundProbe& probe, ListedParticle& listed) const {
    listed.centre += old_.origin - list_.origin;
    listed.seen += old_.base - list_.base;
    if (probe.kind != ProbeKind::slider || (probe.home == listed.home && probe.span == listed.span)) return;
    // Its span has been trimmed otherwise.
    listed.slide = clamped(
        glm::dot(listed.home - probe.home + listed.span * listed.slide, probe.span) / glm::dot(probe.span, probe.span),
        -1.0F, 1.0F);
    listed.home = probe.home;
    listed.span = probe.span;
    listed.swung = runaway;
  }

  /// One that is found in the other body exerts no force at first, and none at all if its way out would lead deeper.
  CLATTER_KERNEL void start(const FoundProbe& probe, int part, ListedParticle& listed) {
    listed = {};
    listed.id = probe.id + part;
    listed.kind = probe.kind;
    listed.home = probe.home;
    listed.span = probe.span;
    if (probe.kind == ProbeKind::arc) set_arc({probe.home.x, 0, 0}, part, listed);
    listed.centre = listed.home - list_.origin;
    listed.radius = listed.core = probe.radius;
    if (probe.kind != ProbeKind::arc) listed.tip = probe.outward * probe.radius;
    if (probe.kind == ProbeKind::shaft) listed.tip.y = search_.owner().half.y;
    listed.area = probe.area;
    const vec3 centre = search_.to_field(listed.home);
    listed.seen = centre - list_.base;
    if (search_.field().kind() == ShapeKind::plane)
      listed.seen = {(search_.axes() * listed.centre).x, listed.seen.y, (search_.axes() * listed.centre).z};
    listed.slack = probe.kind == ProbeKind::arc ? 0.0F : greater(probe.gap, 0.0F);
    listed.depth = listed.seen_depth = -greater(listed.slack, near_slops * slop_);
    if (listed.slack > near_slops * slop_) return;

    listed.swung = runaway;  // so that it looks in the first substep
    if (old_.count > 0 || search_.one_sided() || probe.kind == ProbeKind::shaft ||
        (probe.kind == ProbeKind::ball && part > 0))
      return;
    const Nearest near =
        search_.field().at(centre, 2 * probe.radius + near_slops * slop_ * tangled_depths * most_list_slops);
    listed.depth = listed.seen_depth = probe.radius - near.distance;
    listed.rest_offset = greater(listed.depth, 0.0F);
    listed.normal = near.normal;
    if (search_.field().kind() == ShapeKind::plane) return;
    buried_ = greater(buried_, listed.depth);
    if (near.distance < 0 && probe.kind != ProbeKind::arc &&
        glm::dot(search_.axes() * probe.outward, near.normal) > escape_cosine * norm(probe.outward))
      listed.area = 0;
  }

  const ProbeSearch& search_;
  const ParticleList& old_;
  ParticleList& list_;
  const ParticleTile* old_tiles_;
  ParticleTile* tiles_;
  mat3 inverse_spread_;
  float slop_;
  int before_ = 0, count_ = 0;
  vec3 normal_{0};
  float buried_ = 0;
  vec3 nearest_{0};  // the centre of the nearest probe, which gives the normal if none has looked
  vec3 nearest_outward_{0};
  float nearest_gap_ = runaway, nearest_reach_ = 0;
};

CLATTER_CALLED void fill_probe_list(Access<Pairs> s, const ProbeSearch& search, const ParticleList& old, float slop,
                                    int side, ListWorkspace& workspace) {
  ParticleList& list = side == 0 ? workspace.first : workspace.second;
  list.base = search.to_field(list.origin);
  if (search.field().kind() == ShapeKind::plane) list.base.x = list.base.z = 0;
  list.roll = old.roll;
  list.turned = old.turned;
  list.loaded = old.loaded;
  list.load = old.load;
  list.rolling_rate = old.rolling_rate;
  list.agreement = old.count > 0 ? old.agreement : 1;
  ProbeListWriter writer(s, search, old, slop, list);
  const int noted = workspace.noted_count[side];
  if (noted > ListWorkspace::most_noted)
    search.run(&workspace.stack[0], [&](const FoundProbe& probe) { writer.add(probe, workspace.listed); });
  for (int i = 0; noted <= ListWorkspace::most_noted && i < noted; ++i) {
    FoundProbe probe{};
    search.describe(workspace.noted[side][i].index, probe);
    probe.gap = workspace.noted[side][i].gap;
    writer.add(probe, workspace.listed);
  }
  workspace.buried = greater(workspace.buried, writer.finish());
}

/// Makes both of the pair's lists again. Returns false, and leaves them as they were, when the pool is full.
CLATTER_CALLED bool make_probe_lists(Access<Control, const Bodies, Pairs> s, const Pair& pair, float skin,
                                     ParticleList* lists, ListWorkspace& workspace) {
  // A probe that has been driven through a thin wall has to stay listed.
  skin += greater(greater(lists[0].depth, lists[1].depth), 0.0F);
  const bool both = probes_both_ways(s.model().bodies[pair.first].kind, s.model().bodies[pair.second].kind);
  for (int side = 0; side < 2; ++side) {
    workspace.survey = {};
    if (side == 0 || both) survey_probes(ProbeSearch(s, pair, side == 1, skin), side, workspace);
    ParticleList& list = side == 0 ? workspace.first : workspace.second;
    list = list_for(workspace.survey, lists[side], pair.slop / particle_spread_share);
    // Most of them are far from the field, so nothing is claimed until they touch.
    list.claimed = lists[side].count > 0 ? lesser(lists[side].claimed, list.area) : least_claim;
    list.stiffness = lists[side].count > 0 ? lists[side].stiffness * (list.claimed / lists[side].claimed) : 0.0F;
  }
  if (!take_tiles(s, workspace.first, workspace.second)) return false;
  for (int side = 0; side < 2; ++side) {
    const ParticleList& list = side == 0 ? workspace.first : workspace.second;
    if (list.count > 0)
      fill_probe_list(s, ProbeSearch(s, pair, side == 1, skin), lists[side], pair.slop, side, workspace);
    lists[side] = list;
  }
  return true;
}

}  // namespace clatter::kernels
