// How a kernel says, in its signature, which parts of the State it reads and which it writes.
#pragma once

#include "kernels/core/team.hpp"
#include "kernels/data/state.hpp"

namespace clatter::kernels {

template <class Part, class... Parts>
inline constexpr bool may_write = (std::is_same_v<Part, Parts> || ...);
template <class Part, class... Parts>
inline constexpr bool may_read =
    std::is_same_v<Part, Model> || std::is_same_v<Part, Control> || (std::is_same_v<const Part, const Parts> || ...);
/// Whether Parts cover a request, which is for a `const Part` or for a Part.
template <class Request, class... Parts>
inline constexpr bool covers =
    std::is_const_v<Request> ? may_read<std::remove_const_t<Request>, Parts...> : may_write<Request, Parts...>;

/// A function that takes `Access<const Bodies, Grid> s` can read the bodies, and read and write the grid. Every one can
/// read the Model, the StepGroup and its Control. To use anything else, or to call a function that does, is a compile
/// error. At run time an Access is one pointer.
template <class... Parts>
class Access {
 public:
  /// T, which is constant unless the part may be written.
  template <class Part, class T = Part>
  using Seen = std::conditional_t<may_write<Part, Parts...>, T, const T>;

  CLATTER_KERNEL Access(const State& state) : state_(&state) {}
  template <class... Callers>
  CLATTER_KERNEL Access(Access<Callers...> caller) : state_(&caller.whole()) {
    static_assert((covers<Parts, Callers...> && ...), "the caller's Access lacks a part that this function uses");
  }

  /// For back ends, which hand it on to a pass.
  CLATTER_KERNEL const State& whole() const { return *state_; }

  CLATTER_KERNEL const StepGroup& group() const { return state_->group; }
  CLATTER_KERNEL Seen<Control>& control() const { return part(state_->group.control[0]); }
  CLATTER_KERNEL Seen<Model>& model() const { return part(state_->model); }
  CLATTER_KERNEL Seen<Bodies>& bodies() const { return part(state_->bodies); }
  CLATTER_KERNEL Seen<Scratch>& scratch() const { return part(state_->scratch); }
  CLATTER_KERNEL Seen<Grid>& grid() const { return part(state_->grid); }
  CLATTER_KERNEL Seen<Sort>& sort() const { return part(state_->sort); }
  CLATTER_KERNEL Seen<Scan>& scan() const { return part(state_->scan); }
  CLATTER_KERNEL Seen<Contacts>& contacts() const { return part(state_->contacts); }
  CLATTER_KERNEL Seen<Solver>& solver() const { return part(state_->solver); }
  CLATTER_KERNEL Seen<Impacts>& impacts() const { return part(state_->impacts); }
  CLATTER_KERNEL Seen<Grains>& grains() const { return part(state_->grains); }
  CLATTER_KERNEL Seen<Joints>& joints() const { return part(state_->joints); }
  CLATTER_KERNEL Seen<Linkages>& linkages() const { return part(state_->linkages); }
  CLATTER_KERNEL Seen<Output>& output() const { return part(state_->output); }

  // The part Pairs, by which side is current.
  CLATTER_KERNEL Seen<Pairs, Pair>* pairs() const {
    return side(part(state_->pairs).pairs, control().pair_side).data();
  }
  CLATTER_KERNEL Seen<Pairs, Pair>* spare_pairs() const {
    return side(part(state_->pairs).pairs, 1 - control().pair_side).data();
  }
  CLATTER_KERNEL Seen<Pairs, PairBrief>* briefs() const {
    return side(part(state_->pairs).briefs, control().pair_side).data();
  }
  CLATTER_KERNEL Seen<Pairs, PairBrief>* spare_briefs() const {
    return side(part(state_->pairs).briefs, 1 - control().pair_side).data();
  }
  CLATTER_KERNEL Seen<Pairs, Sweep>* sweeps() const { return part(state_->pairs).sweeps.data(); }
  CLATTER_KERNEL Seen<Pairs, Patch>* pool() const {
    return side(part(state_->pairs).pools, control().pair_side).data();
  }
  CLATTER_KERNEL Seen<Pairs, Patch>* spare_pool() const {
    return side(part(state_->pairs).pools, 1 - control().pair_side).data();
  }
  CLATTER_KERNEL Seen<Pairs, ParticleList>* lists() const {
    return side(part(state_->pairs).lists, control().pair_side).data();
  }
  CLATTER_KERNEL Seen<Pairs, ParticleList>* spare_lists() const {
    return side(part(state_->pairs).lists, 1 - control().pair_side).data();
  }
  CLATTER_KERNEL Seen<Pairs, ParticleTile>* tiles() const {
    return side(part(state_->pairs).tiles, control().particles.side).data();
  }
  CLATTER_KERNEL Seen<Pairs, ParticleTile>* spare_tiles() const {
    return side(part(state_->pairs).tiles, 1 - control().particles.side).data();
  }
  CLATTER_KERNEL Seen<Pairs, ProbePool>& probes() const {
    return side(part(state_->pairs).probes, control().probes.side);
  }
  CLATTER_KERNEL Seen<Pairs, ProbePool>& spare_probes() const {
    return side(part(state_->pairs).probes, 1 - control().probes.side);
  }
  // Likewise in the part Grains.
  CLATTER_KERNEL Seen<Grains, GrainSide>& grain_side() const { return side(grains().sides, control().grains.side); }
  CLATTER_KERNEL Seen<Grains, GrainSide>& spare_grain_side() const {
    return side(grains().sides, 1 - control().grains.side);
  }

  CLATTER_KERNEL bool awake(int body) const { return bodies()[body].mode == BodyMode::awake; }
  CLATTER_KERNEL bool kinematic(int body) const { return model().bodies[body].track != no_index; }
  /// Whether forces can move it, awake or not.
  CLATTER_KERNEL bool dynamic(int body) const { return is_moving(bodies()[body].mode) && !kinematic(body); }
  /// Whether forces move it in this collision step.
  CLATTER_KERNEL bool awake_dynamic(int body) const { return awake(body) && !kinematic(body); }

 private:
  /// The State itself is constant. The cast serves only to reach the elements of its arrays.
  template <class Part>
  CLATTER_KERNEL static Seen<Part>& part(const Part& member) {
    static_assert(may_read<Part, Parts...>, "add this part to the function's Access");
    return const_cast<Seen<Part>&>(member);
  }
  template <class T>
  CLATTER_KERNEL static T& side(T (&both)[2], int which) {
    return which == 0 ? both[0] : both[1];
  }

  const State* state_;
};

/// These are how a stage goes through a group's members. They call visit(index) for each body, or for each pair.
template <class Team, class Visit>
CLATTER_KERNEL void for_bodies(Team& team, const StepGroup& group, Cost cost, const Visit& visit) {
  team.for_each(group.body_count, cost, visit);
}
template <class Team, class Visit>
CLATTER_KERNEL void for_bodies(Team& team, const StepGroup& group, const Visit& visit) {
  team.for_each(group.body_count, visit);
}
template <class Team, class Visit>
CLATTER_KERNEL void for_pairs(Team& team, const StepGroup& group, const Visit& visit) {
  team.for_each(team.read(group.control[0].pair_count), visit);
}

}  // namespace clatter::kernels
