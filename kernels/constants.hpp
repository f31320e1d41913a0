// The solver's constants. Lengths are shares of a body's `size`, so none needs tuning for a scene.
#pragma once

namespace clatter::kernels {

inline constexpr int frame_rate = 60;
inline constexpr float frame_time = 1.0F / frame_rate;

// --- Collision ---

/// Overlap this shallow is the give of the springs, not geometry: edges act as if chamfered by it.
inline constexpr float slop_share = 0.005F;
/// How far a body may travel between two collision passes, whatever its own speed.
inline constexpr float allowance_share = 0.1F;
/// A fast body gets more, so that it does not cut a frame into more ticks than this; but at most this many times more.
inline constexpr float ticks_for_speed = 12;
inline constexpr float most_speed_allowance = 8;
/// The same limit for a body in a heap that a fast neighbour may strike.
inline constexpr float most_struck_allowance = 3;
/// Slack in the grid's bounds. More means fewer rebuilds and more idle pairs.
inline constexpr float padding_share = 0.4F;
/// A patch keeps this many particles: enough to span a face.
inline constexpr int patch_points = 4;
/// A concave pair keeps this many patches, the deepest first.
inline constexpr int most_patches = 8;

// --- Surface particles ---

/// Particles on edges and corners have this share of the spacing as their radius, but from 2 to 4 slops. Smaller ones
/// would have their centres pressed into the other body, and larger ones would round the edge.
inline constexpr float edge_radius_share = 1.0F / 16;
/// A pair's skin has room for this many substeps at the speed of whatever may strike it.
inline constexpr float skin_substeps = 4;
/// A list is made with this much more skin than it needs at once, so that it lasts. Chosen by trial, on a collapse.
inline constexpr float skin_headroom = 1.5F;
/// The area that shares a list's stiffness rises at once, and fades over this time (s). That is long beside any
/// rocking, through which the stiffness then stays constant and adds no energy.
inline constexpr float claim_time = 0.25F;
/// Stiffness along the surface over that along the normal.
inline constexpr float particle_shear = 0.5F;
/// In a heap a list may sink by this many slops, which is the most that a corner's particle has for a radius.
/// So may a list's deepest particle anywhere: under even pressure a corner sinks several times as far as the mean.
inline constexpr float most_particle_leeway = 4;
/// But no more than this share of the thinner body's wall, down to a limit that keeps a foil affordable.
inline constexpr float wall_share = 0.125F;
inline constexpr float least_particle_leeway = 0.25F;

// --- Springs ---

/// Leapfrog is stable while k h^2/m + 2 c h/m < 4. These are the two terms for the stiffest possible mode.
inline constexpr float stiffness_number = 2.4F;
inline constexpr float damping_number = 0.6F;
/// Only this share of the stiffness lasts, which damps the slow modes that a dashpot misses. With 0.75, a block
/// that slides under load at a friction of 0.6 sets a tower squealing at 50 Hz, and the tower walks.
inline constexpr float lasting_stiffness = 0.4F;
/// The rest relaxes over this time (s) x sqrt(size / 1 m), as the periods of a stack go: 15 ms for a Jenga block.
inline constexpr float relaxation_time = 0.12F;
/// Overlap that is found late, or is there from the start, is worked off at this speed (m/s).
inline constexpr float separation_speed = 0.02F;
/// The share of a body's stiffness that a patch claims while it is near but not touching.
inline constexpr float idle_weight = 0.25F;
/// A round particle touches over this share of its radius, which is the lever of friction about the normal.
/// It is about what Hertz's theory gives for a hard ball under its own weight on a softer floor.
inline constexpr float footprint_share = 0.02F;

// --- Impacts ---

/// An approach counts as an impact above this speed (m/s), and above what gravity adds in `impact_substeps`.
inline constexpr float impact_speed = 0.02F;
inline constexpr float impact_substeps = 6.0F;
/// How many bodies in a row an impact can pass through in one substep.
inline constexpr int impact_rounds = 32;

// --- Substeps per frame ---

inline constexpr int fewest_substeps = 32;
inline constexpr int most_substeps = 2048;
/// Speed alone raises the count no further than this: contacts are made ahead of time at any speed.
inline constexpr int most_substeps_for_speed = 256;
/// A whole stack may sink by this share of one body's size, and a single contact by half the slop.
inline constexpr float sag_share = 0.015F;
/// Bodies that lie askew have no flush seams to keep. So in a heap their contacts may sink further, by one more
/// slop for each `askew_per_slop` of them, up to `most_leeway` slops.
inline constexpr float askew_per_slop = 64;
inline constexpr float most_leeway = 16;
/// Radians that a box may turn in a substep.
inline constexpr float turn_per_substep = 0.03F;
/// The count comes down only after this many frames in which fewer would have done.
inline constexpr int calm_frames_to_lower = 30;
/// Users are warned when the most substeps have been too few for this long.
inline constexpr int too_soft_frames = 30;

// --- Grains ---

/// The skin, as a share of the smallest diameter. More means longer ticks and longer lists.
inline constexpr float skin_share = 0.25F;
/// omega h of a grain's contact, and of a soft body's lattice, at the fewest substeps that they are run at.
inline constexpr float grain_step_number = 0.5F;
inline constexpr float elastic_step_number = 0.6F;
/// A grain keeps this many planes of rigid bodies.
inline constexpr int most_walls = 16;

// --- Sleep ---

/// A body is quiet while no point of it moves faster than this many sizes a second.
inline constexpr float quiet_speed_share = 0.02F;
inline constexpr int quiet_frames_to_sleep = 30;

/// A position (m), speed (m/s) or spin (rad/s) beyond this has run away; its square still fits a float.
inline constexpr float runaway = 1e15F;

}  // namespace clatter::kernels
