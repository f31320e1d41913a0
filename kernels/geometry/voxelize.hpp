// Turns a box or a sphere into particles: a lattice that fills it, and clusters along its sharp edges.
#pragma once

#include "kernels/data/access.hpp"

namespace clatter::kernels {

inline constexpr int cluster_segments = 31;  // so that a cluster has at most 32 particles
inline constexpr int box_edges = 12;

constexpr int clusters_along(int cells) { return (cells + cluster_segments - 1) / cluster_segments; }

CLATTER_KERNEL unsigned face_bit(int axis, bool positive) {
  return 1U << static_cast<unsigned>(2 * axis + static_cast<int>(positive));
}

/// The centre of a cell, times the number of cells: a whole number, so sums of it are exact.
CLATTER_KERNEL int cell_centre(int index, int cells) { return 2 * index + 1 - cells; }

/// How many cells of the row along x at (y, z) have their centre inside the shape. They lie around its middle.
CLATTER_KERNEL int cells_inside(const Voxelization& shape, int row) {
  if (shape.kind == ShapeKind::box) return shape.cells.x;
  const int cells = shape.cells.x;
  const int room = square(cells) - square(cell_centre(row % cells, cells)) - square(cell_centre(row / cells, cells));
  const int outside = partition_point((cells + 1) / 2, [&](int i) { return square(cell_centre(i, cells)) > room; });
  return greater(cells - 2 * outside, 0);
}

CLATTER_KERNEL void fill_row(Access<Model, const Scan> s, Voxelization& shape, int row) {
  const int count = s.scan().tally[row];
  const int y = cell_centre(row % shape.cells.y, shape.cells.y);
  const int z = cell_centre(row / shape.cells.y, shape.cells.z);
  const auto squared = [](int value) { return static_cast<Key>(square(static_cast<long long>(value))); };
  Key spread = 0;
  for (int i = 0; i < count; ++i) {
    const int x = cell_centre(i, count);
    s.model().lattice[shape.first_lattice + s.scan().offsets[row] + i] = vec3(x, y, z) / vec3(shape.cells);
    spread += squared(x);
  }
  atomic_add(shape.spread[0], spread);
  atomic_add(shape.spread[1], squared(y) * count);
  atomic_add(shape.spread[2], squared(z) * count);
}

/// Edge e runs along axis e / 4; its two low bits give the signs of the other two coordinates.
CLATTER_KERNEL void fill_cluster(Access<Model> s, const Voxelization& shape, int index) {
  int edge = 0;
  int run = index;
  int first = shape.first_edge;
  for (; run >= clusters_along(shape.cells[edge / 4]); ++edge) {
    run -= clusters_along(shape.cells[edge / 4]);
    first += shape.cells[edge / 4] + 1;
  }
  const int axis = edge / 4;
  const int cells = shape.cells[axis];
  const bool high_u = edge % 2 == 1;
  const bool high_v = edge % 4 >= 2;
  const vec3 line =
      unit_axis((axis + 1) % 3) * (high_u ? 1.0F : -1.0F) + unit_axis((axis + 2) % 3) * (high_v ? 1.0F : -1.0F);
  const auto place = [&](int i) {
    return line + unit_axis(axis) * (static_cast<float>(2 * i - cells) / static_cast<float>(cells));
  };
  const int low = run * cluster_segments;
  const int high = lesser(low + cluster_segments, cells);
  for (int i = low == 0 ? 0 : low + 1; i <= high; ++i) s.model().edge_particles[first + i] = place(i);
  s.model().clusters[shape.first_cluster + index] = {
      .centre = (place(high) + place(low)) * 0.5F,
      .span = (place(high) - place(low)) * 0.5F,
      .first = first + low,
      .count = high - low + 1,
      .edge = edge,
      .faces = face_bit((axis + 1) % 3, high_u) | face_bit((axis + 2) % 3, high_v)};
}

/// A shape that only static bodies use has no mass to carry, and so no lattice.
constexpr int lattice_rows(const Voxelization& shape) {
  return shape.lattice_count > 0 ? shape.cells.y * shape.cells.z : 0;
}

struct CountVoxels {
  static constexpr const char* label = "voxelize";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Control, Scan> s) {
    const Voxelization shape = team.read(s.model().voxelizations[s.model().new_voxelization]);
    const int rows = lattice_rows(shape);
    team.for_each(rows + 1, [&](int row) { s.scan().tally[row] = row < rows ? cells_inside(shape, row) : 0; });
    team.once([&] { s.control().scan_count = rows + 1; });
  }
};

/// Runs after the scan of the rows' counts.
struct FillVoxels {
  static constexpr const char* label = "voxelize";
  template <class Team>
  CLATTER_KERNEL static void run(Team& team, Access<Model, const Scan> s) {
    Voxelization& stored = s.model().voxelizations[s.model().new_voxelization];
    const Voxelization shape = team.read(stored);
    team.for_each(shape.cluster_count, Cost::heavy, [&](int i) { fill_cluster(s, shape, i); });
    team.for_each(lattice_rows(shape), Cost::heavy, [&](int row) { fill_row(s, stored, row); });
    team.once([&] { stored.lattice_count = s.scan().offsets[lattice_rows(shape)]; });
  }
};

}  // namespace clatter::kernels
