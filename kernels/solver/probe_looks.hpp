// The two passes in which probes look at the field: one finds those that are due, and the other takes them one by one.
#pragma once

#include "kernels/narrowphase/probe_search.hpp"
#include "kernels/solver/particle_forces.hpp"

namespace clatter::kernels {

/// Where a list's probes are now: in the field's axes, from the list's base.
template <class T>
CLATTER_KERNEL Vector<T> origin_of(const ListView<T>& list) {
  return list(list.tile.first_place) + list(list.tile.shift) * list(list.tile.relevant);
}

/// Whether a probe may be near enough to matter. In the first substep of a collision step all are.
template <class T>
CLATTER_KERNEL auto is_stirring(const ListView<T>& list, const ParticleTile& tile, const Slot<T>& at) {
  return at(tile.rests_until) < T(list.at(list.tile.travelled) < runaway
                                      ? list.at(list.tile.odometer) + list.at(list.tile.step)
                                      : 2 * runaway);
}

/// A probe is due when the next substep could take it to something that it has not seen.
struct AskForLooks {
  static constexpr bool in_lanes = true;
  template <class Group>
  CLATTER_KERNEL static void run(const Group& group, Access<Control, Pairs, Solver> s, const SubstepParams& /*params*/,
                                 int index) {
    const Slot<float> place(index);
    const ListTile& packed = s.solver().lists[place.tile];
    if (place(packed.due) == 0) return;
    ParticleTile* const tiles = s.tiles() + *place(packed.first_tile);
    group.each(*place(packed.tile_count), [&]<class T>(const Slot<T>& at) CLATTER_LAMBDA {
      ask(s, ListView<T>{packed, place, 0}, index, tiles, at);
    });
  }

 private:
  template <class T>
  CLATTER_KERNEL static void ask(Access<Control, Solver> s, const ListView<T>& list, int index, ParticleTile* tiles,
                                 const Slot<T>& at) {
    ParticleTile& tile = tiles[at.tile];
    const auto stirring = is_stirring(list, tile, at);
    if (!any(stirring)) return;
    const T span = norm(at(tile.span));
    if (list.at(list.tile.turned_before) > 0) at.set(tile.swung, at(tile.swung) + list(list.tile.turned_before) * span);
    const Vector<T> drift = origin_of(list) + list.to_field(at(tile.centre)) - at(tile.seen);
    const T moved = norm(drift) + (at(tile.swung) + list(list.tile.turned) * span);
    const T allowed = greater(at(tile.slack) - list(list.tile.step), list(list.tile.slop) * T(look_slops));
    Lanes<T>::for_each_set(stirring && allowed < moved, [&](int lane) {
      const int part = tile.id.lane[at.lane + lane] % probe_parts;
      const int first = at.tile * tile_width + at.lane + lane - part;
      if (atomic_add(tiles[first / tile_width].asked.lane[first % tile_width], 1 << part) == 0)
        s.solver().looks[atomic_add(s.control().particles.looks, 1)] = make_key(index, first);
    });
  }
};

CLATTER_KERNEL bool is_one_sided(Access<> s, const ContactSummary& contact) {
  const int set = s.model().bodies[owner_of(contact)].probes;
  return set != no_index && s.model().probes.sets[set].one_sided != 0;
}

/// How a list's probes lie against the field at some time.
struct ProbePose {
  mat3 axes;
  vec3 origin;  // of the list, from its base
  const ParticleList& list;
  float range, slop;
  bool one_sided;

