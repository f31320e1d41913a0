// The work that every engine does, and how its result is judged.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "clatter/clatter.hpp"

namespace clatter::bench {

/// Each has its own settings in every peer, and its own measure of accuracy.
enum class Kind : int { tower, rings, blocks, scans };

/// The corners of each convex piece of a mesh.
using Pieces = std::vector<std::vector<Vec3>>;

/// Planes, and boxes, rings or meshes, of one material. At most one block is pulled along x and then removed.
struct Work {
  std::string name;
  Kind kind;
  Scene scene;
  double seconds;
  std::vector<Pieces> pieces{};  // by body, for engines that take no concave mesh
};

struct Pose {
  Vec3 position;
  Quat orientation;
};
/// By body, in the scene's order; nothing for one that has been removed.
using Poses = std::vector<std::optional<Pose>>;

/// An engine that has been given a piece of work.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner(Runner&&) = delete;
  Runner& operator=(const Runner&) = delete;
  Runner& operator=(Runner&&) = delete;
  virtual ~Runner() = default;

  /// Advances by 1/60 s.
  virtual void step() = 0;
  [[nodiscard]] virtual Poses poses() const = 0;
};

/// A built-in scene, with sleep off.
Work tower_work(const std::string& name, const std::string& scene, double seconds,
                std::vector<std::string> overrides = {});
/// A loose lattice of bodies, `side` x `side` to a layer and turned at random, that falls into a bin.
Work heap_work(Kind kind, int count, int side);

/// 25 scans fall into a bin. The folder has masses.json, which gives each file's mass, and for each NAME.EXTENSION a
/// NAME-pieces.obj. Each triangle is cut into `cuts` x `cuts`.
Work scans_work(const std::filesystem::path& folder, int cuts);
/// How a heap comes to lie changes its cost by half, so each run starts from other orientations.
void turn_scans(Work& work, unsigned seed);

/// For engines that have no torus: capsules along its core, each given by its ends.
std::vector<std::array<Vec3, 2>> chords_of(const Torus& ring);
/// The work's bodies, with a tower pressed together by 1 um a level so that a peer has contacts from its first step.
std::vector<BodyDef> bodies_for_peer(const Work& work);
/// In metres, between any two bodies or a body and a plane. Linked rings count as overlapping by a whole tube.
double deepest_overlap(const Work& work, const Poses& poses);

// Each gives null for work at which no setting was found to pass.
std::unique_ptr<Runner> start_jolt(const Work& work);
std::unique_ptr<Runner> start_bullet(const Work& work);
std::unique_ptr<Runner> start_mujoco(const Work& work);

// The parts of the benchmark. Each prints its own table.
void compare_towers();
void compare_heaps();
void compare_scans();
void compare_arms();  // only with MuJoCo
void measure_scaling();
void measure_particles();
void measure_gpu(bool rehearsal);

double median(std::vector<double> values);

}  // namespace clatter::bench
