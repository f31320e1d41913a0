#include "dataset/drawn.hpp"

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "model/checks.hpp"
#include "world/engine.hpp"
#ifdef CLATTER_HAS_DRAWING
#include "render/still.hpp"
#endif

namespace clatter {

Camera camera_named(const World& world, std::string_view name) {
  std::vector<std::string> known;
  for (const Camera& camera : engine_of(world).model.fixtures().cameras) {
    if (camera.name == name) return camera;
    known.push_back(camera.name);
  }
  throw InputError("there is no camera " + base::quoted(name) + "; " +
                   (known.empty() ? "add a [[camera]] to the scene" : base::suggestion(name, known)));
}

#ifdef CLATTER_HAS_DRAWING

Capture capture(const World& world, const Camera& camera) {
  model::check(camera);
  const render::Sight sight = render::sight_of(camera, engine_of(world).model.settings().gravity);
  Capture result{camera.width, camera.height, {}, {}, {}, {}, sight.intrinsics(), sight.extrinsics()};
  render::Labels labels;
  render::draw_still(world, render::Quality::high, render::View::solid,
                     [&](render::Renderer& renderer, const Scene& /*scene*/, const render::Extent& /*extent*/) {
                       renderer.draw_true_shapes(sight);
                       result.rgb = renderer.canvas().read().rgb;
                       labels = renderer.label(sight);
                     });
  result.ids = std::move(labels.ids);
  result.normals.assign(labels.surfaces.begin(), labels.surfaces.end());
  result.depth.resize(labels.surfaces.size());
  std::ranges::transform(labels.surfaces, result.depth.begin(), [](const glm::vec4& surface) {
    return surface.w > 0 ? surface.w : std::numeric_limits<float>::infinity();
  });
  return result;
}

namespace dataset {

void check_drawing() {}
render::Picture decoded(std::string_view image) { return render::decode_picture(image); }
std::string png_of(const render::Picture& picture) { return render::encode_png(picture); }
std::string png_of(const Capture& capture, std::span<const std::uint8_t> grey) {
  return render::encode_png(capture.width, capture.height, grey);
}
std::string png_of(const Capture& capture, std::span<const std::uint16_t> grey) {
  return render::encode_png(capture.width, capture.height, grey);
}

}  // namespace dataset

#else

namespace {

[[noreturn]] void refuse_drawing() {
  throw DeviceError(
      "this build cannot draw; install libegl-dev, libgl-dev, libpng-dev, libstb-dev and python3-glad, and build it "
      "again");
}

}  // namespace

Capture capture(const World& /*world*/, const Camera& /*camera*/) { refuse_drawing(); }

namespace dataset {

void check_drawing() { refuse_drawing(); }
render::Picture decoded(std::string_view /*image*/) { refuse_drawing(); }
std::string png_of(const render::Picture& /*picture*/) { refuse_drawing(); }
std::string png_of(const Capture& /*capture*/, std::span<const std::uint8_t> /*grey*/) { refuse_drawing(); }
std::string png_of(const Capture& /*capture*/, std::span<const std::uint16_t> /*grey*/) { refuse_drawing(); }

}  // namespace dataset

#endif

}  // namespace clatter
