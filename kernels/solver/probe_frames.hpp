// How a list's probes lie in a substep, and how a pass takes the pressing ones in lanes.
#pragma once

#include "kernels/solver/springs.hpp"

namespace clatter::kernels {

/// Whether some of the lanes from `index` on hold lists of probes.
template <class T>
CLATTER_KERNEL bool has_probe_lists(const SubstepParams& params, int index) {
  return params.probe_lists > 0 && index + Lanes<T>::width > params.first_probe_list();
}

/// Runs when the ListTile has been placed. Its probes have come `travel` since the last substep, and turn by `turning`.
template <class T>
CLATTER_KERNEL void frame_probes(Access<Solver> s, const ListTile& tile, const Slot<T>& at, T travel, T turning) {
  ProbeListTile& probes = s.solver().probe_lists[at.tile];
  ProbeFrame* const frames = s.solver().probe_frames.data();
  const auto put = [&](auto part, const Vector<T>& v, const T& last)
                       CLATTER_LAMBDA { Lanes<T>::scatter(frames, part, at(probes.index), quad_of(v, last)); };
  const T odometer = (at(probes.odometer) + travel) * T(odometer_rounding);
  const T turned = (at(probes.turned) + turning) * T(odometer_rounding);
  at.set(probes.odometer, odometer);
  at.set(probes.turned, turned);
  const Vector<T> origin = at(probes.first_place) + at(tile.shift) * at(tile.relevant);
  put(&ProbeFrame::x_axis, at(tile.axes[0]), origin.x);
  put(&ProbeFrame::y_axis, at(tile.axes[1]), origin.y);
  put(&ProbeFrame::z_axis, at(tile.axes[2]), origin.z);
  put(&ProbeFrame::step, Vector<T>(at(tile.step), turned, odometer), at(tile.softening));
  put(&ProbeFrame::motion, at(tile.motion), at(probes.rim_radius));
  put(&ProbeFrame::angular_motion, at(tile.angular_motion), odometer);
  put(&ProbeFrame::orientation, at(tile.orientation), at(tile.orientation_w));
  put(&ProbeFrame::arm, at(tile.arm[0]), odometer);
  const Rotation<T> back(-at(tile.orientation_w), at(tile.orientation));
  put(&ProbeFrame::roller_arm, rotate(back, select(at(probes.roller) == T(0.0F), at(tile.arm[0]), at(tile.arm[1]))),
      odometer);
}

/// Pressing probes, one to a lane.
template <class T>
class PressingLanes {
 public:
  /// `index` is below the count. Spare lanes repeat the first, and so write what it does.
  CLATTER_KERNEL PressingLanes(Access<Pairs, Solver> s, int index)
      : at_(index),
        tile_(s.solver().pressing[at_.tile]),
        frames_(s.solver().probe_frames.data()),
        records_(s.probes().records.data()),
        count_(s.control().probe_queues.pressing - index) {
    for (int k = count_; k < Lanes<T>::width; ++k) {
      for (const auto column : {&PressingTile::list, &PressingTile::probe, &PressingTile::push})
        lane(column, k) = lane(column, 0);
    }
  }

  template <class Member>
  CLATTER_KERNEL Quad<T> operator()(Member ProbeFrame::* row) const {
    return Lanes<T>::gather(frames_, row, at_(tile_.list));
  }
  template <class Member>
  CLATTER_KERNEL Quad<T> operator()(Member ListedProbe::* row) const {
    return Lanes<T>::gather(records_, row, at_(tile_.probe));
  }
  CLATTER_KERNEL void set(vec3 ListedProbe::* row, const Vector<T>& v, const T& last) const {
    Lanes<T>::scatter(records_, row, at_(tile_.probe), quad_of(v, last));
  }
  CLATTER_KERNEL void put(ProbePush* pushes, const Quad<T>& force, const Quad<T>& torque) const {
    Lanes<T>::scatter(pushes, at_(tile_.push), force, torque);
  }

  /// Calls visit(list, probe) for each that is set in the mask.
  template <class Mask, class Visit>
  CLATTER_KERNEL void for_each_set(Mask mask, const Visit& visit) const {
    Lanes<T>::for_each_set(mask, [&](int k) CLATTER_LAMBDA {
      if (k < count_) visit(lane(&PressingTile::list, k), lane(&PressingTile::probe, k));
    });
  }

 private:
  CLATTER_KERNEL int& lane(IndexColumn PressingTile::* column, int k) const {
    const Slot<float> at(at_.lane + k);
    return ((&tile_)[at.tile].*column).lane[at.lane];
  }

  Slot<T> at_;
  PressingTile& tile_;
  const ProbeFrame* frames_;
  ListedProbe* records_;
  int count_;
};

/// The owner's axes, and the origin's place.
template <class T>
struct FrameAxes {
  Quad<T> x, y, z;

  CLATTER_KERNEL explicit FrameAxes(const PressingLanes<T>& lanes)
      : x(lanes(&ProbeFrame::x_axis)), y(lanes(&ProbeFrame::y_axis)), z(lanes(&ProbeFrame::z_axis)) {}
  CLATTER_KERNEL Vector<T> origin() const { return {x.w, y.w, z.w}; }
  CLATTER_KERNEL Vector<T> to_field(const Vector<T>& v) const {
    return vector_of(x) * v.x + vector_of(y) * v.y + vector_of(z) * v.z;
  }
};

}  // namespace clatter::kernels
