// Contact summaries: all that stiffness, substeps, impacts, islands, waking and drawing know of either contact model.
#pragma once

#include <new>

#include "kernels/data/numbering.hpp"
#include "kernels/narrowphase/materials.hpp"
#include "kernels/narrowphase/patches.hpp"

namespace clatter::kernels {

CLATTER_KERNEL float inverse_mass_of(Access<const Bodies> s, int body) {
  return s.dynamic(body) ? 1 / s.model().bodies[body].mass : 0.0F;
}

/// A point's share in each body's stiffness (kg): the pair's reduced mass, or less while they are apart.
CLATTER_KERNEL float weight_of(Access<const Bodies> s, const Pair& pair, float depth) {
  return (depth > -near_slops * pair.slop ? 1.0F : idle_weight) /
         (inverse_mass_of(s, pair.first) + inverse_mass_of(s, pair.second));
}

CLATTER_KERNEL void add_arm(ArmMoments& moments, const vec3& arm) {
  moments.sum += arm;
  moments.squares += arm * arm;
  moments.products += mixed_products(arm, arm);
}

CLATTER_KERNEL ContactSummary summary_of(Access<const Bodies> s, const Patch& patch) {
  ArmMoments first;
  ArmMoments second;
  float depth = -runaway;
  float compression = 0;
  float load = 0;
  for (int i = 0; i < patch.count; ++i) {
    const PatchPoint& point = patch.points[i];
    add_arm(first, point.on_first);
    add_arm(second, point.on_second);
    depth = greater(depth, point.depth);
    compression = greater(compression, compression_of(point));
    load += compression_of(point) * patch.stiffness;
  }
  const vec3 normal = rotate(quat(s.bodies()[field_of(patch)].orientation), patch.normal);
  return {.first = patch.first,
          .second = patch.second,
          .flipped = patch.flipped,
          .points = static_cast<float>(patch.count),
          .weight = patch.weight,
          .most_allowed_slops = most_allowed_slops,
          .friction = patch.friction,
          .restitution = patch.restitution,
          .depth = depth,
          .compression = compression,
          .load = load,
          .misaligned = patch.misaligned,
          .on_face = static_cast<int>(patch.count > 2),
          .normal = select(patch.flipped != 0, -normal, normal),
          .arms = {first, second}};
}

/// Of `points` points with that mean and covariance.
CLATTER_KERNEL ArmMoments moments_of(const vec3& mean, const mat3& spread, float points) {
  return {mean * points, (vec3(spread[0][0], spread[1][1], spread[2][2]) + mean * mean) * points,
          (vec3(spread[1][2], spread[2][0], spread[0][1]) + mixed_products(mean, mean)) * points};
}

/// Listed particles may be a skin away from the field, but they press on its surface. About the axis of a thin rod,
/// their own arms would be many times too long.
CLATTER_KERNEL ArmMoments within_box(const ArmMoments& arms, const vec3& half, float points) {
  const auto share = [&](int k) { return scale_within(half[k], arms.squares[k] / points); };
  const vec3 scale(share(0), share(1), share(2));
  return {arms.sum * scale, arms.squares * scale * scale, arms.products * mixed_products(scale, scale)};
}

/// The length that a contact's tolerances are shares of.
template <class Between>
CLATTER_KERNEL float size_of(Access<> s, const Between& contact) {
  const float first = s.model().bodies[contact.first].size;
  const BodyModel& second = s.model().bodies[contact.second];
  return second.kind == ShapeKind::plane ? first : lesser(first, second.size);
}

CLATTER_KERNEL float wall_of(Access<> s, const BodyModel& model) {
  if (model.probes != no_index) return s.model().probes.sets[model.probes].wall;
  if (model.surface != no_index) return s.model().particles.surfaces[model.surface].wall;
  return model.kind == ShapeKind::plane ? runaway : 2 * smallest(model.half);
}

/// How many slops a list may sink by. Thin walls get less, since their particles are small. That of a
/// fixed wall counts for less against probes, which keep their side of it.
CLATTER_KERNEL float list_slops_of(Access<const Bodies> s, const Pair& pair) {
  const auto wall = [&](int body) {
    return wall_of(s, s.model().bodies[body]) * (has_probes(s, pair) && !s.dynamic(body) ? 2.0F : 1.0F);
  };
  return clamped(wall_share * lesser(wall(pair.first), wall(pair.second)) / (slop_share * size_of(s, pair)),
                 least_list_slops, is_round(s.model().bodies[pair.first].kind) ? most_allowed_slops : most_list_slops);
}

CLATTER_KERNEL bool is_still(Access<const Scratch> s, const Pair& pair) {
  const auto speed = [&](int body) { return s.scratch()[body].speed - s.scratch()[body].drive; };
  return greater(speed(pair.first), speed(pair.second)) < still_speed * size_of(s, pair);
}

/// A list counts as a patch whose points are spread as its particles are. The second of a pair's lists is `flipped`.
CLATTER_KERNEL ContactSummary summary_of(Access<const Bodies> s, const Pair& pair, const ParticleList& list,
                                         bool flipped) {
  const ContactMaterial material =
      material_between(s.model(), s.model().bodies[pair.first].material, s.model().bodies[pair.second].material);
  const float allowed_slops = list_slops_of(s, pair);
  ContactSummary summary{.first = pair.first,
                         .second = pair.second,
                         .flipped = static_cast<int>(flipped),
                         .points = list.points,
                         .weight = weight_of(s, pair, list.depth),
                         .most_allowed_slops = allowed_slops,
                         .peak_slops = lesser(allowed_slops, most_list_slops),
                         .friction = material.friction,
                         .restitution = material.restitution,
                         .depth = list.depth,
                         .compression = list.compression,
                         .load = list.load,
                         .misaligned = list.misaligned,
                         .on_face = static_cast<int>(list.loaded >= least_face_probes),
                         .probed = static_cast<int>(has_probes(s, pair))};
  if (list.count == 0) return summary;
  const Body& owner = s.bodies()[owner_of(summary)];
  const Body& field = s.bodies()[field_of(summary)];
  summary.normal = rotate(quat(field.orientation), flipped ? -list.normal : list.normal);
  if (summary.probed != 0) return summary;
  const quat back = reversed(quat(field.orientation));
  const mat3 axes = glm::mat3_cast(back * quat(owner.orientation));
  const mat3 spread(list.squares.x, list.products.z, list.products.y, list.products.z, list.squares.y, list.products.x,
                    list.products.y, list.products.x, list.squares.z);
  ArmMoments own = moments_of(list.origin, spread, summary.points);
  ArmMoments other = moments_of(rotate(back, vec3(owner.position - field.position)) + axes * list.origin,
                                axes * spread * glm::transpose(axes), summary.points);
  if (const BodyModel& model = s.model().bodies[field_of(summary)]; model.kind != ShapeKind::plane)
    other = within_box(other, model.half, summary.points);
  if (list.flush_axis != vec3(0)) {  // the normal is then an axis of each
    own.stiffness = particle_shear + magnitude(list.flush_axis) * ((1 - particle_shear) / norm(list.flush_axis));
    other.stiffness = particle_shear + magnitude(list.normal) * (1 - particle_shear);
  }
  summary.arms[0] = flipped ? other : own;
  summary.arms[1] = flipped ? own : other;

  return summary;
}

/// Calls visit(summary) for each of a pair's contacts, whether or not it takes part in a collision step.
template <class Visit>
CLATTER_KERNEL void for_contacts_of_pair(Access<const Bodies, const Pairs> s, int index, const Visit& visit) {
  const Pair& pair = s.pairs()[index];
  for (int k = 0; k < pair.patch_count; ++k) visit(summary_of(s, s.pool()[pair.first_patch + k]));
  for (int k = 0; uses_particles(s, pair) && k < 2; ++k) {
    if (const ParticleList& list = s.lists()[2 * index + k]; list.count > 0) visit(summary_of(s, pair, list, k == 1));
  }
}

CLATTER_KERNEL float burden_of(Access<const Bodies> s, int body) {
  if (!s.dynamic(body)) return 0;
  return greater(greater(s.bodies()[body].load, s.bodies()[body].burden),
                 s.model().bodies[body].mass * greater(norm(s.model().gravity), least_easing));
}

/// The most force with which overlap is eased apart (N).
CLATTER_KERNEL float easing_force_of(Access<const Bodies> s, const Pair& pair) {
  return easing_loads * greater(burden_of(s, pair.first), burden_of(s, pair.second));
}

/// How far a list of probes may sink. A face that carries a stack, or slides over seams, has to be stiff. A body that
/// lies on a few points does not.
CLATTER_KERNEL void allow_for_probes(Access<const Bodies> s, const Pair& pair, const ParticleList& list, bool still,
                                     ContactSummary& summary) {
  const bool face = summary.on_face != 0;

  const bool on_floor =
      !(s.dynamic(pair.first) && s.dynamic(pair.second)) && s.model().bodies[pair.second].kind != ShapeKind::plane;
  if (!still && face && on_floor && list.agreement > settled_cosine)
    summary.peak_slops = summary.most_allowed_slops = lesser(summary.most_allowed_slops, sliding_slops);
  // A wedge multiplies the sag of its faces.
  const float wedge = face ? lesser(2 * list.agreement, 1.0F) : 1.0F;
  if (still) summary.peak_slops = lesser(summary.peak_slops, greater(still_slops * wedge, aligned_probe_slops));
  if (!face && !still) summary.least_misaligned_slops = point_slops;

  summary.aligned_peak_slops = still ? aligned_probe_slops : summary.peak_slops;
  if (still) summary.aligned_slops = aligned_probe_slops;
  // With nothing but weight to press them, a far greater force is locked into a wedge. No stiffness would get it out.
  if (!has_actions(s.model()) && s.model().track_count + s.model().joints.count == 0)
    summary.pressed_share = scale_within(easing_force_of(s, pair) / 4, square(list.load));
}

/// Whether the pair has a contact in this collision step. Most have none, and this is far less to fetch than their
/// records.
CLATTER_KERNEL bool takes_part(Access<const Scan, const Pairs> s, int pair) {
  int active = 0;
  for (int run = 0; run < slot_count(s, 1); ++run)
    active += s.scan().tally[contact_part(s, run * s.control().pair_count + pair)];
  prefetch(s.pairs() + pair * static_cast<long>(active > 0));
  return active > 0;
}

/// Numbers the pair's contacts that take part in this collision step, and sums each up.
CLATTER_KERNEL void summarise_pair(Access<const Bodies, const Scratch, const Scan, const Pairs, Contacts> s,
                                   int index) {
  const Pair& pair = s.pairs()[index];
  if (pair.active == 0) return;
  int number = contact_index(s, contact_slot(s, pair, index));
  for (int i = pair.first_patch; i < pair.first_patch + pair.patch_count; ++i) {
    if (s.pool()[i].active == 0) continue;
    s.contacts().places[number] = i;
    ContactSummary& summary = *new (&s.contacts().summaries[number++]) ContactSummary(summary_of(s, s.pool()[i]));
    if (!has_lists(s, pair)) continue;
    // It overlaps deeply. A thin pair would never go back to its lists if it could sink further than they may.
    summary.most_allowed_slops = list_slops_of(s, pair);
    summary.peak_slops = summary.aligned_peak_slops = lesser(summary.most_allowed_slops, 1.0F);
  }
  for (int i = 2 * index; uses_particles(s, pair) && i < 2 * index + 2; ++i) {
    if (s.lists()[i].active == 0) continue;
    s.contacts().places[number] = i;
    ContactSummary& summary = s.contacts().summaries[number++] = summary_of(s, pair, s.lists()[i], i % 2 == 1);
    if (has_probes(s, pair)) {
      allow_for_probes(s, pair, s.lists()[i], is_still(s, pair), summary);
      continue;
    }
    if (is_still(s, pair)) summary.peak_slops = lesser(summary.peak_slops, still_slops);
    summary.aligned_peak_slops = summary.peak_slops;
  }
}

/// Calls visit(number, summary, whether the body is its second) for each contact of a body in this collision step.
template <class Visit>
CLATTER_KERNEL void for_contacts_of(Access<const Scratch, const Grid, const Scan, const Contacts> s, int body,
                                    Visit visit) {
  const int* ends = s.contacts().live_ends.data() + s.grid().spans[body].first;
  for (int i = 0; i < s.scratch()[body].listed; ++i) {
    const int slot = ends[i] / 2;
    for (int k = contact_index(s, slot); k < contact_index(s, slot + 1); ++k)
      visit(k, s.contacts().summaries[k], ends[i] % 2 == 1);
  }
}

/// Passes burdens on by one contact. A load is foreseen from supports alone, and misses a weight that leans or hangs.
/// A force that is locked into a wedge is no burden, since it counts for no more than the neighbour's own.
CLATTER_KERNEL float next_burden(Access<const Bodies, const Scratch, const Grid, const Scan, const Contacts> s,
                                 int body) {
  float burden = 0;
  for_contacts_of(s, body, [&](int /*number*/, const ContactSummary& contact, bool second) {
    burden = greater(burden, lesser(contact.load, burden_of(s, second ? contact.first : contact.second)));
  });
  return burden;
}

}  // namespace clatter::kernels
