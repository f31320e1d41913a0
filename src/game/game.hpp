// Everything that a player can do, with no window: the mouse and the keys call this, and so do the tests.
#pragma once

#include <set>

#include "game/adviser.hpp"
#include "game/feel.hpp"
#include "game/hand.hpp"
#include "game/recording.hpp"
#include "render/marks.hpp"

namespace clatter::game {

enum class Drag : int {
  pull,  // straight out while it is in the tower, and then round the tower to a slot
  move,  // freely; while paused, any body is simply put there
  turn,
  scale,  // while paused
  aim,    // what a pull on the cue ball becomes
};

/// It has a new tower each time that it is opened.
inline constexpr const char* default_scene = "jenga-game";

/// A short one, which is easy to pass on.
long long random_seed();

class Game {
 public:
  Game(std::string name, const Scene& scene, const RunOptions& options);

  /// Runs `action`. An error in it becomes a notice, and the game goes on.
  void attempt(const std::function<void(Game&)>& action);

  // --- The scene ---
  /// A scene, a checkpoint or a recording.
  void load(const std::string& file_or_name);
  /// Lets it fall from above the scene.
  void drop_mesh(const std::string& file);
  /// The same scene, and so the same tower. A saved world with no rules is opened again.
  void reset();
  /// A tower from that seed.
  void new_game(long long seed, Players players);
  /// Changes settings or materials, or the back end, and keeps every body where it is.
  void adjust(const std::function<void(Scene&, RunOptions&)>& change);
  void step();
  /// Whether steps would change nothing. `wait` then does instead, and nothing is recorded.
  [[nodiscard]] bool at_rest() const;
  void wait(double seconds) { session_.wait(seconds); }
  /// Call it between steps. It takes in the hint, makes the computer's move, and replays a fall. With `patient`, it
  /// waits until the trials are over.
  void think(bool patient = false);
  void set_paused(bool paused);
  void enforce_rules(bool enforced);
  void undo();
  /// From now on, or no longer.
  void listen(bool listening);
  /// Those of each step since the last call.
  std::vector<sound::Sounds> take_sounds() { return std::exchange(sounds_, {}); }

  // --- The recording, which runs from the start of each game ---
  /// Plays it from its start, or goes back to the game as it was left.
  void toggle_replay();
  /// Shows the moment after that many steps, paused.
  void scrub(int step);
  /// To where the next move begins, or the one before.
  void jump(bool forward);
  /// Plays that many steps at once, by their poses and with no sound.
  void skip(int steps);
  /// Ends the slow replay of a fall, if that is on.
  void end_excerpt();
  [[nodiscard]] bool in_excerpt() const { return replay_ && replay_->until; }
  void save_recording(const std::filesystem::path& file) const;
  [[nodiscard]] int recorded_steps() const { return recording_.steps(); }
  [[nodiscard]] std::optional<int> replayed_step() const {
    if (!replay_) return {};
    return replay_->head ? replay_->head->step : 0;
  }
  [[nodiscard]] bool recording_is_approximate() const { return recording_.is_approximate(); }

  // --- The mouse ---
  void hover(const render::Camera& camera, const glm::dvec2& pixel);
  void press(const render::Camera& camera, const glm::dvec2& pixel, Drag drag);
  void drag(const render::Camera& camera, const glm::dvec2& pixel);
  /// Moves the held body away from the camera.
  void reach(const render::Camera& camera, double notches);
  /// A block that was only clicked is tapped, and one that is over a slot is laid in it.
  void release();

  // --- The keys, which act on the selection ---
  /// Pushes until it is called with zero. With `lengthwise`, only the sign of `direction.x` counts.
  void push(const Vec3& direction, bool lengthwise);
  void remove();
  void carry();
  /// Starts the trials on a thread of their own. The best block so far is selected.
  void ask_for_hint();
  void launch(const render::Ray& ray);
  void throw_ball(const render::Camera& camera, const glm::dvec2& pixel);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Session& session() const { return session_; }
  [[nodiscard]] const std::optional<Rules>& rules() const { return rules_; }
  [[nodiscard]] const std::optional<Hand>& hand() const { return hand_; }
  [[nodiscard]] const std::string& hovered() const { return hovered_; }
  [[nodiscard]] const std::string& selected() const { return selected_; }
  [[nodiscard]] bool paused() const { return paused_; }
  /// Whether the scene is still to be launched.
  [[nodiscard]] bool waiting() const { return paused_ && original_.view.wait && session_.time() == 0; }
  /// While the cue ball is pulled back: a line from it, the way that it will go.
  [[nodiscard]] std::optional<std::pair<Vec3, Vec3>> aim() const;
  [[nodiscard]] bool thinking() const { return adviser_ != nullptr; }
  /// Empty once anything has been touched.
  [[nodiscard]] const Counsel& hint() const { return hint_; }
  /// While the mouse holds or taps a body.
  [[nodiscard]] std::optional<Effort> effort() const {
    return dragging_ || feel_.tapping() ? feel_.effort() : std::nullopt;
  }
  /// Whether the held block will be laid in a slot when it is let go.
  [[nodiscard]] bool over_slot() const { return dragging_ && dragging_->slot; }
  /// The pull, the free slots, where the held block would land, and the hint's candidates.
  [[nodiscard]] render::Marks marks() const;
  [[nodiscard]] bool can_undo() const { return !history_.empty(); }
  [[nodiscard]] std::optional<std::string> refusal(const std::string& body) const;
  /// The scene; or once a game is under way, its tower.
  [[nodiscard]] render::Extent extent() const;
  /// Goes up whenever bodies change other than by a step.
  [[nodiscard]] int edits() const { return edits_; }
  void notify(std::string notice) { notice_ = std::move(notice); }
  /// What the player should be told, once.
  std::string take_notice() { return std::exchange(notice_, {}); }

