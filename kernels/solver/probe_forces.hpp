// The probes' force pass. Each presses on the plane that it last saw, by the same law as a box's particles.
#pragma once

#include "kernels/solver/friction.hpp"
#include "kernels/solver/probe_frames.hpp"

namespace clatter::kernels {

/// The normal spring of a pressing probe, and where it acts.
template <class T>
struct ProbeSpring {
  Vector<T> centre, point, normal;  // in the field's axes, the first two from the list's origin
  T radius, core, depth, rest_offset, push, field_mobility;
};

template <class T>
class ProbePress {
 public:
  CLATTER_KERNEL ProbePress(Access<Pairs, Solver> s, int index)
      : lanes_(s, index),
        axes_(lanes_),
        motion_(lanes_(&ProbeFrame::motion)),
        angular_motion_(vector_of(lanes_(&ProbeFrame::angular_motion))),
        law_(lanes_(&ProbeFrame::slop)),
        stretch_(lanes_(&ListedProbe::stretch)),
        rubbed_(lanes_(&ListedProbe::rubbed)) {}

  CLATTER_KERNEL void run(Access<Control, Contacts, Solver, Impacts> s, const SubstepParams& params) {
    const T zero(0.0F);
    soften();
    const ProbeSpring<T> spring = spring_of(s, params);
    const Quad<T> tip = lanes_(&ListedProbe::tip);
    // See push_back.
    const Quad<T> own = lanes_(&ListedProbe::slack);  // slack, swung, length, area
    const Quad<T> per_mobility = lanes_(&ProbeFrame::own_claim);
    const T claim =
        own.w * (tip.w * per_mobility.x + spring.field_mobility * per_mobility.y) *
        clamped(T(1.0F) + (spring.depth - spring.rest_offset) / (slop() * T(claim_gap_slops)), zero, T(1.0F));
    const T relaxed = relaxed_offset(params, spring.depth, spring.rest_offset, law_.z, law_.w);
    if (!any(zero < spring.push)) {
      lanes_.set(&ListedProbe::stretch, Vector<T>(zero), spring.depth);
      lanes_.set(&ListedProbe::rubbed, vector_of(rubbed_), relaxed);
      lanes_.put(s.solver().pushes.data(), Quad<T>(zero, zero, zero, claim), Quad<T>(zero));
      return;
    }

    // With friction at the sphere's surface, a pointed top would roll away.
    const Vector<T> rubs = select(zero < glm::dot(vector_of(tip), vector_of(tip)) && own.z == zero,
                                  spring.centre + axes_.to_field(vector_of(tip)), spring.point);
    // The velocities are those of half a substep ago, and so must the arm be, or a wobbling coin gains energy.
    const Quad<T> q = lanes_(&ProbeFrame::orientation);
    const Rotation<T> orientation(q.w, q.x, q.y, q.z);
    const Vector<T> rubbed = vector_of(lanes_(&ProbeFrame::arm)) + rotate(orientation, rubs);
    const Vector<T> stretch = vector_of(stretch_);
    const Vector<T> back =
        select(zero < glm::dot(stretch, stretch), rotate(reversed(orientation), vector_of(rubbed_) - rubbed) * T(0.5F),
               Vector<T>(zero));
    lanes_.set(&ListedProbe::rubbed, select(zero < spring.push, rubbed, vector_of(rubbed_)), relaxed);

    const Vector<T>& normal = spring.normal;
    const T limit = law_.y * spring.push;
    const Vector<T> slid = across(motion_at(rubs + back), normal) * T(particle_shear);
    const auto friction = friction_of<Slips::often>(across(stretch, normal), slid, slid * T(dashpot), limit);
    lanes_.set(&ListedProbe::stretch, flushed(friction.stretch, T(faint_length)), spring.depth);
    // As on a patch, a sphere's own footprint resists spin about the normal.
    const T most = limit * spring.core * T(footprint_share);
    const T twist =
        clamped(glm::dot(angular_motion_, normal) * square(spring.core) * T(-footprint_dashpot), -most, most);
    const Vector<T> torque =
        glm::cross(spring.point, normal * spring.push) + glm::cross(rubs, friction.force()) + normal * twist;
    // A coin that wobbles is low, but rolls on its rim.
    const T height = glm::dot(normal, spring.point + vector_of(lanes_(&ProbeFrame::roller_arm)));
    const T rolling_radius = greater(greater(height, -height), lesser(spring.radius, motion_.w));
    lanes_.put(s.solver().pushes.data(), quad_of((normal * spring.push + friction.force()) * own.w, claim),
               quad_of(torque * own.w, rolling_radius * spring.push * own.w));
  }

 private:
  CLATTER_KERNEL T slop() const { return law_.x; }
  /// How far the owner's point has come against the field in the last substep.
  CLATTER_KERNEL Vector<T> motion_at(const Vector<T>& point) const {
    return vector_of(motion_) + glm::cross(angular_motion_, point);
  }

