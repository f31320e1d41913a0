// Every array that a step changes, each listed once, in parts that go by the stage that writes them. A kernel names the
// parts that it uses in its Access. The host sizes the arrays in src/world/storage.cpp.
#pragma once

#include "kernels/data/control.hpp"
#include "kernels/data/exchange.hpp"
#include "kernels/data/impacts.hpp"
#include "kernels/data/listed_probes.hpp"
#include "kernels/data/model.hpp"
#include "kernels/data/output.hpp"
#include "kernels/data/particle_tiles.hpp"

namespace clatter::kernels {

/// The bodies that share a clock: one count of substeps, and one series of collision steps. The pipeline steps one
/// group, and sees it as a world: its bodies are numbered from 0 to before `body_count`. src/world/groups.hpp forms
/// them.
struct StepGroup {
  Array<Control> control;  // one record
  double frame;            // frames completed
  int body_count;

  // The room that it has. A collision step that needs more halts, and starts again when the host has grown the arrays.
  int pair_capacity, pool_capacity, tile_capacity, probe_capacity, scan_capacity;
  int log_capacity;  // zero for no log of impacts
  Key neighbour_capacity, body_contact_capacity;
  Key pair_limit, neighbour_limit;  // beyond which the host refuses
};

// Below, the stages that write a part are named as in pipeline.hpp. "Persistent" parts last from frame to frame.

/// Persistent. BeginCollisionStep and EndFrame change modes, and Unpack brings the motion back from the substep loop.
struct Bodies : Array<Body> {};

/// By body, for one collision step. BeginCollisionStep clears it, and later stages each fill in some members.
struct Scratch : Array<BodyScratch> {};

/// Persistent. Written by the stages from BeginCollisionStep to LinkPairs, when a body has left its bounds.
struct Grid {
  Array<Bounds> bounds;
  Array<Cell> cells;
  Array<int> buckets;
  Array<Key> residents;  // bucket, body; sorted
  Array<Span> spans;
  Array<int> ends;
};

/// A stage leaves `keys`, and the next one finds them `sorted`.
struct Sort {
  Array<Key> keys, sorted;
};

/// A stage leaves a `tally`, and the next one finds its exclusive sums in `offsets`. See numbering.hpp.
struct Scan {
  Array<int> tally, offsets;
};

/// Persistent: pairs with their contacts and springs. Written by AdoptPairs, UpdateContacts, Pack and Unpack, and the
/// particles and probes by Substeps too. Each has a current array and a spare one, between which Access chooses.
struct Pairs {
  Array<Pair> pairs[2];
  Array<PairBrief> briefs[2];
  Array<Sweep> sweeps;  // by body, within Unpack
  Array<Patch> pools[2];
  Array<ParticleList> lists[2];  // two for each pair
  Array<ParticleTile> tiles[2];
  ProbePool probes[2];
};

/// The contacts that take part in this collision step. Written by UpdateContacts and Pack.
struct Contacts {
  Array<int> live_ends;  // as Grid::ends, but only those with contacts in this collision step, and by contact_slot
  Array<int> places;     // of each in the pool of patches, or among the lists
  Array<ContactSummary> summaries;
  Array<int> wrenches;    // the places of those on each one's first and second body, if that is awake
  Array<int> stale;       // pairs whose patches are to be made again
  Array<Key> relistings;  // pairs whose lists of probes are to be made again, and the bits of their skins
};

/// What the substep loop works on. Pack writes it afresh in each collision step.
struct Solver {
  Array<Motion> motions;
  Array<SolverBodyTile> bodies;
  Array<PatchTile> patches;
  Array<ListTile> lists;
  Array<ProbeListTile> probe_lists;
  Array<ProbeFrame> probe_frames;  // by list
  Array<Key> looks;                // list, probe; in any order
  Array<PressingTile> pressing;
  Array<ProbePush> pushes;  // those of a list begin where its probes do
  Array<int> pushers;       // the probe of each
  Array<Wrench> wrenches;
  Array<int> wrench_contact;
  Array<ParticleSum> particle_sums;
};

/// Written by Substeps, and the reactions by Unpack too.
struct Impacts {
  Array<int> queues[2];     // of contacts
  Array<Meeting> meetings;  // by contact. Pack writes them afresh
  Array<Impact> found;      // by contact; valid while its meeting is `striking`
  Array<ImpactSlot> slots;  // by solver body
  // By body. For a static one, all since the frame began; for a kinematic one, the impacts of this collision step.
  Array<Reaction> reactions;
  Array<LoggedImpact> log;
};

/// One of the two sets of the grains' contacts with bodies.
struct GrainSide {
  Array<GrainLists> lists;
  Array<GrainBodyContact> body_contacts;
};

/// Written by PlaceGrains, ListGrains, Substeps and Unpack. The first four are persistent, and so are the springs of
/// grains that touch. See grain_tiles.hpp.
struct Grains {
  Array<Grain> all;
  Array<GrainGroup> groups;
  Array<ClusterTile> clusters;
  GrainSide sides[2];
  Array<GrainPair> kept;  // the springs, while the tiles are made again
  Key kept_capacity;

  Array<int> buckets;
  Array<int> places;       // by index
  Array<int> ranked;       // places, by rank
  Array<BallRow> anchors;  // by rank
  Array<BallRow> balls;    // these four are by place
  Array<GrainMotion> motions;
  Array<GrainTile> tiles;
  Array<SiteTile> sites;
  Array<IndexColumn> neighbours;  // places
  Array<SpringTile> springs;      // beside them
  Array<VectorColumn> rolls;      // likewise, if GrainControl::rolls

  Array<GrainDrive> drives;  // by group
  Array<BodyContactTile> body_contacts;
  Array<VectorColumn> belts;    // beside them, in a world with conveyors: the velocity of the body's surface
  Array<GrainWrench> wrenches;  // by contact with a body
  Array<GrainPush> pushes;      // by solver body
  Array<ClusterPull> pulls;     // by member, and then by cluster
};

/// Persistent. Written by BeginCollisionStep, Pack and Substeps.
struct Joints : Array<JointRecord> {};

/// What the substep loop works on for joints. Pack and Substeps write it afresh.
struct Linkages {
  Array<MechanismState> mechanisms;
  Array<LinkState> links;
  Array<CouplingState> couplings;
  Array<JointRow> rows;
  Array<double> entries;
  Array<BondState> bonds;     // by joint
  Array<BondedState> bonded;  // beside JointTables::joined
};

/// What users ask for. No stage of a step acts on it.
struct Output {
  int sample_count;
  Array<double> sample_times;  // shares of the frame, ascending
  Array<Sample> before, samples;
  Array<Ray> ray;            // one record
  Array<RayBundle> bundle;   // one record
  Array<Exchange> exchange;  // one record
  Drawing drawing;
  // Null unless the group is a part of its world.
  Array<int> places;  // of each body in the world, or no_index for one that does not move
  Array<Body> world_bodies;
};

/// The one argument of every launch. Kernels see it only through an Access.
struct State {
  Model model;
  StepGroup group;
  Bodies bodies;
  Scratch scratch;
  Grid grid;
  Sort sort;
  Scan scan;
  Pairs pairs;
  Contacts contacts;
  Solver solver;
  Impacts impacts;
  Grains grains;
  Joints joints;
  Linkages linkages;
  Output output;
  /// For Frame: 0 to run it whole. Otherwise it runs just this stage of one collision step, counted from 1.
  int only_stage;
};

}  // namespace clatter::kernels
