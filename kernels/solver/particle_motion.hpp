// The passes before and after the particles' own: one transform for each list, and one wrench for each of its bodies.
#pragma once

#include "kernels/data/access.hpp"
#include "kernels/solver/probe_forces.hpp"
#include "kernels/solver/reactions.hpp"

namespace clatter::kernels {

/// A list as it lies now. Its pose is that at the collision step's start plus a change in which every term is small.
template <class T>
struct ListPlacement {
  Rotation<T> orientation;  // of the field
  Vector<T> arm[2];         // from each side's centre to the origin, in the world's axes
  // The rest is in the field's axes.
  Vector<T> axes[3], shift, turn, velocity, angular_velocity;
  Vector<T> whirl;  // see lagging_velocity

  CLATTER_KERNEL ListPlacement(Access<const Solver> s, const ListTile& tile, const Slot<T>& at) {
    const auto of_owner = [&](Row Motion::* part) CLATTER_LAMBDA {
      return at.vector(s.solver().motions.data(), part, tile.solver_body[0]);
    };
    const auto of_field = [&](Row Motion::* part) CLATTER_LAMBDA {
      return at.vector(s.solver().motions.data(), part, tile.solver_body[1]);
    };
    const Rotation<T> own_turn = at.rotation(s.solver().motions.data(), &Motion::turn, tile.solver_body[0]);
    const Rotation<T> field_turn = at.rotation(s.solver().motions.data(), &Motion::turn, tile.solver_body[1]);
    const Rotation<T> first_orientation(at(tile.field_orientation_w), at(tile.field_orientation));
    const Rotation<T> first_back = reversed(first_orientation);
    orientation = field_turn * first_orientation;

    const Vector<T> swung = swing(own_turn, at(tile.first_arm[0]));
    const Vector<T> moved = (of_owner(&Motion::shift) - of_field(&Motion::shift)) + swung;
    arm[0] = at(tile.first_arm[0]) + swung;
    arm[1] = at(tile.first_arm[1]) + moved;
    shift = rotate(first_back, moved + swing(reversed(field_turn), arm[1]));

    const Rotation<T> relative = reversed(field_turn) * own_turn;
    turn = rotate(first_back, Vector<T>(relative.x, relative.y, relative.z));
    for (int k = 0; k < 3; ++k)
      axes[k] = at(tile.first_axes[k]) + swing(Rotation<T>(relative.w, turn), at(tile.first_axes[k]));

    const Vector<T> own_angular_velocity = of_owner(&Motion::angular_velocity);
    const Vector<T> field_angular_velocity = of_field(&Motion::angular_velocity);
    velocity =
        rotate(reversed(orientation), (of_owner(&Motion::velocity) + glm::cross(own_angular_velocity, arm[0])) -
                                          (of_field(&Motion::velocity) + glm::cross(field_angular_velocity, arm[1])));
    angular_velocity = rotate(reversed(orientation), own_angular_velocity - field_angular_velocity);
    whirl = rotate(reversed(orientation),
                   glm::cross(field_angular_velocity, of_owner(&Motion::velocity) - of_field(&Motion::velocity)));
  }

