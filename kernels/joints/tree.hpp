// Solves a mechanism's spanning tree for changes of velocity, by Featherstone's articulated bodies. It is exact at any
// ratio of masses, and takes a time in proportion to the links.
#pragma once

#include "kernels/data/access.hpp"
#include "kernels/joints/laws.hpp"

namespace clatter::kernels {

using LinkageData = Access<Control, const Bodies, Solver, Impacts, Joints, Linkages>;

/// One mechanism's part of each array. It is two words, so that it is passed in registers.
class Linkage {
 public:
  CLATTER_KERNEL Linkage(LinkageData s, int number) : s_(s), shape_(&s.model().joints.mechanisms[number]) {}

  CLATTER_KERNEL LinkageData data() const { return s_; }
  CLATTER_KERNEL const Mechanism& shape() const { return *shape_; }
  CLATTER_KERNEL MechanismState& state() const {
    return s_.linkages().mechanisms[static_cast<int>(shape_ - s_.model().joints.mechanisms.data())];
  }
  CLATTER_KERNEL const Link* links() const { return s_.model().joints.links.data() + shape_->first_link; }
  CLATTER_KERNEL const Coupling* couplings() const {
    return s_.model().joints.couplings.data() + shape_->first_coupling;
  }
  CLATTER_KERNEL LinkState* link_states() const { return s_.linkages().links.data() + shape_->first_link; }
  CLATTER_KERNEL CouplingState* coupling_states() const {
    return s_.linkages().couplings.data() + shape_->first_coupling;
  }
  /// Those of the tree, and then those of its loops.
  CLATTER_KERNEL JointRow* rows() const { return s_.linkages().rows.data() + shape_->first_row; }
  CLATTER_KERNEL JointRow* loop_rows() const { return rows() + shape_->tree_rows; }
  CLATTER_KERNEL double* entries() const { return s_.linkages().entries.data() + shape_->first_entry; }
  CLATTER_KERNEL int tree_couplings() const { return shape_->links - shape_->grounds; }

  CLATTER_KERNEL const JointModel& model_of(const Coupling& coupling) const {
    return s_.model().joints.joints[coupling.joint];
  }
  CLATTER_KERNEL JointRecord& record_of(const Coupling& coupling) const { return s_.joints()[coupling.joint]; }
  CLATTER_KERNEL bool is_whole(const Coupling& coupling) const {
    return coupling.joint != no_index && record_of(coupling).status == JointStatus::whole;
  }
  /// 1 if the link of a coupling of the tree is its joint's second body, and otherwise -1.
  CLATTER_KERNEL double sign_of(int coupling) const {
    return couplings()[coupling].links[1] == coupling + shape_->grounds ? 1 : -1;
  }

  /// Calls visit(row) for those in use.
  template <class Visit>
  CLATTER_KERNEL void for_rows(const Visit& visit) const {
    JointRow* const all = rows();
    for (int c = 0; c < tree_couplings(); ++c) {
      const CouplingState& coupling = coupling_states()[c];
      for (int k = 0; k < coupling.rows; ++k) visit(all[coupling.first_row + k]);
    }
    for (int k = 0; k < state().loop_rows; ++k) visit(all[shape_->tree_rows + k]);
  }

 private:
  LinkageData s_;
  const Mechanism* shape_;
};

/// A joint with several freedoms is taken as so many joints of one, with no mass between them. Each then takes one
/// outer product from the inertia that its subtree shows to its parent, or none while it is held.
CLATTER_CALLED void factor_tree(Linkage m) {
  const int grounds = m.shape().grounds;
  LinkState* const links = m.link_states();
  for (int i = grounds; i < m.shape().links; ++i)
    links[i].articulated.set(links[i].mass, links[i].centre, links[i].inertia);
  for (int i = m.shape().links - 1; i >= grounds; --i) {
    const CouplingState& coupling = m.coupling_states()[i - grounds];
    SpatialInertia& inertia = links[i].articulated;
    for (int k = coupling.rows - 1; k >= 0; --k) {
      JointRow& row = m.rows()[coupling.first_row + k];
      const Spatial lever = inertia.times(row.axis);
      row.lever.set(lever.parts[0], lever.parts[1], lever.parts[2], lever.parts[3], lever.parts[4], lever.parts[5]);
      row.inertia = power_of(row.axis, lever);
      if (row.piece.hold != Hold::none) continue;
      const double inverse = row.inverse = 1 / (row.inertia + row.piece.drag);
      for (int column = 0; column < 6; ++column) inertia.columns[column].add(lever, -lever.parts[column] * inverse);
    }
    const int parent = m.links()[i].parent;
    for (int column = 0; parent >= grounds && column < 6; ++column)
      links[parent].articulated.columns[column].add(inertia.columns[column], 1);
  }
}

CLATTER_KERNEL double rate_change_with_parent_held(const JointRow& row, bool closing) {
  if (row.piece.hold != Hold::none) return closing ? row.piece.rate - row.rate : 0;
  const double push = closing ? row.piece.push - row.piece.drag * row.rate - row.impulse : 0;
  return (push - row.need) * row.inverse;
}

/// Finds each link's `change` from what is `pushed`. With `closing` it also closes the joints, and brings each row onto
/// its piece; otherwise it gives the response to the push alone.
CLATTER_CALLED void solve_tree(Linkage m, bool closing) {
  const int grounds = m.shape().grounds;
  const int count = m.shape().links;
  LinkState* const links = m.link_states();
  JointRow* const rows = m.rows();
  const CouplingState* const couplings = m.coupling_states();
  for (int i = 0; i < count; ++i) {
    links[i].carried = {};
    links[i].carried.add(links[i].pushed, -1);
  }
  for (int i = count - 1; i >= grounds; --i) {
    const CouplingState& coupling = couplings[i - grounds];
    Spatial carried = links[i].carried;
    for (int k = coupling.rows - 1; k >= 0; --k) {
      JointRow& row = rows[coupling.first_row + k];
      row.need = power_of(row.axis, carried);
      row.rate_change = rate_change_with_parent_held(row, closing);
      carried.add(row.lever, row.rate_change);
    }
    if (closing) carried.add(links[i].articulated.times(coupling.closing), m.sign_of(i - grounds));
    links[m.links()[i].parent].carried.add(carried, 1);
  }
  for (int i = grounds; i < count; ++i) {
    const CouplingState& coupling = couplings[i - grounds];
    Spatial change = links[m.links()[i].parent].change;
    if (closing) change.add(coupling.closing, m.sign_of(i - grounds));
    for (int k = 0; k < coupling.rows; ++k) {
      JointRow& row = rows[coupling.first_row + k];
      const double dragged = power_of(row.lever, change);
      if (row.piece.hold == Hold::none) row.rate_change -= dragged * row.inverse;
      row.impulse_change = row.need + dragged + row.inertia * row.rate_change;
      change.add(row.axis, row.rate_change);
    }
    links[i].change = change;
  }
}

}  // namespace clatter::kernels
