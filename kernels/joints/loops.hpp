// The rows that a tree cannot hold: those of loops, mimic joints and hands. Each takes one solve of the tree, and then
// they are solved together as a dense system.
#pragma once

#include "kernels/joints/tree.hpp"

namespace clatter::kernels {

CLATTER_KERNEL void push_by(Linkage m, const JointRow& row, double impulse) {
  LinkState* const links = m.link_states();
  links[row.links[0]].pushed.add(row.axis, -impulse);
  links[row.links[1]].pushed.add(row.axis, impulse);
  links[row.links[2]].pushed.add(row.lever, -impulse);
  links[row.links[3]].pushed.add(row.lever, impulse);
}

/// By the last solve of the tree.
CLATTER_CALLED double rate_change_of(Linkage m, const JointRow& row) {
  const LinkState* const links = m.link_states();
  return power_of(row.axis, links[row.links[1]].change) - power_of(row.axis, links[row.links[0]].change) +
         (power_of(row.lever, links[row.links[3]].change) - power_of(row.lever, links[row.links[2]].change));
}

CLATTER_KERNEL void clear_pushes(Linkage m) {
  for (int i = 0; i < m.shape().links; ++i) m.link_states()[i].pushed = {};
}

/// Whether its impulse depends on its rate.
CLATTER_KERNEL bool is_active(const JointRow& row) { return row.piece.hold != Hold::none || row.piece.drag > 0; }

CLATTER_KERNEL double& entry_of(Linkage m, int row, int column) {
  return m.entries()[row * m.state().loop_rows + column];
}

/// Gaussian elimination that takes the row which can move most freely first. It stops at those that cannot move at all,
/// as three of the five rows of a flat linkage's last hinge cannot.
CLATTER_CALLED void eliminate_loops(Linkage m) {
  JointRow* const rows = m.loop_rows();
  const int count = m.state().active_rows;
  int& rank = m.state().rank;
  const auto freedom = [&](int place) {
    return entry_of(m, rows[place].order, rows[place].order) * rows[rows[place].order].inertia;
  };
  for (rank = 0; rank < count; ++rank) {
    int best = rank;
    for (int i = rank + 1; i < count; ++i) best = freedom(i) > freedom(best) ? i : best;
    if (!(freedom(best) > redundant_row_share)) return;
    const int pivot = rows[best].order;
    rows[best].order = rows[rank].order;
    rows[rank].order = pivot;
    const double inverse = rows[pivot].inverse = 1 / entry_of(m, pivot, pivot);
    for (int i = rank + 1; i < count; ++i) {
      const double share = entry_of(m, pivot, rows[i].order) * inverse;
      for (int k = rank + 1; k < count; ++k)
        entry_of(m, rows[i].order, rows[k].order) -= share * entry_of(m, pivot, rows[k].order);
    }
  }
}

/// For the pieces that the rows are on. It clears the pushes.
CLATTER_CALLED void factor(Linkage m) {
  factor_tree(m);
  JointRow* const rows = m.loop_rows();
  int count = 0;
  for (int i = 0; i < m.state().loop_rows; ++i) {
    if (is_active(rows[i])) rows[count++].order = i;
  }
  m.state().active_rows = count;
  for (int i = 0; i < count; ++i) {
    const int own = rows[i].order;
    clear_pushes(m);
    push_by(m, rows[own], 1);
    solve_tree(m, false);
    for (int k = i; k < count; ++k)
      entry_of(m, own, rows[k].order) = entry_of(m, rows[k].order, own) = rate_change_of(m, rows[rows[k].order]);
    if (rows[own].piece.hold == Hold::none) entry_of(m, own, own) += 1 / rows[own].piece.drag;
  }
  clear_pushes(m);
  m.state().rank = 0;
  if (count > 0) eliminate_loops(m);
}

/// Takes the impulse_change of the rows beyond the rank as given, and finds the others' from their `need`.
CLATTER_CALLED void substitute_back(Linkage m) {
  JointRow* const rows = m.loop_rows();
  for (int i = m.state().rank - 1; i >= 0; --i) {
    const int pivot = rows[i].order;
    double need = rows[pivot].need;
    for (int k = i + 1; k < m.state().active_rows; ++k)
      need -= entry_of(m, pivot, rows[k].order) * rows[rows[k].order].impulse_change;
    rows[pivot].impulse_change = need * rows[pivot].inverse;
  }
}

/// As solve_tree, for the whole mechanism. A row beyond the rank is left with the rate that it lacks as its `need`.
CLATTER_CALLED void solve(Linkage m, bool closing) {
  JointRow* const rows = m.loop_rows();
  const int all = m.state().loop_rows;
  const int active = m.state().active_rows;
  for (int i = 0; i < all; ++i) {
    JointRow& row = rows[i];
    row.impulse_change = closing && !is_active(row) ? row.piece.push - row.impulse : 0;
    if (row.impulse_change != 0) push_by(m, row, row.impulse_change);
  }
  solve_tree(m, closing);
  for (int i = 0; i < active; ++i) {
    JointRow& row = rows[rows[i].order];
    row.need = -rate_change_of(m, row);
    if (closing)
      row.need +=
          (row.piece.hold != Hold::none ? row.piece.rate : (row.piece.push - row.impulse) / row.piece.drag) - row.rate;
  }
  for (int i = 0; i < m.state().rank; ++i) {
    const int pivot = rows[i].order;
    for (int k = i + 1; k < active; ++k)
      rows[rows[k].order].need -= entry_of(m, pivot, rows[k].order) * rows[pivot].inverse * rows[pivot].need;
  }
  if (active > 0) {
    substitute_back(m);
    for (int i = 0; i < active; ++i) push_by(m, rows[rows[i].order], rows[rows[i].order].impulse_change);
    solve_tree(m, closing);
  }
  for (int i = 0; i < all; ++i) rows[i].rate_change = rate_change_of(m, rows[i]);
}

/// The place of the row beyond the rank that the last solve has left furthest from its rate, or no_index.
CLATTER_KERNEL int find_conflict(Linkage m) {
  const JointRow* const rows = m.loop_rows();
  int worst = no_index;
  double most = conflicting_rate;
  for (int i = m.state().rank; i < m.state().active_rows; ++i) {
    if (magnitude(rows[rows[i].order].need) <= most) continue;
    most = magnitude(rows[rows[i].order].need);
    worst = i;
  }
  return worst;
}

/// Rows that contradict each other, as a motor and a limit across a loop do, would push on each other without end. This
/// lets go of the one that would give way first, and returns whether there was one. It spoils the last solve.
CLATTER_CALLED bool settle_conflict(Linkage m, int place) {
  JointRow* const rows = m.loop_rows();
  JointRow& pressing = rows[rows[place].order];
  const double direction = pressing.need > 0 ? 1 : -1;
  for (int i = 0; i < m.state().loop_rows; ++i) rows[i].need = rows[i].impulse_change = 0;
  pressing.impulse_change = direction;
  substitute_back(m);
  clear_pushes(m);
  for (int i = 0; i < m.state().loop_rows; ++i) push_by(m, rows[i], rows[i].impulse_change);
  solve_tree(m, false);
  clear_pushes(m);

  JointRow* weakest = nullptr;
  double least = runaway;
  m.for_rows([&](JointRow& row) {
    if (row.piece.hold == Hold::none || magnitude(row.impulse_change) < conflict_share) return;
    const double room = (row.impulse_change > 0 ? row.piece.most : row.piece.least) / row.impulse_change;
    if (!(room < least)) return;
    least = room;
    weakest = &row;
  });
  if (weakest != nullptr) weakest->piece = piece_from(weakest->law, weakest->piece.rate, weakest->impulse_change < 0);
  return weakest != nullptr;
}

}  // namespace clatter::kernels