  /// The most that a listed particle has come against the field since the pass below last ran.
  CLATTER_KERNEL T travel(const ListTile& tile, const Slot<T>& at) const {
    return norm((shift - at(tile.shift)) * at(tile.relevant)) + norm(turn - at(tile.turn)) * T(2.0F) * at(tile.reach);
  }
};

struct PlaceLists {
  template <class T>
  CLATTER_KERNEL static void run(Access<Solver> s, const SubstepParams& params, int index) {
    const Slot<T> at(index);
    ListTile& tile = s.solver().lists[at.tile];
    const ListPlacement<T> now(s, tile, at);

    // A list whose particles are all further from the field than they can have come need not look at it.
    // No rest offset lies more than the slop outside.
    const T sliding = norm(now.velocity * at(tile.relevant)) * T(params.h);
    const T turning = norm(now.angular_velocity) * T(params.h);
    const T travel = now.travel(tile, at);
    const T travelled = at(tile.travelled) + travel;

    const T step = (sliding + turning * at(tile.reach)) * T(step_headroom) + T(params.impact_step);
    at.set(tile.travelled, travelled);
    at.set(tile.step, step);

    at.set(tile.due, select(-at(tile.slop) < at(tile.depth) + travelled + step, T(1.0F), T(0.0F)));

    // The collision step ends with this substep if the next would use up the skin, or if flush faces have tilted.
    const T used = norm(now.shift * at(tile.relevant)) + norm(now.turn) * T(2.0F) * at(tile.sweep_radius);
    const Vector<T> flush = at(tile.flush_axis);
    const Vector<T> tilt =
        across(now.axes[0] * flush.x + now.axes[1] * flush.y + now.axes[2] * flush.z, at(tile.normal));
    const auto runs_out = at(tile.skin) < used + (sliding + turning * at(tile.sweep_radius)) * T(expiry_substeps);
    at.set(tile.expiring, select(runs_out || T(1.0F) < glm::dot(tilt, tilt), T(1.0F), T(0.0F)));

    for (int k = 0; k < 3; ++k) at.set(tile.axes[k], now.axes[k]);
    at.set(tile.low, at(tile.first_low) - now.shift);
    at.set(tile.high, at(tile.first_high) - now.shift);
    const Vector<T> velocity = lagging_velocity(params, now.velocity, now.whirl);
    at.set(tile.motion, (s.model().has_belts != 0 ? velocity + at(tile.belt) : velocity) * T(params.h));
    at.set(tile.angular_motion, now.angular_velocity * T(params.h));
    for (int side = 0; side < 2; ++side) at.set(tile.arm[side], now.arm[side]);
    at.set(tile.orientation, Vector<T>(now.orientation.x, now.orientation.y, now.orientation.z));
    at.set(tile.orientation_w, now.orientation.w);
    at.set(tile.shift, now.shift);
    at.set(tile.turn, now.turn);
    if (has_probe_lists<T>(params, index)) frame_probes(s, tile, at, travel, turning);
  }
};

/// The list's stiffness is shared by the area that has lately been claimed. So a corner is nearly as stiff as a face,
/// and no set of touching particles has a mode stiffer than the whole list's, for which the stability bound was taken.
struct ListWrenches {
  template <class T>
  CLATTER_KERNEL static void run(Access<Control, Solver> s, const SubstepParams& params, int index) {
    const Slot<T> at(index);
    ListTile& tile = s.solver().lists[at.tile];
    if (has_probe_lists<T>(params, index)) sum_pushes(s, params, tile, at);
    const T faded = greater(at(tile.claimed) * at(tile.fade), T(least_claim));
    const T claimed = greater(lesser(at(tile.claim), at(tile.area)), faded);
    at.set(tile.claimed, claimed);
    at.set(tile.softening, T(1.0F));
    // Not in the pass above, during which a slow thread may still be reading it.
    if (any(T(0.0F) < at(tile.expiring))) atomic_store(s.control().margin_exceeded, 1);
    at.set(tile.travelled, select(T(0.0F) < at(tile.due), T(0.0F), at(tile.travelled)));

    if (index == 0) s.control().probe_queues.looks = 0;
    const Rotation<T> orientation(at(tile.orientation_w), at(tile.orientation));
    const T stiffness = at(tile.stiffness) / claimed;
    const Vector<T> force = rotate(orientation, at(tile.force) * stiffness);
    const Vector<T> torque = rotate(orientation, at(tile.torque) * stiffness);
    put_wrench(s, tile, at, 0, force, glm::cross(at(tile.arm[0]), force) + torque);
    put_wrench(s, tile, at, 1, -force, glm::cross(force, at(tile.arm[1])) - torque);
  }
};

}  // namespace clatter::kernels
