// From a whole scene to a model.
#include <fmt/format.h>

#include "base/text.hpp"
#include "model/builders.hpp"
#include "model/checks.hpp"
#include "model/model.hpp"

namespace clatter {
namespace model {

Model::Model(const Scene& scene, Scene* written_out, unsigned last_generation)
    : fixtures_{.world = scene.world, .view = scene.view},
      last_generation_(last_generation),
      written_out_(written_out) {
  base::under([] { return std::string("world"); }, [&] { check(scene.world); });
  check_limits(scene);
  const auto add_all = [&](const char* list, const auto& definitions) {
    for_each_in(list, definitions, [&](const auto& definition, int /*number*/) { add(definition); });
  };
  add(MaterialDef{});
  for (const MaterialDef& material : scene.materials) {
    base::under([&] { return "material." + base::printable(material.name); }, [&] { add(material); });
  }
  add_all("pair", scene.pairs);
  add_all("plane", scene.planes);
  for_each_in("bin", scene.bins, [&](const BinDef& bin, int number) {
    for (const PlaneDef& plane : planes_of(bin, number)) add(plane);
  });
  add_all("pocket", scene.pockets);
  add_all("body", scene.bodies);
  add_all("tower", scene.towers);
  add_all("robot", scene.robots);
  for_each_in("table", scene.tables, [&](const TableDef& table, int number) {
    static_cast<void>(material_of("cushion_material", table.cushion_material));
    const TableParts parts = parts_of(table, number);
    for (const BodyDef& box : parts.boxes) add(box);
    for (const PocketDef& pocket : parts.pockets) add(pocket);
  });
  add_all("grains", scene.grains);
  for_each_in("fill", scene.fills, [&](const FillDef& fill, int number) { lay_out(fill, number); });
  const BodySource state_of = [&](int body) { return added_state(body, 0); };
  const std::size_t first_joint = joints_.size();
  for_each_in("joint", scene.joints, [&](const JointDef& joint, int /*number*/) { add(joint, state_of); });
  check_loops(first_joint);
  for_each_in("glue", scene.glues, [&](const GlueDef& glue, int /*number*/) { add(glue, state_of); });
  add_all("emitter", scene.emitters);
  add_all("sink", scene.sinks);
  add_all("camera", scene.cameras);
  add_all("light", scene.lights);
  add_all("event", scene.events);
  base::under([] { return std::string("view"); },
              [&] {
                check(scene.view);
                if (const auto cue = find(scene.view.cue);
                    !scene.view.cue.empty() && !(cue && entries_[cue->index].moves))
                  throw base::KeyError("cue", "there is no moving body " + base::quoted(scene.view.cue) + "; name one");
              });
  written_out_ = nullptr;
  building_ = false;
}

}  // namespace model

Scene expanded(const Scene& scene) {
  Scene result{.world = scene.world,
               .materials = scene.materials,
               .pairs = scene.pairs,
               .events = scene.events,
               .view = scene.view,
               .warnings = scene.warnings,
               .emitters = scene.emitters,
               .sinks = scene.sinks,
               .cameras = scene.cameras,
               .lights = scene.lights};
  const model::Model model(scene, &result);
  return result;
}

}  // namespace clatter