  CLATTER_KERNEL vec3 centre_of(const ListedParticle& probe) const { return origin + axes * probe.centre; }
  /// By the plane that it last saw.
  CLATTER_KERNEL float depth_of(const ListedParticle& probe) const {
    return probe.seen_depth - glm::dot(probe.normal, centre_of(probe) - probe.seen);
  }
  CLATTER_KERNEL ProbeLook look_of(const ListedParticle& probe) const {
    const Rail own = rail_of(probe);
    return {{list.base + (origin + axes * (own.home - list.origin)), axes * own.along, axes * own.inward},
            probe.kind,
            probe.core,
            range,
            slop,
            {{probe.core - depth_of(probe), probe.normal}, probe.slide, probe.radius - probe.core},
            one_sided ? axes * probe.tip / probe.core : vec3(0),
            {probe.home.y, probe.span.y, probe.tip.y}};
  }
};

/// A torus's core, and a cylinder's rims, lie one probe's radius inside the shape's own.
CLATTER_KERNEL float circle_radius_of(const BodyModel& model, float probe_radius) {
  return model.half.x - probe_radius;
}

/// The looks of one probe, with all its parts.
class Looker {
 public:
  CLATTER_KERNEL Looker(Access<Pairs, const Contacts, const Solver> s, const SubstepParams& params, int index,
                        int first)
      : list_{s.solver().lists[index / tile_width], Slot<float>(index), 0},
        pose_{{list_(list_.tile.axes[0]), list_(list_.tile.axes[1]), list_(list_.tile.axes[2])},
              origin_of(list_),
              s.lists()[s.contacts().places[params.patches + index]],
              look_steps * (list_(list_.tile.slop) + list_(list_.tile.step)),
              list_(list_.tile.slop),
              is_one_sided(s, s.contacts().summaries[params.patches + index])},
        field_(s, s.model().bodies[field_of(s.contacts().summaries[params.patches + index])], pose_.slop),
        owner_(s.model().bodies[owner_of(s.contacts().summaries[params.patches + index])]),
        tiles_(s.tiles() + pose_.list.first_tile),
        first_(first) {}

  CLATTER_KERNEL void run() {
    const Slot<float> at(first_);
    const auto asked = static_cast<unsigned>(*at(tiles_[at.tile].asked));
    at.set(tiles_[at.tile].asked, 0);
    const auto kind = static_cast<ProbeKind>(*at(tiles_[at.tile].kind));
    if (kind == ProbeKind::ball && traits_of(field_.kind()).most_planes > 1) {
      look_with_ball();
      return;
    }
    for (int i = 0; asked >> static_cast<unsigned>(i) != 0; ++i) {
      if ((asked >> static_cast<unsigned>(i)) % 2 == 1) look_with(i);
    }
    if (kind == ProbeKind::arc) turn_arcs();
  }

 private:
  CLATTER_KERNEL ListedParticle part(int i) const { return listed_particle(tiles_, first_ + i); }
  CLATTER_KERNEL Slot<float> slot(int i) const { return Slot<float>(first_ + i); }
  CLATTER_KERNEL const ParticleTile& tile_of(int i) const { return tiles_[slot(i).tile]; }

  CLATTER_KERNEL void remember(int i, const ListedParticle& probe, const ProbeTouch& touch) const {
    const Slot<float> at(first_ + i);
    ParticleTile& tile = tiles_[at.tile];
    const Rail rail = rail_of(probe);
    const vec3& normal = touch.near.normal;
    const float depth = probe.core - touch.near.distance;
    vec3 centre = rail.at(touch.slide) - pose_.list.origin;

    // Until its next look a slider rolls as a larger sphere would. As a point it would tip over, and be lifted for
    // free.
    if (touch.bulge > 0)
      centre += across(normal * pose_.axes, rail.tangent(touch.slide) / norm(rail.along)) * touch.bulge;
    at.set(tile.centre, centre);
    at.set(tile.radius, probe.core + touch.bulge);
    at.set(tile.slide, touch.slide);
    at.set(tile.normal, normal);
    at.set(tile.seen, pose_.origin + pose_.axes * centre);
    at.set(tile.seen_depth, depth);
    at.set(tile.rests_until, 0.0F);
    at.set(tile.swung, -list_(list_.tile.turned) * norm(probe.span));
    // An arc or a slider that is at home may have a nearer place on its span.
    const bool unsure = touch.near.found() && touch.bulge == 0;
    at.set(tile.slack, greater(greater(-depth - (unsure ? norm(probe.span) : 0.0F), -depth / 2), 0.0F));
  }

