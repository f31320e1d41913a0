// The commands, each with what it takes from the command line. They return the exit status.
#pragma once

#include "clatter/clatter.hpp"
#include "game/timeline.hpp"
#include "render/look.hpp"

namespace clatter::cli {

enum Status : int { done = 0, failed = 1, bad_input = 2 };

struct SceneArguments {
  std::string scene;
  std::vector<std::string> overrides;
  std::optional<std::string> mesh;
  std::optional<double> seconds;
  int threads = 0;
  int device = current_device;
  bool json = false;

  /// Refuses a scene with nothing in it to simulate.
  /// `more` are further overrides, after which warnings are not repeated.
  [[nodiscard]] Scene load(const std::vector<std::string>& more = {}) const;
  /// Whether it names a checkpoint or a recording. Throws InputError if there are changes for a scene as well.
  [[nodiscard]] bool is_saved() const;
  /// Of the scene, the checkpoint or the recording.
  [[nodiscard]] game::Timeline timeline(Backend backend) const;
  [[nodiscard]] RunOptions options(Backend backend) const { return {backend, threads, device}; }
};

struct RunArguments : SceneArguments {
  double fps = 60;
  Backend backend = Backend::automatic;
  std::optional<std::string> out, grains, contacts, energy, loads, flows, joints, chart, save, resume;
  std::optional<double> save_every;
  bool particles = false;
  int worlds = 0;
  std::vector<std::string> varied;
};

struct SweepArguments : SceneArguments {
  std::vector<std::string> varied;
  std::vector<Backend> backends;
  int repeats = 3;
  std::string out = "sweep.csv";
};

struct AdviseArguments : SceneArguments {
  Backend backend = Backend::automatic;
};

/// KEY=A,B,C. Commas inside brackets or quotes do not split it.
struct Variation {
  explicit Variation(const std::string& text);

  std::string key;
  std::vector<std::string> values;
};

struct ParityArguments : SceneArguments {
  std::vector<Backend> backends;
  bool every_stage = false;
};

struct GameArguments : SceneArguments {
  Backend backend = Backend::automatic;
  std::optional<long long> seed;

  /// With the seed that was given, or else a new one for the default scene.
  [[nodiscard]] Scene load_seeded() const;
};

struct PlayArguments : GameArguments {
  std::string out;
  int moves = 1'000'000;
};

struct ViewArguments : GameArguments {
  render::Look look;
  game::Players players = game::Players::solo;
  bool players_given = false;
  bool paused = false, mute = false;
  std::optional<std::string> status;
};

struct RenderArguments : SceneArguments {
  Backend backend = Backend::automatic;
  render::Look look{.quality = render::Quality::high};
  std::string out;
  double fps = 30;
  double speed = 1;
  std::optional<double> start, orbit;
  std::optional<std::string> follow, keyframes, camera;
  bool mute = false;
};

struct CaptureArguments : SceneArguments {
  Backend backend = Backend::automatic;
  std::string out;
};

struct DatasetArguments : SceneArguments {
  Backend backend = Backend::automatic;
  std::vector<std::string> meshes;
  std::string out;
  int scenes = 10, views = 10, count = 8;
  std::optional<long long> seed;
  std::optional<double> scale;
  int units = 0;  // its place among scene::unit_names
  bool units_given = false;
};

struct InspectArguments {
  std::string file;
  std::optional<double> spacing, cells, thickness;
  bool json = false;
  std::optional<std::string> out;
  Up up = Up::y;
  render::Look look{.view = render::View::particles, .quality = render::Quality::high};
};

/// Throws InputError unless the path ends so, in any case.
void check_extension(const char* option, const std::string& path, const std::string& extension);
/// Of a summary, on stdout.
void print_row(std::string_view name, const std::string& value);
void warn(const std::optional<std::string>& warning);
/// How long to run from `start` on: as given, or else the scene's duration or the rest of the recording.
double seconds_to_run(const SceneArguments& arguments, game::Timeline& timeline, double start);
/// Says so in a line if the choice was left open and fell on the CPU.
void announce_backend(Backend asked_for, const World& world);

Status view(const ViewArguments& arguments);
Status play(const PlayArguments& arguments);
Status render(const RenderArguments& arguments, game::Timeline timeline);
Status capture(const CaptureArguments& arguments);
Status make_dataset(const DatasetArguments& arguments);
Status inspect(const InspectArguments& arguments);
Status run(const RunArguments& arguments);
Status run_worlds(const RunArguments& arguments);
Status sweep(const SweepArguments& arguments);
Status advise(const AdviseArguments& arguments);
Status parity(const ParityArguments& arguments);
Status info(bool json, int device);

}  // namespace clatter::cli
