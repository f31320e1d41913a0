// World.render and World.capture
#include "clatter/capture.hpp"
#include "dataset/drawn.hpp"
#include "model/checks.hpp"
#include "python/src/handles.hpp"
#include "render/look.hpp"
#ifdef CLATTER_HAS_DRAWING
#include "render/still.hpp"
#endif

namespace clatter::python {
namespace {

using nb::literals::operator""_a;

std::vector<unsigned char> draw([[maybe_unused]] const World& world, [[maybe_unused]] const render::Look& look) {
  dataset::check_drawing();
  std::vector<unsigned char> rgb;
#ifdef CLATTER_HAS_DRAWING
  render::draw_still(world, look.quality, look.view,
                     [&](render::Renderer& renderer, const Scene& scene, const render::Extent& extent) {
                       renderer.draw(look.camera(extent, scene.view).sight(), look.size);
                       rgb = renderer.canvas().read().rgb;
                     });
#endif
  return rgb;
}

nb::object captured(const WorldHandle& self, nb::handle given) {
  const bool named = nb::isinstance<nb::str>(given);
  const std::string name = named ? take<std::string>(given, "camera") : "";
  const Camera camera = named ? Camera{} : take<Camera>(given, "camera");
  Capture taken =
      self.owner->with([&] { return capture(*self.world, named ? camera_named(*self.world, name) : camera); });
  const auto height = static_cast<std::size_t>(taken.height);
  const auto width = static_cast<std::size_t>(taken.width);
  const float* const normals = &taken.normals[0].x;
  return class_named("Capture")(array_of(std::move(taken.rgb), {height, width, 3}),
                                array_of(std::move(taken.depth), {height, width}),
                                array_of(std::move(taken.ids), {height, width}),
                                array_of(std::vector(normals, normals + 3 * height * width), {height, width, 3}),
                                Give()(taken.intrinsics), Give()(taken.extrinsics));
}

}  // namespace

void bind_render(nb::class_<WorldHandle>& world) {
  def(world, "capture", &captured, "camera"_a);
  def(
      world, "render",
      [](const WorldHandle& self, int width, int height, nb::handle view, nb::handle quality, nb::handle yaw,
         nb::handle pitch, nb::handle distance, nb::handle target, nb::handle fov) {
        if (std::min(width, height) < 16 || std::max(width, height) > 8192)
          throw InputError("width and height: give each from 16 to 8192");
        const render::Look look{take<render::View>(view, "view"),
                                take<render::Quality>(quality, "quality"),
                                {width, height},
                                take<std::optional<double>>(yaw, "yaw"),
                                take<std::optional<double>>(pitch, "pitch"),
                                take<std::optional<double>>(distance, "distance"),
                                take<std::optional<Vec3>>(target, "target"),
                                take<std::optional<double>>(fov, "fov")};
        model::check(ViewDef{
            .yaw = look.yaw, .pitch = look.pitch, .distance = look.distance, .target = look.target, .fov = look.fov});
        return array_of(self.owner->with([&] { return draw(*self.world, look); }),
                        {static_cast<std::size_t>(height), static_cast<std::size_t>(width), 3});
      },
      "width"_a = 640, "height"_a = 480, nb::kw_only(), "view"_a = "solid", "quality"_a = "auto", "yaw"_a = nb::none(),
      "pitch"_a = nb::none(), "distance"_a = nb::none(), "target"_a = nb::none(), "fov"_a = nb::none());
}

}  // namespace clatter::python
