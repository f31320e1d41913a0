// The substeps that a taut mechanism needs. Tension is a spring against sideways motion, and leapfrog has to follow it:
// a thread of light links under a heavy ball vibrates at some kilohertz.
#pragma once

#include "kernels/joints/loops.hpp"

namespace clatter::kernels {

/// Sums what the joints' impulses add to each link's stiffness, and returns the highest squared frequency that this
/// would give a free link. Sizes are sums of magnitudes, which are bounds and take no roots.
CLATTER_CALLED double sum_tension(Linkage m) {
  const auto size = [](const dvec3& v) { return magnitude(v.x) + magnitude(v.y) + magnitude(v.z); };
  LinkState* const links = m.link_states();
  for (int i = 0; i < m.shape().links; ++i) links[i].tautness = glm::dvec2(0);
  for (int c = 0; c < m.shape().couplings; ++c) {
    const Coupling& coupling = m.couplings()[c];
    if (!m.is_whole(coupling)) continue;
    const JointModel& model = m.model_of(coupling);
    const CouplingState& now = m.coupling_states()[c];
    const double force = size(now.impulse.linear());
    const dvec3 torque = now.impulse.moment_about(now.anchor);
    const double held = model.kind == JointType::ball
                            ? 0
                            : size(across(torque, model.kind == JointType::hinge ? now.axes[0] : dvec3(0)));
    const double length = model.seat.length + now.gap.position;
    for (int side = 0; side < 2; ++side) {
      LinkState& link = links[coupling.links[side]];
      const bool rope = model.kind == JointType::distance && length > 0;
      const double arm = size(rope ? model.seat.anchors[side] : now.anchor - link.centre);
      link.tautness.x += force * arm + held;
      if (rope) link.tautness += glm::dvec2(square(arm), 1) * (4 * force / length);
    }
  }
  double highest = 0;
  for (int i = m.shape().grounds; i < m.shape().links; ++i) {
    const BodyModel& model = m.data().model().bodies[m.links()[i].body];
    highest = greater(highest, greater(links[i].tautness.x / (model.moment * smallest(model.inertia)),
                                       links[i].tautness.y / model.mass));
  }
  return highest / m.state().kick_time;
}

/// The highest squared frequency that the joints allow, by the power method. It is far lower where a light link cannot
/// turn without a heavy one.
CLATTER_CALLED double taut_frequency_squared(Linkage m) {
  LinkState* const links = m.link_states();
  const int grounds = m.shape().grounds;
  for (int i = grounds; i < m.shape().links; ++i) {
    const dvec3 uneven = dvec3(3 + i % 2, 2 + i % 3, 4 - i % 3) * (i % 2 == 0 ? 1.0 : -1.0);
    links[i].change = twist_at(links[i].centre, uneven, dvec3(uneven.y, uneven.z, -uneven.x) * m.state().reach);
  }
  double before = 0;
  for (int k = 0;; ++k) {
    double energy = 0;
    clear_pushes(m);
    for (int i = grounds; i < m.shape().links; ++i) {
      LinkState& link = links[i];
      link.pushed = wrench_at(link.centre, link.change.angular() * link.tautness.x,
                              link.change.velocity_at(link.centre) * link.tautness.y);
      energy += power_of(link.pushed, link.change);
    }
    if (k == taut_iterations || !(energy > 0))
      return before > 0 ? root(greater(energy, 0.0) / before) / m.state().kick_time : 0;
    before = energy;
    solve(m, false);
  }
}

/// Per frame_time. It spoils the last solve.
CLATTER_CALLED float substeps_for_tension(Linkage m) {
  const double free = sum_tension(m);
  constexpr double per_frequency = frame_time / taut_turn;
  if (free * square(per_frequency) < square(fewest_substeps / 2)) return 0;
  double& share = m.state().taut_share;
  if (share < 0) share = lesser(taut_frequency_squared(m) / free, 1.0);
  return static_cast<float>(lesser(root(free * share) * per_frequency, 2.0 * most_substeps));
}

}  // namespace clatter::kernels
