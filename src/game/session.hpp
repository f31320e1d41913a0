// A world together with the description of what is in it, so that it can be edited and built again as it stands.
#pragma once

#include <map>
#include <utility>

#include "clatter/clatter.hpp"
#include "render/framing.hpp"
#include "sound/hearing.hpp"

namespace clatter::game {

/// A Pull by a fingertip, which is heard.
struct Tap {
  Pull pull;
};

/// What the player does to a body in one step.
struct Input {
  BodyId body;
  std::variant<Pull, Grip, Force, Tap> what;

  void apply(World& world) const;
};

class Session {
 public:
  /// Everything that `restore` needs.
  struct Saved {
    Snapshot snapshot;
    Scene scene;
    std::map<std::string, BodyDef> bodies;
    double time_before;
  };

  Session(const Scene& scene, const RunOptions& options);

  [[nodiscard]] World& world() { return world_; }
  [[nodiscard]] const World& world() const { return world_; }
  /// Settings, materials, planes and events. The bodies are kept apart.
  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] double time() const { return time_before_ + world_.time(); }

  /// The body of that name as it is now, if it is there.
  [[nodiscard]] std::optional<BodyDef> body(const std::string& name) const;
  [[nodiscard]] BodyId id(const std::string& name) const { return world_.find(name).value_or(BodyId{}); }
  [[nodiscard]] const Shape& shape(const std::string& name) const { return bodies_.at(name).shape; }
  [[nodiscard]] bool has_balls() const;
  /// Whether steps would change nothing: all is asleep, and nothing is to come.
  [[nodiscard]] bool at_rest() const;
  /// Takes 1/60 s, which may be several steps of its world.
  void step();
  /// Lets time pass with no step, while it is at rest.
  void wait(double seconds) { time_before_ += seconds; }
  /// Of the named body, or else of all that moves and what holds it.
  [[nodiscard]] render::Extent extent(const std::string& name = "") const;

  /// Applies it, and keeps it for the recording.
  void act(const Input& input);
  std::vector<Input> take_inputs() { return std::exchange(inputs_, {}); }

  // These either succeed, or throw and change nothing.
  std::string add(const BodyDef& body);
  void replace(const BodyDef& body);
  /// Builds a new world from `scene`, and puts the bodies into it where they are now.
  void rebuild(const Scene& scene, const RunOptions& options);

  [[nodiscard]] Saved save() const { return {world_.snapshot(), scene_, bodies_, time_before_}; }
  void restore(const Saved& saved);
  /// Works the description out from the world, but for its events, which `rebuild` then loses.
  void restore(const Snapshot& snapshot, double time_before);

 private:
  void keep_bodies_apart();
  /// The events that are not over, with their times counted from now.
  [[nodiscard]] std::vector<EventDef> events_ahead(const std::string& only_for = "") const;

  Scene scene_;
  std::map<std::string, BodyDef> bodies_;
  World world_;
  std::vector<Input> inputs_;
  double time_before_ = 0;  // run in the worlds before this one, or waited
};

/// All that is heard of the step that the world has just taken with these inputs.
sound::Sounds sounds_of(const sound::Hearing& hearing, const World& world, std::span<const Input> inputs);

}  // namespace clatter::game
