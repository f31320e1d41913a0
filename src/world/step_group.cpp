// Drives the pipeline from the host, and grows the buffers when a collision step runs out of room.
#include "world/step_group.hpp"

#include <fmt/format.h>

#include "kernels/frame.hpp"
#include "kernels/stages/all.hpp"

namespace clatter::world {
namespace {

/// `launch` runs some collision steps of the groups, and leaves each one's `host_control` fresh. Those that have not
/// finished their frame are launched again. One that cannot go on is left with its `failure` set.
template <class Launch>
void run_to_frame_end(std::vector<Group*> groups, const Launch& launch) {
  while (!groups.empty()) {
    for (Group* group : groups) group->storage.host_control.halted = 0;
    launch(groups);
    std::erase_if(groups, [](Group* group) { return !group->prepare_to_go_on(); });
  }
}

}  // namespace

/// Launches a given number of collision steps, one stage at a time.
class Group::Launcher {
 public:
  static constexpr bool rigid_only = false;

  /// With a scheduler, each stage is run by kernels::Frame, so that an observer sees what a small group really does.
  Launcher(Group& group, const Observer& observer, int collision_steps, Scheduler* in_block)
      : group_(group),
        storage_(group.storage),
        observer_(observer),
        collision_steps_(collision_steps),
        in_block_(in_block) {}

  bool another_collision_step() { return collision_steps_-- > 0; }

  template <class Stage>
  void stage() {
    const bool loops = std::string_view(Stage::label) == kernels::Substeps<kernels::Loop::plain>::label;
    if (is_spared<Stage>()) return;
    if (in_block_ != nullptr) {
      in_block_->run_stage(group_, ++stages_);
    } else {
      const int crews = std::is_same_v<Stage, kernels::UpdateContacts> ? group_.crew_work() : 0;
      storage_.device.launch(Stage::label, kernels::Stages::index_of<Stage>(), storage_.state,
                             std::max(group_.work(loops), crews));
      if (observer_) storage_.host_control = storage_.device_control();
    }
    if (observer_) observer_(group_, Stage::label, loops || std::is_same_v<Stage, kernels::Pack>);
  }
  void sort(const char* label, int most) const {
    const kernels::State& state = storage_.state;
    const bool seldom = std::string_view(label) == kernels::FindPairs::label;  // when a body has left its bounds
    if (in_block_ == nullptr)
      storage_.device.sort(label, state.sort.keys.start, state.sort.sorted.start,
                           {&state.group.control.start->sort_count, most, seldom});
  }
  void scan(const char* label, int most) const {
    if (in_block_ == nullptr) storage_.scan(label, most);
  }

 private:
  /// On a CPU it costs less to look whether the grid has work than to time three stages that have none.
  template <class Stage>
  [[nodiscard]] bool is_spared() const {
    constexpr bool of_grid = std::is_same_v<Stage, kernels::FindPairs> || std::is_same_v<Stage, kernels::AdoptPairs> ||
                             std::is_same_v<Stage, kernels::LinkPairs>;
    return of_grid && !observer_ && !storage_.device.queues() && storage_.state.group.control[0].rebuild == 0;
  }

