// A snapshot as plain data, with nothing in it that can be worked out again. This is what a checkpoint holds.
#pragma once

#include "kernels/data/state.hpp"
#include "model/flows.hpp"
#include "model/joinery.hpp"
#include "model/model.hpp"

namespace clatter::model {

struct SavedBody {
  std::variant<BodyDef, PlaneDef> definition;  // as it stands
  unsigned generation = 0;
  bool present = true;
  long long free_from = 0;  // the frame from which the place of a removed one may be used again
  bool asleep = false;
  unsigned id_tag = 0;
  std::optional<double> mass{};  // that has been set since it was defined
};

struct SavedGrains {
  std::vector<std::string> names;
  std::vector<kernels::GrainGroup> groups;
  std::vector<kernels::Grain> grains;
  std::vector<kernels::SoftSite> sites;
  std::vector<kernels::SoftCluster> clusters;
  int least_substeps = 0;
  float velocity_time_offset = 0;
};

/// What lasts of a step group's Control.
struct Clock {
  kernels::SubstepControl substep_control{};
  unsigned collision_step = 1;
  bool rebuild = false, removal = false;
};

/// What makes a resumed run the same bits. Without it, bodies start from their definitions and contacts start afresh.
struct SavedSolver {
  kernels::SubstepControl substep_control{};
  unsigned collision_step = 1;
  bool rebuild = false, removal = false, stale = false;
  std::vector<kernels::Body> bodies;
  std::vector<kernels::Bounds> bounds;
  std::vector<kernels::Pair> pairs;
  std::vector<kernels::Patch> patches;  // pair by pair
  std::vector<kernels::Track> tracks;   // body by body, as are the waypoints
  std::vector<kernels::Waypoint> waypoints;
  std::vector<kernels::GrainLists> lists;
  std::vector<kernels::GrainPair> neighbours;  // grain by grain, as are their contacts with bodies
  std::vector<kernels::GrainBodyContact> body_contacts;
  std::vector<kernels::ParticleList> particle_lists;  // two for each pair that uses particles
  std::vector<kernels::ListedParticle> particles;     // list by list
  std::vector<kernels::ProbeEntry> probes;            // likewise
  std::vector<kernels::ListedProbe> probe_records;    // of those that are not dormant
  bool has_probes = false;  // false in files whose curved and concave pairs have other contacts
  // Both are empty for a world that is one step group. Otherwise the first four members are of all groups as one.
  std::vector<int> group_of;  // by body
  std::vector<Clock> clocks;
};

struct Saved {
  WorldDef world;
  ViewDef view;
  std::vector<MaterialDef> materials;
  std::vector<PairDef> pairs;
  std::vector<PocketDef> pockets;
  std::vector<SavedBody> bodies;  // by BodyId::index
  std::vector<int> planes, free;  // in the order that they were added, and removed
  std::vector<kernels::Action> actions;
  std::vector<Pocketed> pocketed;
  SavedGrains grains;
  long long frame = 0, unnamed = 0;
  int towers = 0;
  unsigned last_generation = 0;
  double cell_size = 0, lowest = 0;
  std::optional<SavedSolver> solver;
  std::vector<Emitter> emitters;
  std::vector<Sink> sinks;
  std::vector<Camera> cameras;
  std::vector<LightDef> lights;
  std::vector<kernels::Command> commands;  // by body, or none
  std::vector<Joint> joints;
  std::vector<kernels::JointRecord> joint_records;
};

/// Throws InputError, which says that `what` is wrong, unless it `holds`.
void require_valid(bool holds, const char* what);
/// Whether it is from 0 to below `count`.
inline bool is_index(int index, std::size_t count) { return index >= 0 && std::cmp_less(index, count); }

}  // namespace clatter::model