  CLATTER_CALLED void look_with(int i) const {
    const ListedParticle probe = part(i);
    remember(i, probe, pose_.look_of(probe).run(field_));
  }

  /// Each plane goes to the part that had the most similar one, so that its springs stay with it.
  CLATTER_CALLED void look_with_ball() const {
    const int parts = traits_of(field_.kind()).most_planes;
    int deepest = 0;
    for (int i = 1; i < parts; ++i)
      deepest = select(slot(i)(tile_of(i).depth) > slot(deepest)(tile_of(deepest).depth), i, deepest);
    Planes planes;
    pose_.look_of(part(deepest)).gather(field_, planes);

    int plane_of[most_planes] = {-1, -1, -1, -1};
    unsigned placed = 0;
    for (int round = 0; round < planes.count; ++round) {
      float best = -runaway;
      int best_part = 0;
      int best_plane = 0;
      for (int k = 0; k < parts * planes.count; ++k) {
        const Slot<float> at(first_ + k % parts);
        if (plane_of[k % parts] >= 0 || (placed >> static_cast<unsigned>(k / parts)) % 2 == 1) continue;
        const float cosine = glm::dot(at(tiles_[at.tile].normal), planes.items[k / parts].normal);
        best_part = select(cosine > best, k % parts, best_part);
        best_plane = select(cosine > best, k / parts, best_plane);
        best = greater(cosine, best);
      }
      plane_of[best_part] = best_plane;
      placed |= 1U << static_cast<unsigned>(best_plane);
    }
    for (int i = 0; i < parts; ++i) {
      const ListedParticle probe = part(i);
      ProbeTouch touch{{probe.core + pose_.range, vec3(0)}};
      if (plane_of[i] >= 0) touch.near = planes.items[plane_of[i]];
      remember(i, probe, touch);
    }
  }

  /// Turns a circle's arcs along with its deepest contact. So a wheel stays on one of them, and has no joints.
  CLATTER_KERNEL void turn_arcs() const {
    int leader = -1;
    for (int i = 0; i < probe_parts; ++i) {
      if (slot(i)(tile_of(i).radius) == slot(i)(tile_of(i).core)) continue;
      if (leader < 0 || slot(i)(tile_of(i).seen_depth) > slot(leader)(tile_of(leader).seen_depth)) leader = i;
    }
    if (leader < 0 || magnitude(slot(leader)(tile_of(leader).slide)) < 0.5F) return;
    ListedParticle arc = part(leader);
    const float slide = arc.slide;
    const vec3 radial = radial_of(rail_of(arc).at(slide)) * circle_radius_of(owner_, arc.core);
    for (int i = 0; i < probe_parts; ++i) {
      const Slot<float> at(first_ + i);
      ParticleTile& tile = tiles_[at.tile];
      set_arc(radial, i - leader, arc);
      at.set(tile.home, arc.home);
      at.set(tile.span, arc.span);
      at.set(tile.slide, at(tile.radius) > at(tile.core) ? clamped(at(tile.slide) - slide, -1.0F, 1.0F) : 0.0F);
      if (i != leader) at.set(tile.swung, at(tile.swung) + magnitude(slide) * norm(arc.span));
      at.set(tile.rests_until, 0.0F);
    }
  }

  ListView<float> list_;
  ProbePose pose_;
  ProbeField field_;
  const BodyModel& owner_;
  ParticleTile* tiles_;
  int first_;
};

CLATTER_KERNEL void take_look(Access<Pairs, const Contacts, const Solver> s, const SubstepParams& params, Key look) {
  Looker(s, params, high_of(look), low_of(look)).run();
}

}  // namespace clatter::kernels