 private:
  struct Checkpoint {
    Session::Saved session;
    std::optional<Rules> rules;
  };
  struct Replay {
    Checkpoint live;
    bool was_paused;
    std::optional<Hand> hand;
    std::optional<Recording::Playhead> head{};
    std::optional<int> until{};  // the end of an excerpt, after which the game goes on
  };
  /// The computer's move so far.
  struct Attempt {
    int move = -1;
    std::set<std::string> blocks{};
    int carries = 0;
  };
  struct Dragging {
    Drag kind;
    BodyDef start;
    RayHit grip;  // where it was pressed
    Vec3 anchor;  // a point of the plane in which it is dragged
    glm::dvec2 pixel, last_pixel;
    render::Camera camera;
    bool editing;        // the body is simply put there, as the game is paused
    bool sliding;        // it is still in the tower
    bool moved = false;  // or else it is a click
    bool edited = false;
    std::optional<Vec3> way{};  // the axis of its own along which it slides
    std::optional<int> slot{};  // among the free ones
  };

  void start(const Scene& scene);
  void open_saved(const std::string& file);
  void replay_to(int step, bool quickly = false);
  void replay_fall();
  void leave_replay();
  /// Throws InputError during a replay, unless that is an excerpt, which ends.
  void check_live();
  /// Whether the player may touch the body. If so, this is the moment that undo goes back to.
  bool begin_move(const std::string& body);
  void remember();
  /// The same for a change that no hand could make.
  void begin_edit();
  void prepare_hearing();
  /// The step that has just been taken or replayed.
  void hear(int step);
  void judge(Rules& rules, const std::string& held);
  void play_computer(Rules& rules);
  void take_to_top(const BodyDef& block);
  void start_adviser(const Rules& rules);
  /// The player is called away: the hand keeps a drawn block where it is, and lets go of anything else.
  void park();
  /// Returns whether the ray points at one.
  bool guide_to_slot(const BodyDef& block, const render::Ray& ray);
  void forget_hint();
  void follow_mouse();
  void strike();
  /// Nothing slows a ball that rolls, so one that has left the table would keep a game from resting.
  void fetch_balls();
  /// Tells of what has dropped since the first `known`, and puts the cue ball back.
  void empty_pockets(std::size_t known);
  [[nodiscard]] bool by_the_rules() const { return rules_ && rules_->tally().enforced && !rules_->tally().over(); }
  /// Whether the rules say what may be done with the body.
  [[nodiscard]] bool is_ruled(const std::string& body) const {
    return rules_ && by_the_rules() && rules_->in_play(body);
  }

  std::string name_;
  Scene original_;
  RunOptions options_;
  Session session_;
  std::optional<Rules> rules_;
  std::optional<Hand> hand_;
  std::optional<Dragging> dragging_;
  std::vector<Checkpoint> history_;
  Recording recording_;
  std::optional<Replay> replay_;
  int recorded_edits_ = 0;
  std::string hovered_, selected_, notice_;
  Vec3 push_{0};
  bool paused_ = false;
  bool from_file_ = false;  // a saved game, which is opened again to start again
  bool fall_shown_ = false;
  int steps_untouched_ = 0;
  bool move_open_ = false;  // the last checkpoint is of the move in progress
  int edits_ = 0;
  std::map<std::string, render::Extent> thrown_;  // balls, and how far each may go
  Feel feel_;
  Attempt attempt_;
  std::optional<sound::Hearing> hearing_;
  int heard_edits_ = 0;
  std::vector<sound::Sounds> sounds_;
  Counsel hint_;
  std::unique_ptr<Adviser> adviser_;
};

}  // namespace clatter::game