  Group& group_;
  Storage& storage_;
  const Observer& observer_;
  int collision_steps_;
  Scheduler* in_block_;
  int stages_ = 0;
};

void Group::begin_frame(std::span<const double> sample_times) {
  storage.set_sample_times(sample_times);
  kernels::Control& control = storage.host_control;
  control.substep = control.finished = control.pocketed = control.joints_lost = control.logged = 0;
  failure.clear();
}

/// Impacts are logged inside the substep loop, which cannot stop and start again. So a frame whose log was too short is
/// run again whole.
void Group::run_frame(Scheduler& scheduler, const Observer& observer) {
  if (storage.state.group.log_capacity == 0) {
    run_once(scheduler, observer);
    return;
  }
  const Persistent start = storage.read();
  run_once(scheduler, observer);
  if (!failure.empty() || storage.host_control.logged <= storage.state.group.log_capacity) return;
  storage.reserve_log(2 * storage.host_control.logged);
  members.empty() ? storage.write(model_, start) : storage.write_records(start);
  run_once(scheduler, {});
}

/// On a GPU the frame is one launch if that has a thread for each element. A larger group gains by a kernel for each
/// stage, since the light ones fit more threads on a processor. It queues as many collision steps as the last frame
/// took, and more if that was too few. Results do not depend on the guess.
void Group::run_once(Scheduler& scheduler, const Observer& observer) {
  kernels::Control& control = storage.host_control;
  const bool in_block = storage.device.queues() && is_small() && backend::blocks_for(work(true), 2) == 1;
  if (in_block && !observer) {
    scheduler.run_small({this}, backend::Timed::as_frames);
    return;
  }
  if (!observer && kernels::runs_in_one_launch(storage.state.model) && work(true) < storage.device.frame_capacity()) {
    run_to_frame_end({this}, [&](const std::vector<Group*>& /*this_one*/) {
      scheduler.launch_alone(*this, std::max(work(true), crew_work()));
    });
    return;
  }
  const unsigned first_collision_step = control.collision_step;
  const bool ahead = storage.device.queues() && !observer;
  int collision_steps = ahead ? collision_steps_ahead_ : 1;
  run_to_frame_end({this}, [&](const std::vector<Group*>& /*this_one*/) {
    storage.upload_control();
    Launcher launcher(*this, observer, collision_steps, in_block ? &scheduler : nullptr);
    kernels::run_frame(launcher, storage.state.model, storage.state.group);
    control = storage.device_control();
    if (ahead && !storage.overflowed()) collision_steps *= 2;
  });
  const auto taken = static_cast<int>(control.collision_step - first_collision_step);
  collision_steps_ahead_ = taken == 1 ? 1 : taken + 1 + taken / 4;
}

int Group::work(bool in_substeps) const {
  const kernels::State& state = storage.state;
  const kernels::Control& control = storage.host_control;
  const int elements = std::max({state.group.body_count, control.pair_count, state.model.grains.count});
  if (!in_substeps) return elements;
  const int sums = state.model.match_by_lattice != 0 ? state.group.body_count * kernels::particle_sums : 0;
  return std::max(
      {elements, sums, state.model.joints.bond_count, std::min(control.params.lists, 1 << 24) * kernels::tile_width});
}

/// A crew takes each pair that needs new lists of probes, as some of them do in each collision step.
int Group::crew_work() const {
  return std::min(storage.host_control.params.probe_lists / 4, 1 << 24) * kernels::crew_size;
}

bool Group::is_small() const {
  return kernels::is_rigid_only(storage.state.model) && storage.state.group.log_capacity == 0 &&
         backend::blocks_for(work(false), 2) == 1;
}

bool Group::prepare_to_go_on() {
  const kernels::Control& control = storage.host_control;
  const auto check = [&](kernels::Key found, kernels::Key limit, const char* what) {
    if (found <= limit || !failure.empty()) return;
    failure = fmt::format(
        "in frame {} more than {} pairs of {} are near each other, which is over the limit; "
        "see whether many of them are in the same place",
        model_.frame() + 1, limit, what);
  };
  if (storage.overflowed()) {
    check(control.pairs_found, storage.state.group.pair_limit, "bodies");
    check(control.grains.neighbours_found, storage.state.group.neighbour_limit, "grains");
    if (failure.empty()) storage.grow();
  }
  return failure.empty() && control.finished == 0 && control.runaway_body == kernels::no_index;
}

void Scheduler::run(const std::vector<Group*>& groups, backend::Timed timed) {
  std::vector<Group*> small;
  for (Group* group : groups) group->is_small() ? small.push_back(group) : group->run_frame(*this, {});
  run_small(small, timed);
}

void Scheduler::run_small(const std::vector<Group*>& small, backend::Timed timed) {
  run_to_frame_end(small, [&](const std::vector<Group*>& unfinished) { launch(unfinished, timed); });
}

void Scheduler::launch(const std::vector<Group*>& small, backend::Timed timed) {
  std::vector<kernels::State> states;
  std::vector<kernels::Control> controls;
  std::size_t loop_bytes = 0;
  for (const Group* group : small) {
    states.push_back(group->storage.state);
    controls.push_back(group->storage.host_control);
    loop_bytes = std::max(loop_bytes, kernels::LoopBytes(states.back()).total());
  }
  device_.launch_frames(states_.assign(states), mailboxes_.assign(controls), static_cast<int>(small.size()), loop_bytes,
                        timed);
  controls = mailboxes_.read(small.size());
  for (std::size_t i = 0; i < small.size(); ++i) small[i]->storage.host_control = controls[i];
}

void Scheduler::launch_alone(Group& group, int work) {
  kernels::Control& control = group.storage.host_control;
  device_.launch_frame(states_.assign(std::span(&group.storage.state, 1)), mailboxes_.assign(std::span(&control, 1)),
                       work);
  control = mailboxes_.at(0);
}

void Scheduler::run_stage(Group& group, int stage) {
  kernels::State state = group.storage.state;
  state.only_stage = stage;
  kernels::Control& control = group.storage.host_control;
  device_.launch_frames(states_.assign(std::span(&state, 1)), mailboxes_.assign(std::span(&control, 1)), 1, 0,
                        backend::Timed::as_frames);
  control = mailboxes_.at(0);
}

}  // namespace clatter::world
