// Counts what a scene comes to before any of it is built, so that parts which are over a limit only together are
// refused quickly and in little memory.
#include "clatter/limits.hpp"

#include <fmt/format.h>

#include "model/builders.hpp"
#include "model/checks.hpp"
#include "model/model.hpp"

namespace clatter::model {
namespace {

class Budget {
 public:
  Budget(long long limit, const char* things) : limit_(limit), things_(things) {}

  /// `key` is the one to blame.
  void take(const char* key, long long count) {
    used_ += count;
    if (used_ > limit_)
      throw base::KeyError(key,
                           fmt::format("this takes the scene over the limit of {} {}; use fewer", limit_, things_));
  }
  [[nodiscard]] long long left() const { return limit_ - used_; }

 private:
  long long limit_, used_ = 0;
  const char* things_;
};

/// Calls visit(definition, how many bodies have it) for the soft ones.
template <class Visit>
void for_soft_bodies(const Scene& scene, const Visit& visit) {
  for_each_in("body", scene.bodies, [&](const BodyDef& body, int /*number*/) {
    if (body.stiffness < 1) visit(body, 1);
  });
  for_each_in("fill", scene.fills, [&](const FillDef& fill, int /*number*/) {
    const auto kinds = static_cast<int>(fill.kinds.size());
    for_kinds_of(fill, [&](const BodyDef& kind, int i) {
      if (kind.stiffness < 1) visit(kind, (fill.count + kinds - 1 - i) / kinds);
    });
  });
}

}  // namespace

void Model::check_limits(const Scene& scene) {
  Budget bodies(limits::bodies, "bodies");
  Budget grains(limits::grains, "grains");
  bodies.take("body", std::ssize(scene.planes) + std::ssize(scene.bodies));
  for_each_in("bin", scene.bins,
              [&](const BinDef& bin, int number) { bodies.take("size", std::ssize(planes_of(bin, number))); });
  for_each_in("table", scene.tables, [&](const TableDef& table, int number) {
    bodies.take("width", std::ssize(parts_of(table, number).boxes));
  });
  for_each_in("tower", scene.towers, [&](const TowerDef& tower, int /*number*/) {
    check(tower);
    bodies.take("levels", static_cast<long long>(tower_slots) * tower.levels);
  });
  for_each_in("grains", scene.grains,
              [&](const GrainsDef& loose, int /*number*/) { grains.take("grains", std::ssize(loose.grains)); });
  for_each_in("fill", scene.fills, [&](const FillDef& fill, int /*number*/) {
    check(fill);
    for_kinds_of(fill, [](const BodyDef& kind, int /*number*/) {
      if (kind.pieces != 1)
        throw base::KeyError("pieces", "a fill's bodies are whole; give each body that breaks its own [[body]]");
    });
    (fill.grains ? grains : bodies).take("count", fill.count);
  });

  // A soft body has at most a grain in each cell of its lattice. The slower, exact count is seldom needed.
  long long cells = 0;
  for_soft_bodies(scene, [&](const BodyDef& body, int copies) {
    check(body);
    cells += copies * shapes::soft_cell_count(*solid_for(body), settings().spacing);
  });
  if (cells <= grains.left()) return;
  std::map<const shapes::Solid*, long long> counts;
  for_soft_bodies(scene, [&](const BodyDef& body, int copies) {
    const shapes::Solid& solid = *solid_for(body);
    if (!counts.contains(&solid)) counts[&solid] = shapes::soft_grain_count(solid, settings().spacing);
    grains.take("stiffness", copies * counts[&solid]);
  });
}

}  // namespace clatter::model