  /// Keeps the forces as they were when the list's stiffness has changed.
  CLATTER_KERNEL void soften() {
    const T ratio = lanes_(&ProbeFrame::step).w;
    const auto changed = ratio < T(1.0F) || T(1.0F) < ratio;
    if (!any(changed)) return;
    rubbed_.w = select(changed, offset_after_softening(stretch_.w, rubbed_.w, ratio, slop()), rubbed_.w);
    stretch_ = quad_of(vector_of(stretch_) * ratio, stretch_.w);
  }

  CLATTER_KERNEL ProbeSpring<T> spring_of(Access<Control, Contacts, Impacts> s, const SubstepParams& params) const {
    const Quad<T> sphere = lanes_(&ListedProbe::centre);
    const Quad<T> seen = lanes_(&ListedProbe::seen);
    const Quad<T> plane = lanes_(&ListedProbe::normal);
    const Vector<T> centre = axes_.to_field(vector_of(sphere));
    const Vector<T> drift = axes_.origin() + centre - vector_of(seen);
    const Quad<T> bend = lanes_(&ListedProbe::curve);
    const Vector<T> curve = vector_of(bend);
    const T round = glm::dot(curve, drift);
    const Vector<T> normal = vector_of(plane) + curve * round;
    const T depth = seen.w - (glm::dot(vector_of(plane), drift) + square(round) * T(0.5F));
    const T offset = offset_after_jump(params, depth, stretch_.w, rubbed_.w, slop() * T(look_jump_slops));
    const Vector<T> point = centre - normal * (sphere.w - depth);
    const T closed = -glm::dot(motion_at(point), normal);
    lanes_.for_each_set(may_strike(params, lesser(depth - offset, slop() * T(most_ringing_slops)), closed),
                        [&](int list, int /*probe*/) CLATTER_LAMBDA { queue_impact(s, 0, params.patches + list); });
    return {centre,  point, normal, sphere.w,
            plane.w, depth, offset, spring_force(greater(depth - offset, T(0.0F)), closed),
            bend.w};
  }

  PressingLanes<T> lanes_;
  FrameAxes<T> axes_;
  Quad<T> motion_;  // and the rim's radius
  Vector<T> angular_motion_;
  Quad<T> law_;      // slop, friction, relaxation, most_eased
  Quad<T> stretch_;  // and the last depth
  Quad<T> rubbed_;   // and the rest offset
};

struct ProbeForces {
  using Tile = PressingTile;

  template <class T>
  CLATTER_KERNEL static void run(Access<Control, Pairs, Contacts, Solver, Impacts> s, const SubstepParams& params,
                                 int index) {
    if (index < s.control().probe_queues.pressing) ProbePress<T>(s, index).run(s, params);
  }
};

/// Each list has one rolling spring. Returns its torque, as a length times a length. `load` is the normal force times
/// the rolling radius, in the same units.
template <class T>
CLATTER_KERNEL Vector<T> resist_rolling(const ListTile& tile, ProbeListTile& probes, const Slot<T>& at, T load) {
  const Vector<T> turn = at(tile.angular_motion);
  const Vector<T> stiffness = at(probes.rolling_stiffness);
  const auto about = [&](int k, const T& share)
                         CLATTER_LAMBDA { return at(tile.axes[k]) * (glm::dot(at(tile.axes[k]), turn) * share); };
  const Vector<T> rolled =
      select(at(probes.lighter) == T(0.0F), about(0, stiffness.x) + about(1, stiffness.y) + about(2, stiffness.z),
             turn * stiffness);
  const auto rolling =
      friction_of<Slips::often>(at(probes.roll), rolled, rolled * T(dashpot), at(probes.rolling_friction) * load);
  at.set(probes.roll, flushed(rolling.stretch, T(faint_roll)));
  return rolling.force();
}

/// Gives each list of probes the sum of its pushes.
template <class T>
CLATTER_KERNEL void sum_pushes(Access<Solver> s, const SubstepParams& params, ListTile& tile, const Slot<T>& at) {
  ProbeListTile& probes = s.solver().probe_lists[at.tile];
  const auto probed = T(0.0F) < at(probes.probed);
  const auto [force, torque] = Lanes<T>::sum(s.solver().pushes.data(), &ProbePush::force, &ProbePush::torque,
                                             at(probes.first_push), at(probes.last_push));
  // A stiffness that changed as a body rocked would keep it rocking. So only a claim that is far too high fades.
  const T before = at(tile.claimed);
  const T needed = greater(force.w, T(least_claim)) * T(lasting_claim_ratio);
  const T claimed =
      select(probed && needed < before,
             needed + (before - needed) * needed / (needed + before * T(params.h / excess_claim_time)), before);
  Vector<T> turning = vector_of(torque);
  if (any(T(0.0F) < at(probes.rolling_friction))) {
    const T area = greater(greater(claimed, force.w), T(least_claim));
    turning += resist_rolling(tile, probes, at, torque.w / area) * area;
  }
  at.set(tile.claimed, claimed);
  at.set(tile.claim, select(probed, force.w, at(tile.claim)));
  at.set(tile.force, select(probed, vector_of(force), at(tile.force)));
  at.set(tile.torque, select(probed, turning, at(tile.torque)));
}

}  // namespace clatter::kernels
