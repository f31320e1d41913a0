// The tolerances with which the host prepares shapes and worlds. They are written as in kernels/core/tolerances.hpp.
#pragma once

namespace clatter::shapes {

// --- Repairing meshes ---

/// Vertices this near each other are one. It is what a file's rounding leaves.
inline constexpr double weld_share = 1e-6;  // diagonals; trial
/// Cracks up to this wide are stitched.
inline constexpr double crack_share = 1e-3;  // diagonals; trial
/// A mesh with no face larger than this has no surface.
inline constexpr double least_area_share = 1e-12;  // squared diagonals; trial
/// A part whose openings are larger is a sheet. A hemisphere's is half its area, and it is a bowl. A box with no lid
/// has a fifth, and is a box.
inline constexpr double most_open_share = 0.4;  // of a part's area; trial
/// A part whose volume over its area is less than this is a sheet too.
inline constexpr double flat_part_share = 1e-6;  // diagonals; trial
/// A part counts as inside another if it sticks out by less than this.
inline constexpr double nesting_share = 1e-4;  // diagonals; trial
/// Triangles further away than this add to a winding number as one dipole.
inline constexpr double dipole_diagonals = 1.5;  // diagonals of a tree's box; trial
/// A thinner triangle's normal is noise in floats, so it is left out, and its neighbours cover it.
inline constexpr double sliver_share = 1e-5;  // height over length; trial
/// Products of inertia below this come from a file's rounding, and do not turn the principal axes.
inline constexpr double principal_axes_negligible = 1e-6;  // of the trace; trial

// --- Placing particles ---

/// The default spacing puts no more than this along the longest side of a shape.
inline constexpr double most_default_cells = 64.0;  // cells; trial
/// And no fewer than this along a mesh.
inline constexpr double least_mesh_cells = 16.0;  // cells; trial
/// The limit for a static body at any spacing. It is often a floor, and the smaller body's particles carry the load.
inline constexpr double most_static_cells = 128.0;  // cells; trial
/// So that 0.015 / 0.005 makes three cells, and not four.
inline constexpr double cell_rounding = 1e-6;  // cells; trial
/// An edge at which the surface turns by less than this is no ridge.
inline constexpr double flat_edge_cosine = 0.999999;  // cosine; trial
/// One at which it turns by more, about 35 degrees, is a feature edge however short it is.
inline constexpr double sharp_edge_cosine = 0.82;  // cosine; trial
/// A vertex on a ridge gets a particle if it stands more than the spacing over this above its neighbours' particles.
inline constexpr double proud_vertex_divisor = 50.0;  // per spacing; trial
/// How far inside the tip of a needle its particle may lie.
inline constexpr double longest_outward_step = 3.0;  // radii; trial
/// The largest radius of a particle on a shape's edge, which keeps those on the two sides of a wall apart.
inline constexpr double most_inset_share = 0.4;  // wall thicknesses; trial
/// Added to a lattice's second moments, so that a flat one can be scaled.
inline constexpr double flat_lattice_spread = 1e-6;  // squared half extents; trial
/// A soft body's grain is moved in from the surface until it lies this deep.
inline constexpr double settled_grain_share = 0.99;  // of its depth; trial
/// The least width of a soft body's cells, however thin the body is.
inline constexpr double least_soft_cell_share = 0.7;  // spacings; trial

// --- Placing probes, and sampling fields ---

/// How many probes lie along the longest side of a mesh, on its faces. They only spread the pressure.
inline constexpr double face_probe_cells = 8.0;  // cells; trial
/// The same on its edges, or along a thin capsule.
inline constexpr double edge_probe_cells = 12.0;  // cells; trial
/// The share of the surface of a probe on an edge or a corner. It is small, so that a face presses evenly.
inline constexpr double edge_probe_area = 0.125;  // cells of area; trial
/// The same for an arc of a cylinder's rim, whose end has 64. With less, a post sinks in on its rim and tips early.
inline constexpr double rim_probe_area = 2.0;  // cells of area; trial
/// And for a piece of its side.
inline constexpr double shaft_probe_area = 4.0;  // cells of area; trial
/// A smaller triangle gets no probe of its own. Those on its corners are near enough.
inline constexpr double least_probed_area = 0.25;  // cells of area; trial
/// A probe fits in its shape if its centre lies this deep.
inline constexpr float least_fit_share = 0.5F;  // of its radius; trial
/// A sheet that is thinner than this has one-sided probes.
inline constexpr double one_sided_share = 1e-5;  // of its length; trial
/// How far the surface of a fine mesh may stand out beyond its probes.
inline constexpr double thinning_share = 0.002;  // bounding radii; trial
/// The same for a thin one, or for one that is static.
inline constexpr double thinning_wall_share = 0.0625;  // walls, or sides of its triangles; trial
/// How far apart its probes may be where it is flat.
inline constexpr double thinning_reach = 60.0;  // of that tolerance; trial
/// A vertex is sharp if its probe has to lie this far inside. A right-angled edge has 1.41.
inline constexpr double sharp_step = 1.2;  // radii; trial
/// A mesh with fewer is quick to search, and gets no sampled field.
inline constexpr int least_sampled_triangles = 1000;  // triangles; trial
/// How many cells of a sampled field cover the surface.
inline constexpr double sampled_cells = 12000.0;  // cells of area; trial
/// The most along the longest side.
inline constexpr double most_sampled_cells = 192.0;  // cells; trial
/// A brick is sampled if its middle is this near the surface. Half its diagonal is 0.87.
inline constexpr double band_bricks = 1.1;  // sides of a brick; trial
/// How far beyond a mesh the planes of its hull may lie. The search for each then does not depend on its triangles.
inline constexpr double support_cells = 0.0625;  // cells; trial
/// Interpolation is trusted in a cell where it is off by no more than this. Elsewhere the triangles are searched.
inline constexpr double sampled_slops = 0.25;  // slops; trial
/// Away from the surface it may be off by more.
inline constexpr double far_field_share = 0.1;  // of the distance; trial

// --- Setting a world up ---

/// How far grains overlap under their own weight, which sets their stiffness.
inline constexpr double grain_overlap_share = 0.02;  // diameters; trial
/// The same in the hardest blow that they can be foreseen to take.
inline constexpr double struck_grain_overlap_share = 0.25;  // diameters; trial
/// Less would take a dashpot so strong that a heap settled slowly.
inline constexpr double least_grain_restitution = 0.01;  // ratio; trial
/// Grains that are placed one by one at random fill up to 0.38 of a box, but the last take very many tries.
inline constexpr double most_emitted_share = 0.25;  // of the volume; trial
/// An emitter gives up for the step when so many places in a row were taken.
inline constexpr int most_emitter_tries = 1000;  // places; trial
/// The grid's finest cells are this much larger than the smallest body with its margins, to allow for motion.
inline constexpr double cell_headroom = 1.1;  // ratio; trial
/// A path that ends this near its start is closed.
inline constexpr double loop_closing_share = 1e-6;  // radii, or rad; trial

/// A drawn triangle that lies this near a painted one is a piece of it.
inline constexpr float painted_share = 1e-3F;  // of the length; trial

}  // namespace clatter::shapes
