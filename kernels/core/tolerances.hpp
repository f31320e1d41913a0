// Every tolerance of the simulation. Lengths are shares of a body's size or of the slop, so none needs tuning for a
// scene.
//
// After each value stand its unit and its origin:
//   derived  it follows from the reason that is given
//   trial    it was picked by judgement and kept because it worked. The scenes that it was tried on do not validate it
#pragma once

namespace clatter::kernels {

/// The usual frame, and the longest. Whatever a world's step rate, substeps are counted per this time, the solver looks
/// this far ahead, and "frames" below are of this length.
inline constexpr int frame_rate = 60;
inline constexpr float frame_time = 1.0F / frame_rate;

// --- Sizes and margins ---

/// The slop. Overlap this shallow is the give of the springs, not geometry: edges act as if chamfered by it.
inline constexpr float slop_share = 0.005F;  // sizes; trial
/// The most slop that two thin bodies get. With more, two sheets would not see each other's edges.
inline constexpr float thin_slop_share = 0.2F;  // summed half thicknesses; trial
/// How far a body may travel in a collision step, whatever its own speed. More means fewer collision steps and more
/// idle contacts.
inline constexpr float margin_share = 0.1F;  // sizes; trial
/// Where all is slow, the margin is only what the fastest neighbour covers in this time.
inline constexpr float struck_margin_frames = 2.0F;  // frames; trial
/// A margin also has room for this many substeps at the body's or the grain's own speed.
inline constexpr float margin_substeps = 3.0F;  // substeps; trial
/// A fast body gets a wider margin, so that it does not cut a frame into more collision steps than this.
inline constexpr float collision_steps_for_speed = 12.0F;  // collision steps; trial
/// The limit of that widening, which bounds the number of idle contacts.
inline constexpr float most_speed_margin = 8.0F;  // ordinary margins; trial
/// The same limit for a body in a heap that a fast neighbour may strike.
inline constexpr float most_struck_margin = 3.0F;  // ordinary margins; trial
/// Slack in the grid's bounds. More means fewer rebuilds and more idle pairs.
inline constexpr float padding_share = 0.4F;  // sizes; trial
/// What a pair's slack loses in each collision step to cover rounding, which is some ten times less.
inline constexpr float slack_rounding = 1e-5F;  // of its lever; derived
/// Places beyond this share the grid's outermost cells, so that an index fits an int.
inline constexpr double outermost_cell = 1e9;  // cells; derived

// --- Patches ---

/// A patch keeps the fewest that span a rectangular face.
inline constexpr int patch_points = 4;  // points; derived
/// A concave pair keeps this many, the deepest first.
inline constexpr int most_patches = 8;  // patches; trial
/// The search for one pair holds this many, and thins them out when it finds more.
inline constexpr int most_contacts = 32;  // contacts; trial
/// Patches are built for a wider margin than they need, so that a slightly wider one next time needs no rebuild.
inline constexpr float patch_headroom = 1.25F;  // margins; trial
/// In a heap, bodies may move by this share of the extra depth that they are allowed before a patch is rebuilt.
inline constexpr float stale_patch_share = 0.25F;  // of the extra depth; trial
/// A new patch inherits an old one's springs only if their normals differ by less than this.
inline constexpr float same_patch_turn = 0.2F;  // 1 - cosine; trial
/// Among such patches, lying this far apart counts as much as a right angle between the normals.
inline constexpr float same_patch_reach = 4.0F;  // radii; trial
/// A contact this near a point of the old patch is preferred, so that points do not jump about.
inline constexpr float same_point_slops = 4.0F;  // slops; trial
/// A patch's fourth point is swapped for another only if that widens the patch by more than a strip of this width.
inline constexpr float sliver_slops = 4.0F;  // slops; trial
/// Contacts whose normals agree this well go into one patch, however far apart they lie.
inline constexpr float parallel_cosine = 0.995F;  // cosine; trial
/// Normals that agree this well count as one: for contacts within one spot, and for particles that strike together.
inline constexpr float similar_cosine = 0.9F;  // cosine; trial
/// Contacts this near each other are one spot of a curved surface.
inline constexpr float spot_share = 0.15F;  // radii; trial
/// Two contacts within a slop of each other are merged if their normals agree this well.
inline constexpr float merge_cosine = 0.99F;  // cosine; trial
/// Each round of thinning out merges contacts that lie this many times further apart.
inline constexpr float thinning_growth = 1.5F;  // ratio; trial
/// Each round also lowers merge_cosine by this.
inline constexpr float thinning_cosine_step = 0.01F;  // cosine; trial
/// Depths that differ by less than this count as equal, in merging contacts and in finding the time of a touch.
inline constexpr float equal_depth_slops = 0.0625F;  // slops; trial
/// A patch is the whole of a cylinder's end if its points lie this far out towards the rim and the end.
inline constexpr float disc_share = 0.9F;  // ratio; trial
/// A square's mean radius is 0.5411 of the distance to its corners, which is this much more than a line's.
inline constexpr float square_lever_excess = 0.0411F;  // ratio; derived

// --- Boxes and balls ---

/// Below this the cross product of two edges is noise, and the faces' axes cover the case.
inline constexpr float parallel_edges_sine_squared = 1e-6F;  // sine squared; trial
/// The head start of a preferred separating axis, for each rank, so that the normal does not flicker.
inline constexpr float axis_preference_slops = 0.05F;  // slops; trial
/// Normals further apart than this, which is about 45 degrees, belong to different faces of a box.
inline constexpr float other_face_cosine = 0.7F;  // cosine; derived
/// A face counts as this much wider, so that an edge that is flush with its border lies inside it.
inline constexpr float face_border_slops = 0.25F;  // slops; trial
/// Of conservative advancement, to where a ball will first touch a box.
inline constexpr int ball_advance_steps = 8;  // steps; trial

// --- Other shapes ---

/// The same for a particle against any distance field.
inline constexpr int advance_steps = 6;  // steps; trial
/// The radius of a particle on an edge. It keeps the particle's centre outside the other body under load.
inline constexpr float inset_slops = 2.0F;  // slops; trial
/// Of a branch of a mesh's tree that is this far away, only the foremost particle can touch in this collision step.
inline constexpr float far_branch_radii = 2.5F;  // radii of the branch; trial
/// An edge with less slope lies flat on a surface: the turning within one collision step can undo this much.
inline constexpr float flat_slope = 0.1F;  // sine; trial
/// A slope that counts as none, which ends the search for the lowest point of an edge.
inline constexpr float level_slope = 0.004F;  // sine; trial
/// A look-up that only rejects far particles may stop when the true distance is at least this share of the one found.
inline constexpr float rough_accuracy = 0.85F;  // ratio; trial
/// How far such a look-up searches.
inline constexpr float rough_look_margins = 1.5F;  // margins; trial
/// A particle whose own surface faces away from the other body by more than this makes no contact.
inline constexpr float facing_away_cosine_squared = 0.04F;  // cosine squared; trial
/// In a hollow, a further contact counts only if it stands this far in front of the planes of those found before.
inline constexpr float hidden_plane_slops = 0.125F;  // slops; trial
/// Of regula falsi, for the nearest place between two particles on an edge.
inline constexpr int refine_steps = 10;  // steps; trial
/// Each such step stays this far from the bracket's lower end, so that the bracket always shrinks.
inline constexpr float least_refine_share = 0.02F;  // of the bracket; trial
/// Likewise for its upper end.
inline constexpr float most_refine_share = 0.98F;  // of the bracket; trial
/// A circle that stands steeper than this on a surface rolls, as a wheel does. Otherwise it lies on it.
inline constexpr float upright_cosine = 0.5F;  // cosine; trial
/// An edge that is more nearly parallel to the normal than this runs through a wall, and gives no contact.
inline constexpr float piercing_sine_squared = 1e-4F;  // sine squared; trial
/// A circle is searched at this many places or more, however coarse the spacing.
inline constexpr float least_circle_steps = 16.0F;  // steps; trial
/// An edge is searched at no more places than this, which bounds the time for a very long one.
inline constexpr float most_edge_steps = 65536.0F;  // steps; trial
/// Of triangles that are equally near to within this, the one that faces the point most squarely tells inside from out.
inline constexpr float nearest_triangle_tie = 1e-3F;  // of the distance; trial

// --- Surface particles ---

/// The radius of particles on edges and corners, but from 2 to 4 slops. Smaller ones would have their centres pressed
/// into the other body, and larger ones would round the edge.
inline constexpr float edge_radius_share = 0.0625F;  // spacings; trial
/// Surfaces this near each other count as touching. It is also a list's least skin.
inline constexpr float near_slops = 2.0F;  // slops; trial
/// A pair's skin has room for this many substeps at the speed of whatever may strike it.
inline constexpr float skin_substeps = 4.0F;  // substeps; trial
/// A list is made with this much more skin than it needs at once, so that it lasts. It was chosen on a collapse.
inline constexpr float skin_headroom = 1.5F;  // ratio; trial
/// A list with this much more skin than it needs is made again, to be shorter.
inline constexpr float oversized_skin = 3.0F;  // ratio; trial
/// Faces count as flush only within this share of the tilt that ends a flush list, so that a new one lasts.
inline constexpr float first_flush_tilt = 0.6F;  // of the most tilt; trial
/// A flush list that has tilted this far is made again before the collision step, so that it does not cut the collision
/// step short.
inline constexpr float last_flush_tilt = 0.8F;  // of the most tilt; trial
/// A particle lies over a face, and not beyond its border, if its normal agrees this well with the face's.
inline constexpr float over_face_cosine = 0.9999F;  // cosine; trial
/// A flush list's whole area is at most this many times the area that shares its stiffness. The stability bound has
/// room for that, should the rest come over the face.
inline constexpr float most_excess_area = 1.2F;  // ratio; trial
/// Each particle's own extent in a list's covariance. It keeps the leverage finite where particles lie in a line.
inline constexpr float particle_spread_share = 0.125F;  // spacings; trial
/// A buried particle is pushed along a normal only if that opposes its own surface's by this much.
inline constexpr float escape_cosine = -0.1F;  // cosine; trial
/// A pair this deep goes over to patches. It is above what the substeps let a list sink by, so ordinary loads and blows
/// stay on particles.
inline constexpr float tangled_depths = 2.0F;  // allowed depths; trial
/// A list's next step may be this much longer than its present velocity gives.
inline constexpr float step_headroom = 1.5F;  // ratio; trial
/// A collision step ends when a list's skin has less room left than this.
inline constexpr float expiry_substeps = 2.0F;  // substeps; trial
/// They bring a slider's span within a particle's radius, where the secant that follows is exact.
inline constexpr int slider_halvings = 6;  // halvings; derived
/// A slider's edge that is more nearly parallel to the normal than this runs through a wall.
inline constexpr float piercing_sine = 0.1F;  // sine; trial
/// A buried particle whose normal has turned this far has come out at the back of a wall.
inline constexpr float came_through_cosine = -0.5F;  // cosine; trial
/// The same for one that was not buried, and has crossed the wall within a substep.
inline constexpr float jumped_through_cosine = -0.98F;  // cosine; trial
/// The area that shares a list's stiffness rises at once, and fades over this time. That is long beside any rocking,
/// through which the stiffness then stays constant and adds no energy.
inline constexpr float claim_time = 0.25F;  // s; trial
/// A particle's claim on its list's stiffness grows from nothing over this last gap.
inline constexpr float claim_gap_slops = 0.25F;  // slops; trial
/// Keeps the division by the claimed area finite while nothing touches.
inline constexpr float least_claim = 1e-3F;  // cells of area; trial
/// The pool of lists is compacted when its use has grown by half, and by this many more.
inline constexpr int least_compacted_tiles = 16;  // tiles; trial

// --- Probes ---

/// The radius of a probe on an edge, a corner or a face. It rounds edges by that much, and lets them over seams.
inline constexpr float probe_slops = 2.0F;  // slops; trial
/// The most radius of one on a corner, against a plate. A tetrahedron's tip stands out beyond it by twice that.
inline constexpr float corner_wall_share = 0.125F;  // of the plate's thickness; trial
/// A probe that touches looks again when it has moved this far.
inline constexpr float look_slops = 0.125F;  // slops; trial
/// A list is made again when its odometer reads this, since a float would soon lose the small steps of a creep.
inline constexpr float most_odometer_slops = 1024.0F;  // slops; trial
/// An odometer is rounded up by this in each substep, so that it loses none before then.
inline constexpr float odometer_rounding = 1.00000024F;  // ratio; derived
/// A probe rests only if it is further than this from pressing. Each end of a rest costs several substeps of that.
inline constexpr float resting_steps = 3.0F;  // steps of a substep; trial
/// How far a look searches a mesh: this many slops, and as many steps of a substep.
inline constexpr float look_steps = 2.0F;  // slops and steps; trial
/// A probe's spring may be compressed by this much more at once, as it is when it comes over a seam.
inline constexpr float look_jump_slops = 0.25F;  // slops; trial
/// The area that shares a list's stiffness fades only down to this many times what is claimed.
inline constexpr float lasting_claim_ratio = 3.0F;  // ratio; trial
/// It does so over this time, and faster the further above that it is.
inline constexpr float excess_claim_time = 0.05F;  // s; trial
/// What a list is granted of each of its bodies, beside their other contacts. A cube's face has about as much.
inline constexpr float probe_mobility = 4.0F;  // of a point, times the mass; trial
/// A probe's mobility along its normal counts this many times. A spring that opens and closes throws a body off faster
/// than it came if k h^2/m + c h/m is above 2, and at the bound for stability that is 3.
inline constexpr float touch_claim_ratio = 2.0F;  // ratio; derived
/// A list's origin is the mean of this many of its probes.
inline constexpr int origin_probes = 8;  // probes; trial
/// A ball that is this much larger than a box meets it as a probe.
inline constexpr float large_ball_radii = 4.0F;  // radii of the box; trial
/// A probe's spring that is compressed by more than this is not taken to ring any faster.
inline constexpr float most_ringing_slops = 1.0F;  // slops; trial
/// Springs relax half as fast when the pair turns by this much in their time of relaxation.
inline constexpr float relaxed_turn = 0.02F;  // rad; trial
/// A slider leaves its home only for a dip whose second derivative, by its slide, is above this.
inline constexpr float least_dip_slops = 0.125F;  // slops; trial
/// An arc leaves home for an end that already touches only if the dip is this near. Arcs turn to keep a dip within half
/// a span of one of them, so no neighbour springs in as a loaded coin rocks, which would keep it rocking.
inline constexpr float arc_search_spans = 1.25F;  // spans; derived
/// The search for a dip ends at this slope.
inline constexpr float dip_slope = 1e-3F;  // sine; trial
/// Or after this many steps.
inline constexpr int dip_steps = 12;  // steps; trial
/// A slider goes to the end of its span, towards a dip beyond it, only if it is less steep there than this.
inline constexpr float steep_dip_slope = 0.35F;  // sine; trial
/// The largest radius of curvature that a slider rolls on between two looks.
inline constexpr float most_bulge_spans = 32.0F;  // spans; trial
/// A one-sided probe touches only along normals that its tip stands this far out on. Those of its faces give 1.
inline constexpr float least_facing = 0.7F;  // radii; trial
/// A probe that would get no deeper than this only grazes. It is less than its radius, and more than a body sinks.
inline constexpr float grazing_slops = 1.5F;  // slops; trial
/// How often a buried probe follows the surface round an edge in one look.
inline constexpr int side_steps = 4;  // steps; trial
/// It has arrived when the normal no longer turns by more than this.
inline constexpr float settled_cosine = 0.99F;  // cosine; trial

// --- Springs ---

/// Leapfrog is stable while k h^2/m + 2 c h/m < 4. These are the two terms for the stiffest mode, with 10% to spare.
inline constexpr float stiffness_number = 2.4F;  // k h^2 / m; derived
/// See stiffness_number.
inline constexpr float damping_number = 0.6F;  // c h / m; derived
/// The dashpot's force for each length that a substep closes, over the spring's.
inline constexpr float dashpot = damping_number / stiffness_number;  // c / (k h); derived
/// Only this share lasts under a steady load, which damps the slow modes that a dashpot misses. With 0.75, a block that
/// slides under load at a friction of 0.6 sets a tower squealing at 50 Hz, and the tower walks.
inline constexpr float lasting_stiffness = 0.4F;  // of the stiffness; trial
/// The other share relaxes over this x sqrt(size), as the periods of a stack go: 15 ms for a Jenga block.
inline constexpr float relaxation_time = 0.12F;  // s / sqrt(m); trial
/// Overlap that is found late, or is there from the start, is worked off at this speed.
inline constexpr float separation_speed = 0.02F;  // m/s; trial
/// Probes work it off with no more than this force.
inline constexpr float easing_loads = 32.0F;  // of the weight that the pair carries; trial
/// The least gravity that this weight is taken under.
inline constexpr float least_easing = 10.0F;  // m/s^2; trial
/// A contact that is near but not touching takes this share of a touching one's part in a body's stiffness.
inline constexpr float idle_weight = 0.25F;  // ratio; trial
/// A particle's stiffness along the surface, over that along the normal.
inline constexpr float particle_shear = 0.5F;  // ratio; trial
/// The same for a patch. The stability bound allows 1, but friction acts at the centre of pressure, which can wander.
inline constexpr float patch_shear = 0.5F;  // ratio; trial
/// The rolling spring's stiffness, over the normal spring's times the body's squared radius of gyration. It turns the
/// body as the sliding spring does, so it has to fit into the room that patch_shear leaves in the stability bound.
inline constexpr float rolling_stiffness_share = 0.25F;  // ratio; trial
/// How many rollers a heavy body leaves room for, each at its own full rolling stiffness.
inline constexpr float shared_rolling_contacts = 8.0F;  // contacts; trial
/// The lever of a round particle's friction about the normal. It is about what Hertz's theory gives for a hard ball
/// under its own weight on a softer floor.
inline constexpr float footprint_share = 0.02F;  // radii; derived
/// The dashpot that resists such spin, up to the limit of friction.
inline constexpr float footprint_dashpot = 0.1F;  // c / (k h r^2); trial

// --- Impacts ---

/// An approach counts as an impact above this speed, and above what gravity adds in impact_substeps.
inline constexpr float impact_speed = 0.02F;  // m/s; trial
/// Under weak gravity that speed is only what a fall of this long gives, since little has to come to rest.
inline constexpr float impact_fall_time = 0.0025F;  // s; trial
/// Its lower limit.
inline constexpr float least_impact_speed = 0.002F;  // m/s; trial
/// Bounces that are shorter than this are left to the springs, so that a body comes to rest.
inline constexpr float impact_substeps = 6.0F;  // substeps; trial
/// A loaded spring rings, so its point must close by this much more in a substep to count as an impact.
inline constexpr float ringing_share = 0.5F;  // of the compression; trial
/// The most that a slack spring is compressed by in one substep.
inline constexpr float jump_impact_steps = 3.0F;  // of the least approach that is an impact; trial
/// A point that closed by this much in the last substep may strike in the next, allowing for acceleration.
inline constexpr float impact_warning_share = 0.67F;  // of the gap; trial
/// A particle that closes more slowly than this once it is a slop deep has cleared an edge, and does not strike.
inline constexpr float grazing_speed_share = 0.25F;  // of the speed; trial
/// How many bodies in a row an impact can pass through in one substep.
inline constexpr int impact_rounds = 32;  // rounds; trial
/// In these further rounds, a body that is pressed against something fixed does not give way.
inline constexpr int backed_rounds = 8;  // rounds; trial
/// A blow presses a body against its backing if their normals agree this well.
inline constexpr float backing_cosine = 0.7F;  // cosine; trial
/// Touches that are this near each other are simultaneous.
inline constexpr float simultaneous_slops = 0.01F;  // slops; trial
/// How many simultaneous impacts are solved together.
inline constexpr int most_joint_impacts = 12;  // impacts; trial
/// Of Gauss-Seidel over them.
inline constexpr int joint_impact_sweeps = 32;  // sweeps; trial
/// They end when no velocity changes by more than this.
inline constexpr float joint_impact_tolerance = 1e-3F;  // of the first's speed; trial
/// They turn the friction of a sliding impact against the slip that is left.
inline constexpr int impact_friction_iterations = 8;  // iterations; trial
/// Where the time of an impact would add more than this to a body's energy of rotation, its angular momentum gives way.
inline constexpr float most_rewound_energy = 1.05F;  // ratio; trial
/// A body that an impact would carry this far waits out the substep, since it has no contacts out there yet.
inline constexpr float overshoot_margins = 2.0F;  // margins; trial

// --- Substeps per frame ---

/// The lowest level, which a world with no load runs at.
inline constexpr int fewest_substeps = 32;  // substeps; trial
/// The highest level that is chosen automatically, which bounds the cost of a frame.
inline constexpr int most_substeps = 2048;  // substeps; trial
/// Speed alone raises the count no further than this: contacts are made ahead of time at any speed.
inline constexpr int most_substeps_for_speed = 256;  // substeps; trial
/// A rod that strikes end first spins so fast that its other end is lost, unless it moves by less than this in a
/// substep.
inline constexpr float most_probe_travel = 0.25F;  // sizes; trial
/// The limit of the substeps that this asks for.
inline constexpr float most_substeps_for_probes = 1024.0F;  // substeps; trial
/// How far a body should travel in a substep.
inline constexpr float travel_per_substep = 0.25F;  // sizes; trial
/// How far a body other than a ball should turn in a substep.
inline constexpr float turn_per_substep = 0.03F;  // rad; trial
/// A body that turns by more in a substep is not followed well.
inline constexpr float most_resolved_turn = 0.25F;  // rad; trial
/// Its energy of rotation may then grow by no more than this in a substep, which is rounding.
inline constexpr float unresolved_energy_share = 1e-5F;  // ratio; trial
/// How far a whole stack may sink at the default tolerance. A single contact may then sink by half the slop.
inline constexpr float sag_share = 0.015F;  // sizes; trial
/// A body that is this much heavier than one that it nears can raise the count in mid-frame.
inline constexpr float sudden_load_ratio = 8.0F;  // ratio; trial
/// A contact passes weight down only if its normal is nearer to the vertical than this.
inline constexpr float support_cosine = 0.3F;  // cosine; trial
/// Bodies whose axes agree this well, which is within two degrees, are square to each other.
inline constexpr float aligned_cosine = 0.9994F;  // cosine; trial
/// Bodies that are misaligned have no flush seams to keep. So their contacts may sink by one more slop for each this
/// many.
inline constexpr float misaligned_per_slop = 64.0F;  // contacts; trial
/// The limit of that.
inline constexpr float most_allowed_slops = 16.0F;  // slops; trial
/// A group whose misaligned contacts may sink by more than this counts as a heap.
inline constexpr float heap_slops = 2.0F;  // slops; trial
/// How far a list may sink in a heap, and its deepest particle anywhere: under even pressure a corner sinks several
/// times as far as the mean. It is the largest radius that a corner's particle has.
inline constexpr float most_list_slops = 4.0F;  // slops; derived
/// A list sinks by no more than this, since the particles of a thin wall are small.
inline constexpr float wall_share = 0.125F;  // of the thinner wall; trial
/// The lower limit of that, which keeps a foil affordable.
inline constexpr float least_list_slops = 0.25F;  // slops; trial
/// The deepest particle of a pair that is still. A tower that stands on edges must be stiff, or it sways and falls.
/// With 1, a long game takes twice the substeps and lasts no longer.
inline constexpr float still_slops = 1.5F;  // slops; trial
/// The same for probes, between bodies that lie square. Even pressure and rounded edges make a stack of meshes tip
/// early.
inline constexpr float aligned_probe_slops = 0.25F;  // slops; trial
/// The same for a face that slides on a floor, so that it clears the seams.
inline constexpr float sliding_slops = 0.5F;  // slops; trial
/// A body that stands alone on probes is kept this many times further from buckling than a stack.
inline constexpr float lone_buckling_margin = 256.0F;  // ratio; trial
/// It counts as a face if this many probes carry it.
inline constexpr int least_face_probes = 6;  // probes; trial
/// How far a body that lies misaligned on fewer may sink, even outside a heap.
inline constexpr float point_slops = 2.0F;  // slops; trial
/// A pair counts as still below this speed.
inline constexpr float still_speed = 2.0F;  // sizes / s; trial
/// A column under even pressure buckles when sag x height / 3 reaches 1.3 times the variance of its footprint. This
/// keeps it under half of that.
inline constexpr float most_buckling_index = 0.55F;  // ratio; derived
/// The least half width that a column's footprint is taken to have, so that a card on edge does not ask for every
/// substep.
inline constexpr float least_footprint_share = 0.25F;  // sizes; trial
/// Joints that are nearly hinges may tilt until the weight on them has moved by about this much. It was chosen on a
/// tilted arch of 20 stones.
inline constexpr float most_hinge_index = 0.04F;  // of the thrust's distance from the edge; trial
/// The least spread that a hinge's pressure is taken to have, so that an open one does not ask for every substep.
inline constexpr float least_hinge_spread = 0.25F;  // of its distance from the middle; trial
/// Hinges are not looked for among bodies with this many contacts on points and edges.
inline constexpr int most_propped_contacts = 64;  // contacts; trial
/// A chain of bodies that has just been placed takes this many times its substeps for one frame.
inline constexpr float first_frame_ratio = 4.0F;  // ratio; trial
/// A body has tumbled once it flies as fast as a fall by this much makes it.
inline constexpr float tumble_fall_share = 0.5F;  // sizes; trial
/// Loads are passed down a stack until none changes by more than this.
inline constexpr float load_tolerance = 1e-3F;  // ratio; trial
/// In one frame, over the cube of the depth that contacts are allowed: a heap's loads never settle, and need not be
/// exact.
inline constexpr float most_load_passes = 1024.0F;  // passes; trial
/// The count comes down only to a level that has this much to spare.
inline constexpr float substep_hysteresis = 1.02F;  // ratio; trial
/// It comes down only after this many in a row in which fewer substeps would have done.
inline constexpr int calm_frames_to_lower = 30;  // frames; trial
/// On particles, a count that is this much too high comes down at once.
inline constexpr float far_too_many_substeps = 1.4F;  // ratio; trial
/// That is only while some body is as fast as a fall by this much makes it. Softer springs set a load bouncing, which
/// must not count as the motion that lets them soften again.
inline constexpr float lively_fall_share = 0.025F;  // sizes; trial
/// The count then comes down to this share in each frame.
inline constexpr float substep_step_down = 0.8F;  // ratio; trial
/// Users are warned when the most substeps have been too few for this long.
inline constexpr int too_soft_frames = 30;  // frames; trial

// --- Grains and soft bodies ---

/// The grains' skin. More means longer collision steps and longer lists.
inline constexpr float skin_share = 0.25F;  // smallest diameters; trial
/// The lists of neighbours hold until a grain is further from its anchor than the slack. A search costs as much as
/// looking at the neighbours that a skin of slack adds for this long.
inline constexpr float search_cost_substeps = 12.0F;  // substeps; trial
/// The slack where all is at rest, and where grains are fast. It changes the cost and no result.
inline constexpr float least_slack = 0.05F;  // skins; trial
inline constexpr float most_slack = 0.7F;    // skins; trial
/// The fastest grain's anchor is put this far ahead of it, so that it passes through most of the slack twice.
inline constexpr float anchor_lead = 0.9F;  // slacks; trial
/// Room for the rounding of a grain's travel, in the distance within which neighbours are listed.
inline constexpr float grain_search_padding = 1.001F;  // ratio; derived
/// The grains' cells are numbered in rows and layers while there are at most this many for each bucket.
inline constexpr double most_cells_per_bucket = 1.5;  // cells; trial
/// Static bodies are searched for this much further, so that a slow grain keeps them for several collision steps.
inline constexpr float static_body_headroom = 0.25F;  // skins; trial
/// A grain with no body beside it looks this much further still, and need not search again until it is near one.
inline constexpr float free_grain_headroom = 8.0F;  // skins; trial
/// Of a grain's contact, at the fewest substeps that it is run at. One contact is stable below 2, and a grain has many.
inline constexpr float grain_step_number = 0.5F;  // omega h; trial
/// The same for a soft body's lattice.
inline constexpr float elastic_step_number = 0.6F;  // omega h; trial
/// A grain that is pressed this far into something fixed meets a stiffer spring, so that a blow does not drive it out.
inline constexpr float stiffening_share = 0.52F;  // radii; trial
/// Of the overlap with which a grain's bounce on a body begins, this much at most is forgiven.
inline constexpr float forgiven_share = 0.25F;  // radii; trial
/// Cohesion pulls through this much overlap before the spring begins, so that it takes work to part two grains.
inline constexpr float film_share = 0.03F;  // rolling radii; trial
/// A grain's forgiven overlap is eased apart by this much at most, so that little of its speed comes back that way.
inline constexpr float grain_easing_share = 1.0F / 128;  // of itself in a substep; trial
/// A slower bounce of a grain has nothing forgiven. It is twice the speed at which overlap is eased apart.
inline constexpr float least_grain_bounce = 0.04F;  // m/s; derived
/// A bounce is over, and the contact lasts, once its motion has less than this of the energy in its spring.
inline constexpr float lasting_energy_share = 1e-5F;  // ratio; trial
/// A dashpot acts through the whole first substep of a bounce, and is made weaker by this for that.
inline constexpr float first_substep_damping = 0.16F;  // per omega h; trial
/// That adds this much, which is what grain_step_number leaves room for.
inline constexpr float wall_stiffening = 5.0F;  // of the stiffness; trial
/// Grains that a sink has taken are put this far apart. It is more than two of the largest there may be.
inline constexpr double out_of_reach = 1e8;  // m; derived
/// A grain keeps this many planes of rigid bodies, the nearest first.
inline constexpr int most_body_contacts = 16;  // planes; trial
/// As hidden_plane_slops, for a grain: its radius over this.
inline constexpr float hidden_plane_divisor = 100.0F;  // per radius; trial
/// A grain's new contact with a body inherits the springs of an old one whose normal agrees this well.
inline constexpr float same_plane_cosine = 0.8F;  // cosine; trial
/// A grain's stiffness along the surface, over that along the normal. It gives sliding the frequency that pressing has.
inline constexpr float grain_shear = 2.0F / 7;  // ratio; derived
/// The same for rolling, in units of the rolling radius.
inline constexpr float grain_rolling_stiffness = 0.1F;  // ratio; trial
/// A grain's contacts share this many whole dashpots, since explicit ones are stable only while they add up to little.
inline constexpr float full_dashpots = 1.5F;  // contacts; trial
/// Grains that outweigh a body by more than this press on it with softer springs, which keeps it stable.
inline constexpr float full_stiffness_load = 1.5F;  // body masses; trial
/// The most that one grain adds to that weight, so that the sum over all grains fits its 64 bits.
inline constexpr float most_grain_load = 1e6F;  // body masses; derived
/// A sphere between a soft body's grains makes a contact only if it is this much nearer than the grain itself.
inline constexpr float between_share = 0.05F;  // radii; trial
/// A soft body's grains that share a cluster, and so lie within sqrt(3) spacings at rest, do not collide.
inline constexpr float joined_spacings = 1.8F;  // spacings; derived
/// The squared spacing over this is added to a cluster's moments, so that a rod or a single grain has a rotation.
inline constexpr float polar_step_divisor = 100.0F;  // per squared spacing; trial
/// How far a cluster's rotation may change in a substep.
inline constexpr float most_polar_step = 0.5F;  // tangent of half the angle; trial
/// Keeps the solve for a cluster's net torque finite when its grains lie in a line.
inline constexpr float least_cluster_inertia = 1e-4F;  // squared spacings; trial

// --- Joints ---

/// A joint that has come open closes in one substep, but over this time at the least. A longer one lets the energy
/// drift, and a shorter one turns rounding into forces.
inline constexpr double joint_closing_time = 0.0005;  // s; trial
/// It closes no faster than this, so that it throws nothing.
inline constexpr double joint_closing_speed = 0.25;  // m/s; trial
/// Likewise for its angles.
inline constexpr double joint_closing_spin = 2.5;  // rad/s; trial
/// A position motor closes the last of its way over this time. It is just over a frame, so that targets which come once
/// a frame give a steady motion.
inline constexpr double motor_response_time = 0.02;  // s; trial
/// A position motor this near its target lets its bodies sleep.
inline constexpr double motor_rest_error = 1e-6;  // m or rad; trial
/// A joint breaks by its load averaged over this time. A blow's force would otherwise depend on the length of a
/// substep.
inline constexpr double breaking_time = 0.001;  // s; trial
/// A bond rings with a period of about eight substeps, which this many bring down to breaking_time.
inline constexpr float breakable_bond_substeps = 128.0F;  // substeps; derived
/// A bond has the stiffness of this many points of contact, as a face has.
inline constexpr float bond_points = 4.0F;  // points; trial
/// Its stiffness against turning over that against stretching, which adds this much to a body's mobility.
inline constexpr float bond_turning_share = 2.0F;  // least squared radii of gyration; trial
/// A mechanism is solved again while the turn of a substep times the change that the last solve made is above this.
inline constexpr double settled_joint_turn = 4e-6;  // rad^2; trial
inline constexpr int most_joint_solves = 4;         // solves; trial
/// For this many passes all limits, motors and frictions may take hold or let go at once. Then it is one at a time,
/// which does not go round in a circle.
inline constexpr int free_joint_passes = 6;   // passes; trial
inline constexpr int most_joint_passes = 48;  // passes; trial
/// A rate or an impulse may be this far beyond its bound, or rounding would have a row take hold and let go for ever.
inline constexpr double joint_rate_rounding = 1e-9;  // m/s or rad/s; trial
/// A row of a loop that can move this little, against its bodies if they were free, repeats other rows.
inline constexpr double redundant_row_share = 1e-10;  // ratio; trial
/// Such a row contradicts them if it is this far from its rate.
inline constexpr double conflicting_rate = 1e-4;  // m/s or rad/s; trial
/// A row takes part in that conflict if it bears this much of it.
inline constexpr double conflict_share = 1e-4;  // of the largest impulse; trial
/// A hand on a link is a dashpot that would stop this many of its mechanism in a substep. A rigid one could not be
/// solved for where it asks for what the joints forbid.
inline constexpr double hand_masses = 1000.0;  // masses; trial
/// For the same reason it has a limit, even if none is given.
inline constexpr double most_hand_acceleration = 1000.0;  // m/s^2; trial
/// A ball joint's friction about each axis is at least this, so that its direction can change.
inline constexpr double least_ball_friction = 0.05;  // of the whole; trial
/// Below this swing a ball joint has no direction of swing.
inline constexpr double least_swing = 1e-6;  // sine; trial
/// Tension makes a chain of light links vibrate sideways. Leapfrog is stable up to 2 radians of that in a substep, and
/// the rest is room for the estimate, which is too low.
inline constexpr double taut_turn = 1.0;  // rad; trial
/// Of the power method, for that frequency.
inline constexpr int taut_iterations = 4;  // iterations; trial
/// What a link gives to an impact in a direction that its joints forbid. Floats could not solve for much less.
inline constexpr float least_linked_give = 1e-3F;  // of all that it gives; trial
/// A joint that is open by more than this gives a warning.
inline constexpr double alarming_joint_share = 0.05;  // sizes or rad; trial

// --- Step groups ---

/// A body's territory reaches this far from its centre, and further by what it can travel in a frame.
inline constexpr double territory_radii = 2.0;  // radii; trial
/// No blow is expected to make a body faster than this. Four elastic balls, each far lighter than the last, reach 15.
inline constexpr double most_speed_gain = 16.0;  // of the group's top speed; trial
/// A body's bounds in the grid stay within this of its territory, but for what its speed adds.
inline constexpr double surrounding_radii = 3.0;  // radii; derived
/// A group is split only where territories this much wider would still be apart, so that it does not join again at
/// once.
inline constexpr double parting_slack = 2.0;  // ratio; trial
/// How often a group is looked at for that.
inline constexpr int regroup_frames = 30;  // frames; trial
/// A group with fewer bodies than this spends most of its time on being a group.
inline constexpr int small_group_bodies = 16;  // bodies; trial
/// Beyond this many such groups, their territories are widened until enough of them have joined.
inline constexpr int most_small_groups = 1024;  // groups; trial
/// With no more static bodies than this, every group has them all.
inline constexpr int most_common_fixtures = 32;  // bodies; trial

// --- Sleep ---

/// A body is quiet while no point of it gets further than this speed would take it in half of quiet_frames_to_sleep.
inline constexpr float quiet_speed_share = 0.02F;  // sizes / s; trial
/// And while none is faster than this at an instant.
inline constexpr float ringing_speed_share = 0.5F;  // sizes / s; trial
/// In the second half of that time its mean speed has to be below this.
inline constexpr float steady_speed_share = 0.005F;  // sizes / s; trial
/// And below what a fall of this long gives. A ball on a slope of 0.006 degrees is faster by then.
inline constexpr float steady_fall_time = 2.5e-5F;  // s; trial
/// The lower limit of that, for weak gravity.
inline constexpr float least_steady_share = 1e-4F;  // sizes / s; trial
/// An island sleeps when all of it has been quiet for this long.
inline constexpr int quiet_frames_to_sleep = 30;  // frames; trial

// --- Warnings ---

/// Overlap beyond this is warned of. It is fifty slops.
inline constexpr float alarming_overlap_share = 0.25F;  // sizes; trial
/// So is a gain of energy beyond this, and beyond what lifting everything by that overlap takes.
inline constexpr double alarming_energy_share = 0.1;  // of the most kinetic energy; trial
/// How often the energy is summed.
inline constexpr int energy_watch_frames = 6;  // frames; trial
/// A body's middle has gone into another when it has come this near its surface.
inline constexpr float crossing_share = 0.01F;  // of the middle's depth; trial
/// Of sphere tracing along the middle's path.
inline constexpr int crossing_steps = 16;  // steps; trial
/// A body that moves is too thin if it may sink by more than this.
inline constexpr float alarming_wall_share = 0.5F;  // of its wall; trial

// --- Paths and rays ---

/// Times are written in decimal seconds, and 0.1 s must count as frame 6 although 0.1 x 60 is not 6.
inline constexpr double time_tolerance = 1e-7;  // frames; trial
/// Two rotations this near are blended along their chord, which turns at a steady rate within 0.01%.
inline constexpr double chord_cosine = 0.9999;  // cosine; derived
/// They bring the longest arc within chord_cosine.
inline constexpr int most_arc_halvings = 7;  // halvings; derived
/// Of sphere tracing through a distance field. A ray that has not arrived by then misses.
inline constexpr int ray_steps = 1024;  // steps; trial
/// A ray has arrived when it is this near the surface.
inline constexpr float ray_touch_share = 1e-5F;  // bounding radii; trial
/// Tracing starts this far before the body, which is just outside it.
inline constexpr double ray_start_radii = 1.01;  // bounding radii; trial
/// How far each step searches a mesh.
inline constexpr float ray_look_share = 0.125F;  // bounding radii; trial

// --- The range of floats ---

/// A state beyond this has run away. Its square still fits a float, so it also serves as "no limit".
inline constexpr float runaway = 1e15F;  // m, m/s or rad/s; derived
/// A force or a torque this large has no limit.
inline constexpr float unlimited = 1e30F;  // N or N m; derived
/// The most that an array may give a body, as in a scene.
inline constexpr double most_given_coordinate = 1e9;  // m; derived
inline constexpr double most_given_speed = 1e6;       // m/s or rad/s; derived
/// The depth of a lane that holds no point or particle. It is beyond any coordinate.
inline constexpr float untouchable = -1e9F;  // m; derived
/// A few roundings of a float.
inline constexpr float float_rounding = 1e-6F;  // of the value; derived
/// Keeps divisions finite. Its square is a normal float.
inline constexpr float negligible_length = 1e-18F;  // m; derived
/// The same for a squared length.
inline constexpr float negligible_square = 1e-30F;  // m^2; derived
/// Springs are rounded to 1e-7 of this, so that one that decays reaches zero and never turns denormal.
inline constexpr float faint_length = 1e-9F;  // m; trial
/// The same for a rolling spring.
inline constexpr float faint_roll = faint_length / 100;  // m^2; trial
/// The same for a grain's springs.
inline constexpr float faint_force_share = 1e-3F;  // of the normal force; trial
/// The same for a velocity.
inline constexpr float faint_velocity = 1e-5F;  // m/s; trial
/// The same for an angular velocity, or for an angular momentum over the largest moment.
inline constexpr float faint_rotation = 1e-4F;  // rad/s; trial
/// The limit for a polar decomposition. Convergence is quadratic, and six are enough in practice.
inline constexpr int jacobi_sweeps = 12;  // sweeps; trial
/// An entry below the rounding of a double needs no rotation.
inline constexpr double jacobi_negligible = 1e-17;  // of the largest entry; derived

}  // namespace clatter::kernels
