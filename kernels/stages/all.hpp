// The list of everything that can be launched. Each back end builds its table of entry points from it.
#pragma once

#include <array>

#include "kernels/broadphase/pairs.hpp"
#include "kernels/geometry/rays.hpp"
#include "kernels/output/drawing.hpp"
#include "kernels/stages/begin.hpp"
#include "kernels/stages/end_frame.hpp"
#include "kernels/stages/list_grains.hpp"
#include "kernels/stages/pack.hpp"
#include "kernels/stages/substeps.hpp"
#include "kernels/stages/unpack.hpp"
#include "kernels/stages/update_contacts.hpp"

namespace clatter::kernels {

template <class... Members>
struct List {
  template <class Wanted>
  static consteval int index_of() {
    static_assert((std::is_same_v<Wanted, Members> || ...), "add it to the list");
    constexpr std::array matches{std::is_same_v<Wanted, Members>...};
    int index = 0;
    while (!matches.at(index)) ++index;
    return index;
  }

  /// An array of Entry<Member>::value.
  template <template <class> class Entry>
  static constexpr auto table() {
    return std::array{Entry<Members>::value...};
  }
};

using Stages =
    List<CountVoxels, FillVoxels, BeginCollisionStep, FindPairs, AdoptPairs, LinkPairs, PlaceGrains, ListGrains,
         UpdateContacts, Pack, Substeps<Loop::plain>, Substeps<Loop::with_particles>, Substeps<Loop::with_joints>,
         Substeps<Loop::with_grains>, Substeps<Loop::general>, Unpack, EndFrame, CastRay, CastRays, ExchangeRows,
         WriteInstances, WriteStates, CountParticles, WriteParticles, WriteGrains>;

/// A stage whose threads need more room than a GPU's stack should hold names a `Workspace`, and loops with
/// team.for_each_with<Workspace>(count, f). That calls f(i, workspace), and a workspace may hold anything at first.
template <class Stage>
constexpr std::size_t workspace_bytes() {
  if constexpr (requires { typename Stage::Workspace; }) {
    return sizeof(typename Stage::Workspace);
  } else {
    return 0;
  }
}

/// The passes that run over vector lanes. One that names its `Tile` has lanes in no other, and can take two at once.
using LanePasses = List<Forces, ProposePatches, Kick, Drift, KickAndDrift, PlaceLists, ListWrenches, FaceForces,
                        BoxForces, AskByTimers, AskByDrift, StartPressing, ProbeForces, MatchClusters, GrainBodyForces,
                        GrainPairForces, MoveGrains>;

}  // namespace clatter::kernels
