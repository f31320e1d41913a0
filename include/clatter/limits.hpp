// Sizes beyond which input is refused. Each is checked before the memory for it is taken.
#pragma once

namespace clatter::limits {

inline constexpr long long scene_file_bytes = 64LL * 1024 * 1024;
inline constexpr int scene_nesting = 32;
/// Planes and the blocks of towers count too.
inline constexpr int bodies = 4'000'000;
/// Over all the shapes of a world. Bodies of one shape share its particles.
inline constexpr int particles = 32'000'000;
/// Those of soft bodies count too.
inline constexpr int grains = 16'000'000;
inline constexpr long long mesh_file_bytes = 1024LL * 1024 * 1024;
inline constexpr int triangles = 8'000'000;
/// Of a mesh file, or the points of a hull.
inline constexpr int vertices = 3 * triangles;
inline constexpr int clump_spheres = 10'000;
inline constexpr int compound_parts = 100'000;
/// Bonds count too, and so do those that have broken or been removed.
inline constexpr int joints = 4'000'000;
/// Of one mechanism: its closed loops and its mimic joints. Bonds are not counted.
inline constexpr int loops = 32;
inline constexpr int pieces = 1000;
/// Of one robot.
inline constexpr int links = 2000;
inline constexpr int worlds = 65'536;
/// Collision groups of one world, with "default".
inline constexpr int groups = 32;
/// Of each: emitters, sinks and cameras.
inline constexpr int devices = 1024;
inline constexpr int lights = 8;
/// Pixels each way.
inline constexpr int picture_side = 8192;
/// In one call.
inline constexpr int rays = 32'000'000;
inline constexpr int waypoints = 1'000'000;
inline constexpr long long checkpoint_bytes = 16LL * 1024 * 1024 * 1024;
inline constexpr int substeps = 65'536;
inline constexpr int step_rate = 20'000;
/// A world may have `pairs` pairs of neighbouring bodies, and `pairs_per_body` more for each body.
inline constexpr int pairs = 1'000'000;
inline constexpr int pairs_per_body = 64;
/// Bodies times sample times, in one step.
inline constexpr int samples = 16'000'000;

}  // namespace clatter::limits
