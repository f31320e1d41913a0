// Makes a pair's lists of particles, and hands each particle's springs on from the old list.
#pragma once

#include "kernels/narrowphase/particle_search.hpp"

namespace clatter::kernels {

/// What a first pass over a list's particles finds out.
struct Survey {
  int count = 0, fixed_count = 0;
  float area = 0, area_over_face = 0;
  vec3 base{0};  // the first anchor; sums are taken from it, so that they lose no digits
  vec3 sum{0}, squares{0}, products{0};
  vec3 low{runaway}, high{-runaway};  // of the anchors that lie squarely over the field's face

  CLATTER_KERNEL void add(const SurfaceParticle& particle, bool over_face) {
    if (count++ == 0) base = particle.anchor;
    fixed_count += static_cast<int>(particle.span == vec3(0));
    const vec3 arm = particle.anchor - base;
    const vec3 weighted = arm * particle.area;
    area += particle.area;
    if (over_face) area_over_face += particle.area;
    sum += weighted;
    squares += weighted * arm;
    products += mixed_products(weighted, arm);
    for (int k = 0; over_face && k < 3; ++k) {
      low[k] = lesser(low[k], arm[k]);
      high[k] = greater(high[k], arm[k]);
    }
  }
};

CLATTER_CALLED void take_survey(const SurfaceSearch& search, const Selection& selection, vec3 field_face,
                                Survey& result) {
  Survey survey;
  search.run(selection, [&](int /*id*/, const SurfaceParticle& particle, const ParticleTouch<float>& touch) {
    survey.add(particle, glm::dot(touch.sample.normal, field_face) > over_face_cosine);
  });
  result = survey;
}

/// Two faces of boxes that lie flat on each other. The particles of one of them then find every overlap beyond the
/// slop.
struct FlushFaces {
  vec3 own{0}, field{0};  // outward normals, each in its body's axes. Zero when no two are parallel
  float most_tilt = 1;    // at which the other's edges could be a slop deeper than the particles beside them
};

CLATTER_KERNEL FlushFaces parallel_faces(const SurfaceSearch& search, const vec3& half, float slop) {
  const mat3& axes = search.axes();
  const vec3 extent = extent_of(axes, half);
  const vec3 above = -extent - search.box().high;
  const vec3 below = search.box().low - extent;
  const vec3 gaps(greater(above.x, below.x), greater(above.y, below.y), greater(above.z, below.z));
  const vec3 axis = unit_axis(largest_axis(gaps));
  const vec3 field = axis * sign_of(glm::dot(above - below, axis));
  const vec3 facing = -(field * axes);
  const vec3 own_axis = unit_axis(largest_axis(magnitude(facing)));
  const vec3 own = own_axis * sign_of(glm::dot(facing, own_axis));
  const float most_tilt = slop / search.spacing();
  if (largest(gaps) < -near_slops * slop || norm(across(axes * own, field)) > first_flush_tilt * most_tilt) return {};
  return {own, field, most_tilt};
}

/// Whether the particles over the face still span some of it when they have slid by the skin.
CLATTER_KERNEL bool spans_face(const Survey& survey, const vec3& face, float skin) {
  return smallest(survey.high - survey.low + magnitude(face) * (2 * skin)) > skin;
}

/// A particle that is found in the other body exerts no force at first. Its rest offset is then worked off.
/// If its way out would lead deeper into that body, it takes `escape`: the way out for its own body's centre.
CLATTER_KERNEL void start_springs(const SurfaceSearch& search, const SurfaceParticle& particle,
                                  const ParticleTouch<float>& touch, bool may_escape, ListedParticle& listed) {
  listed.depth = touch.depth;
  listed.normal = touch.sample.normal;
  listed.slide = touch.slide;
  const vec3 outward = search.axes() * particle.outward;
  if (touch.sample.distance < 0 && glm::dot(outward, listed.normal) > escape_cosine) {
    const FieldSample<float> escape = search.box().at(vec3(0));
    const bool escapes = may_escape && glm::dot(outward, escape.normal) < escape_cosine && particle.span == vec3(0);
    if (escapes) {
      listed.normal = escape.normal;
      listed.depth = particle.radius - escape.distance - glm::dot(search.axes() * centre_of(particle), escape.normal);
    } else {
      listed.area = 0;
    }
  }
  listed.rest_offset = greater(listed.depth, 0.0F);
}

/// A list before its particles are in it. Its springs keep their stiffness.
CLATTER_KERNEL ParticleList list_for(const Survey& survey, const ParticleList& old, float spacing) {
  ParticleList list{};
  list.misaligned = old.count > 0 ? old.misaligned : heaped;
  list.depth = -runaway;
  if (survey.count == 0) return list;
  const vec3 mean = survey.sum / survey.area;
  list.count = survey.count;
  list.fixed_count = survey.fixed_count;
  list.origin = survey.base + mean;
  list.squares = positive_part(survey.squares / survey.area - mean * mean) + square(spacing * particle_spread_share);
  list.products = survey.products / survey.area - mixed_products(mean, mean);
  // A flush list's particles beyond the face's border carry nothing. If they shared its stiffness, the pair would be
  // softer than its neighbours, and carry too little.
  list.area = survey.area_over_face > 0 ? greater(survey.area_over_face, survey.area / most_excess_area) : survey.area;
  list.points = static_cast<float>(lesser(survey.count, patch_points));
  list.claimed = old.claimed < old.area ? lesser(old.claimed, list.area) : list.area;
  list.stiffness = old.count > 0 ? old.stiffness * (list.claimed / old.claimed) : 0.0F;
  return list;
}

/// C^-1, for a list with covariance C. A particle at d from the mean has the leverage 1 + d^T C^-1 d: no rigid motion
/// stretches its spring by more than the root of that times the list's root mean square.
CLATTER_KERNEL mat3 inverse_spread_of(const ParticleList& list) {
  const float unit = 1 / largest(list.squares);  // keeps the determinant within range
  const auto column = [&](int k) {
    return solve_symmetric(list.squares * unit, list.products * unit, unit_axis(k)) * unit;
  };
  return {column(0), column(1), column(2)};
}

CLATTER_CALLED void fill_list(Access<Pairs> s, const SurfaceSearch& search, const Selection& selection,
                              const ParticleList& old, float slop, ParticleList& list) {
  const ParticleTile* old_tiles = s.tiles() + old.first_tile;
  ParticleTile* tiles = s.tiles() + list.first_tile;
  const auto old_id = [&](int i) { return *Slot<float>(i)(old_tiles[Slot<float>(i).tile].id); };
  const mat3 inverse_spread = inverse_spread_of(list);
  int before = 0;
  int count = 0;
  vec3 normal(0);
  search.run(selection, [&](int id, const SurfaceParticle& particle, const ParticleTouch<float>& touch) {
    while (before < old.count && old_id(before) < id) ++before;
    ListedParticle listed{};
    if (before < old.count && old_id(before) == id) listed = listed_particle(old_tiles, before);
    if (listed.area == 0) {
      listed.area = particle.area;
      const bool slides = particle.span != vec3(0) && touch.depth > -slop;
      start_springs(search, particle, slides ? search.touch_along_span(particle) : touch, selection.layers > face_layer,
                    listed);
    }
    listed.centre = centre_of(particle) - list.origin;
    listed.radius = particle.radius;
    const vec3 arm = particle.anchor - list.origin;
    listed.claim = listed.area * (1 + greater(glm::dot(arm, inverse_spread * arm), 0.0F));
    listed.span = particle.span;
    listed.id = id;
    if (list.flat != 0) {
      listed.normal = list.normal;
      listed.stretch = across(listed.stretch, list.normal);
    }
    set_listed_particle(tiles, count++, listed);
    const vec3 reach = magnitude(listed.centre) + magnitude(listed.span) + listed.radius;
    list.reach = greater(list.reach, glm::dot(reach, reach));
    list.depth = greater(list.depth, listed.depth);
    normal += listed.normal * (listed.area / square(1 + greater(-listed.depth, 0.0F) / slop));
  });
  pad_list(tiles, count);
  list.reach = root(list.reach);
  if (list.flat == 0) list.normal = normal / greater(norm(normal), negligible_length);
}

/// How many layers each of a pair's lists may take, unless they lie flush. A rail that is narrower than the first's
/// spacing fits between its particles, and one slider cannot stand on both of the rail's edges. So the rail's own
/// particles press too, and the finer of the two has the sliders.
CLATTER_KERNEL glm::ivec2 layers_of(Access<> s, const Pair& pair) {
  if (s.model().bodies[pair.second].kind == ShapeKind::plane) return {slider_layer, 0};
  const float spacing = s.model().particles.surfaces[s.model().bodies[pair.first].surface].spacing;
  const ParticleSurface& second = s.model().particles.surfaces[s.model().bodies[pair.second].surface];
  if (second.wall >= spacing) return {layer_count, face_layer};
  return second.spacing < spacing ? glm::ivec2(slider_layer, layer_count) : glm::ivec2(layer_count, slider_layer);
}

/// The lists that are being made, while the old ones are still read. A GPU thread's stack has no room for these.
struct ListWorkspace {
  ParticleList first, second;
  Survey survey;
};

/// Returns false when the pool is full.
CLATTER_KERNEL bool take_tiles(Access<Control> s, ParticleList& first, ParticleList& second) {
  const int tiles = tiles_for(first.count) + tiles_for(second.count);
  if (tiles == 0) return true;
  PoolControl& control = s.control().particles;
  if (!take_places(control.used, control.refused, s.group().tile_capacity, tiles, first.first_tile)) return false;
  second.first_tile = first.first_tile + tiles_for(first.count);
  return true;
}

/// Makes both of the pair's lists again. Returns false, and leaves them as they were, when the pool is full.
CLATTER_CALLED bool make_lists(Access<Control, const Bodies, Pairs> s, const Pair& pair, float skin,
                               ParticleList* lists, ListWorkspace& workspace) {
  const ShapeKind kind = s.model().bodies[pair.second].kind;
  const SurfaceSearch search(s, pair.first, pair.second, skin);

  // Faces that have tilted and still touch do not go back to a flush list: switching to and fro could keep them
  // rocking.
  const bool tilted = lists[0].flush_axis == vec3(0) && lists[0].count + lists[1].count > 0 &&
                      greater(lists[0].depth, lists[1].depth) > -pair.slop;
  FlushFaces faces;
  if (kind == ShapeKind::box && s.model().bodies[pair.first].kind == ShapeKind::box && !tilted)
    faces = parallel_faces(search, s.model().bodies[pair.first].half, pair.slop);
  Selection selection{slider_layer, faces.own};
  ParticleList& first = workspace.first;
  ParticleList& second = workspace.second;
  Survey& survey = workspace.survey;
  if (faces.own != vec3(0)) take_survey(search, selection, faces.field, survey);
  const bool flush = faces.own != vec3(0) && spans_face(survey, faces.own, skin);
  const glm::ivec2 layers = layers_of(s, pair);
  if (!flush) {
    selection = {layers.x, vec3(0)};
    take_survey(search, selection, vec3(0), survey);
  }
  first = list_for(survey, lists[0], search.spacing());
  first.flat = static_cast<int>(first.count > 0 && (flush || kind == ShapeKind::plane));
  if (first.flat != 0) first.normal = flush ? faces.field : vec3(0, 1, 0);

  const bool corners = !flush && kind != ShapeKind::plane;
  const SurfaceSearch back = corners ? SurfaceSearch(s, pair.second, pair.first, skin) : search;
  const Selection back_selection{corners ? layers.y : 0, vec3(0)};
  take_survey(back, back_selection, vec3(0), survey);
  second = list_for(survey, lists[1], back.spacing());

  if (!take_tiles(s, first, second)) return false;
  if (first.count > 0) fill_list(s, search, selection, lists[0], pair.slop, first);
  if (second.count > 0) fill_list(s, back, back_selection, lists[1], pair.slop, second);
  if (flush) first.flush_axis = faces.own / faces.most_tilt;
  lists[0] = first;
  lists[1] = second;
  return true;
}

}  // namespace clatter::kernels
