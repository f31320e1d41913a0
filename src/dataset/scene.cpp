// The pictures and labels of one scene.
#include "dataset/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dataset/drawn.hpp"
#include "dataset/drop.hpp"
#include "dataset/masks.hpp"
#include "dataset/models.hpp"
#include "shapes/repair.hpp"

namespace clatter {
namespace dataset {
namespace {

Json rows_of(const glm::dmat3& m) {
  return {m[0][0], m[1][0], m[2][0], m[0][1], m[1][1], m[2][1], m[0][2], m[1][2], m[2][2]};
}
Json shift_of(const glm::dmat4& m) { return {m[3][0] * millimetres, m[3][1] * millimetres, m[3][2] * millimetres}; }

/// Whether it shows some of the heap, and the stage stands before no more than half of it.
bool is_worth_keeping(const Heap& heap, const Capture& capture) {
  const auto is_object = [&](int id) {
    return std::ranges::any_of(heap.members, [&](const auto& member) { return member.id.index == id; });
  };
  const auto is_hidden = [&](const Heap::Member& member) {
    const Vec3 centre = heap.world.centre_of_mass(heap.world.state(member.id));
    const Vec3 seen = capture.intrinsics * Vec3(capture.extrinsics * glm::dvec4(centre, 1));
    const glm::dvec2 pixel = glm::round(glm::dvec2(seen) / seen.z);
    if (!(seen.z > 0 && pixel.x >= 0 && pixel.y >= 0 && pixel.x < capture.width && pixel.y < capture.height))
      return false;
    const auto place = static_cast<std::size_t>(pixel.y * capture.width + pixel.x);
    return capture.depth[place] < seen.z && !is_object(capture.ids[place]);
  };
  return std::ranges::any_of(capture.ids, is_object) &&
         2 * std::ranges::count_if(heap.members, is_hidden) <= std::ssize(heap.members);
}

class SceneFiles {
 public:
  SceneFiles(const DatasetDef& dataset, const Heap& heap)
      : dataset_(dataset), heap_(heap), coco_(empty_coco(dataset)) {}

  void add(int view, const Camera& camera, Capture capture) {
    const std::string key = std::to_string(view);
    const std::string name = fmt::format("rgb/{:06}.png", view);
    files_[name] = png_of({capture.width, capture.height, capture.rgb});
    const double depth_scale = add_depth(view, camera, capture);
    cameras_[key] = {{"cam_K", rows_of(capture.intrinsics)},
                     {"depth_scale", depth_scale},
                     {"cam_R_w2c", rows_of(capture.extrinsics)},
                     {"cam_t_w2c", shift_of(capture.extrinsics)}};
    coco_["images"].push_back(
        {{"id", view}, {"file_name", name}, {"width", capture.width}, {"height", capture.height}});
    for (int number = 0; const Heap::Member& member : heap_.members) add_object(view, number++, member, capture);
  }

  DatasetFiles finished() && {
    files_["scene_camera.json"] = text_of(cameras_);
    files_["scene_gt.json"] = text_of(poses_);
    files_["scene_gt_info.json"] = text_of(facts_);
    files_[coco_name] = text_of(coco_);
    return std::move(files_);
  }

 private:
  /// Returns the millimetres in a step: the finest power of ten that reaches four times as far as the heap. What lies
  /// beyond has no depth from here on.
  double add_depth(int view, const Camera& camera, Capture& capture) {
    constexpr double most = 65535;
    const double step =
        std::pow(10, std::ceil(std::log10(4 * glm::distance(camera.position, camera.target) * millimetres / most)));
    std::vector<std::uint16_t> steps(capture.depth.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const double count = std::round(capture.depth[i] * millimetres / step);
      if (count > most) capture.depth[i] = std::numeric_limits<float>::infinity();
      steps[i] = count > most ? 0 : static_cast<std::uint16_t>(count);
    }
    files_[fmt::format("depth/{:06}.png", view)] = png_of(capture, steps);
    return step;
  }

  void add_object(int view, int number, const Heap::Member& member, const Capture& capture) {
    constexpr double least_visible = 0.1;  // BOP's evaluation ignores what shows less
    const Mesh& mesh = dataset_.objects[member.kind].mesh;
    const glm::dmat4 to_camera = capture.extrinsics * heap_.world.transform(heap_.world.state(member.id));
    const Masks masks(capture, member.id.index, repaired_of(mesh.data)->mesh, to_camera);
    files_[fmt::format("mask/{:06}_{:06}.png", view, number)] = png_of(capture, masks.whole);
    files_[fmt::format("mask_visib/{:06}_{:06}.png", view, number)] = png_of(capture, masks.visible);
    const double share = masks.visible_count / static_cast<double>(std::max(masks.whole_count, 1));
    const std::string key = std::to_string(view);
    poses_[key].push_back({{"cam_R_m2c", rows_of(glm::dmat3(to_camera) / mesh.scale)},
                           {"cam_t_m2c", shift_of(to_camera)},
                           {"obj_id", member.kind + 1}});
    facts_[key].push_back({{"bbox_obj", masks.whole_box},
                           {"bbox_visib", masks.visible_box},
                           {"px_count_all", masks.whole_count},
                           {"px_count_valid", masks.valid_count},
                           {"px_count_visib", masks.visible_count},
                           {"visib_fract", share}});
    if (masks.visible_count == 0) return;
    const Json segmentation{{"counts", run_lengths(masks.visible, capture.width, capture.height)},
                            {"size", {capture.height, capture.width}}};
    Json& annotations = coco_["annotations"];
    annotations.push_back({{"id", annotations.size() + 1},
                           {"image_id", view},
                           {"category_id", member.kind + 1},
                           {"iscrowd", 0},
                           {"area", masks.visible_count},
                           {"bbox", masks.visible_box},
                           {"segmentation", segmentation},
                           {"ignore", share < least_visible}});
  }

  const DatasetDef& dataset_;
  const Heap& heap_;
  DatasetFiles files_;
  Json cameras_, poses_, facts_, coco_;
};

}  // namespace

Json empty_coco(const DatasetDef& dataset) {
  Json categories;
  for (const DatasetObject& object : dataset.objects)
    categories.push_back({{"id", categories.size() + 1}, {"name", object.name}, {"supercategory", "object"}});
  return {{"info", {{"description", "Made by Clatter"}}},
          {"licenses", Json::array()},
          {"categories", categories},
          {"images", Json::array()},
          {"annotations", Json::array()}};
}

}  // namespace dataset

DatasetFiles make_dataset_scene(const DatasetDef& dataset, int number, const RunOptions& options) {
  constexpr int most_looks = 20;
  dataset::check(dataset);
  shapes::Random random(shapes::Random(shapes::Random(dataset.scene.world.seed).bits() + number).bits());
  const dataset::Heap heap = dataset::drop(dataset, random, options);
  dataset::SceneFiles files(dataset, heap);
  for (int view = 0, looks = 0; view < dataset.views;) {
    if (++looks > most_looks) throw InputError("the objects cannot be seen from above; take away what covers them");
    const Camera camera = dataset::random_view(heap, dataset::lens_of(dataset), 22 + 3 * looks, random);
    Capture picture = capture(heap.world, camera);
    if (!dataset::is_worth_keeping(heap, picture)) continue;
    files.add(view++, camera, std::move(picture));
    looks = 0;
  }
  return std::move(files).finished();
}

}  // namespace clatter
