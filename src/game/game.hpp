// Everything that a player can do, with no window: the mouse and the keys call this, and so do the tests.
#pragma once

#include <future>
#include <thread>

#include "game/advice.hpp"
#include "game/hand.hpp"
#include "game/recording.hpp"

namespace clatter::game {

enum class Drag : int {
  pull,  // along its length while it is in the tower, and then freely
  move,  // freely; while paused, any body is simply put there
  turn,
  scale,  // while paused
  aim,    // what a pull on the cue ball becomes
};

class Game {
 public:
  Game(std::string name, const Scene& scene, const RunOptions& options);

  /// Runs `action`. An error in it becomes a notice, and the game goes on.
  void attempt(const std::function<void(Game&)>& action);

  // --- The scene ---
  /// A scene, a checkpoint or a recording.
  void load(const std::string& file_or_name);
  static bool is_saved_game(const std::string& file);
  /// Lets it fall from above the scene.
  void drop_mesh(const std::string& file);
  void reset();
  /// Changes settings or materials, or the back end, and keeps every body where it is.
  void adjust(const std::function<void(Scene&, RunOptions&)>& change);
  void step();
  void set_paused(bool paused);
  void enforce_rules(bool enforced) { enforced_ = enforced; }
  void undo();

  // --- The recording, which runs from the start of each game ---
  /// Plays it from its start, or goes back to the game as it was left.
  void toggle_replay();
  /// Shows the moment after that many steps, paused.
  void scrub(int step);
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
  void release();

  // --- The keys, which act on the selection ---
  /// Pushes until it is called with zero. With `lengthwise`, only the sign of `direction.x` counts.
  void push(const Vec3& direction, bool lengthwise);
  void remove();
  void carry();
  /// Starts the trials on a thread of their own. When they are done, the best block is selected.
  void ask_for_hint();
  void collect_hint();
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
  [[nodiscard]] bool enforced() const { return enforced_; }
  [[nodiscard]] bool thinking() const { return answer_.valid(); }
  /// Empty once anything has been touched.
  [[nodiscard]] const std::vector<Advice>& hint() const { return hint_; }
  [[nodiscard]] bool can_undo() const { return !history_.empty(); }
  [[nodiscard]] std::optional<std::string> refusal(const std::string& body) const;
  /// The scene, with room to lift a block over the tower if there is one.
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
    std::optional<Recording::Playhead> head;
  };
  struct Dragging {
    Drag kind;
    BodyDef start;
    Vec3 point;   // that was clicked
    Vec3 anchor;  // a point of the plane in which it is dragged
    glm::dvec2 pixel, last_pixel;
    render::Camera camera;
    bool guided;
  };

  void start(const Scene& scene);
  void open_saved(const std::string& file);
  void replay_to(int step);
  /// Throws InputError during a replay.
  void check_live() const;
  /// Whether the player may touch the body. If so, this is the moment that undo goes back to.
  bool begin_move(const std::string& body);
  void remember();
  void forget_hint();
  void follow_mouse();
  void strike();
  /// Tells of what has dropped since the first `known`, and puts the cue ball back.
  void empty_pockets(std::size_t known);
  [[nodiscard]] bool covered(const std::string& body) const;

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
  bool enforced_ = true;
  bool move_open_ = false;  // the last checkpoint is of the move in progress
  int edits_ = 0;
  std::vector<Advice> hint_;
  std::future<std::vector<Advice>> answer_;
  std::jthread adviser_;
};

}  // namespace clatter::game
