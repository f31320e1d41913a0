// The real interop. It needs a GPU whose driver gives both CUDA and EGL.
#include "game/session.hpp"
#include "render/offscreen.hpp"
#include "render/renderer.hpp"
#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

using GpuDrawing = OnBackend;

TEST_P(GpuDrawing, GivesThePictureThatTheCpuGives) {
  const render::OffscreenContext context(World({}, {GetParam()}).device());
  for (const render::View view : {render::View::load, render::View::particles}) {
    std::vector<render::Picture> pictures;
    for (const Backend backend : {Backend::cpu, GetParam()}) {
      game::Session session(medley(1), {backend});
      render::Renderer renderer(render::Quality::low);
      for (int frame = 0; frame < 6; ++frame) {
        if (frame == 3) session.world().add(TowerDef{.levels = 9, .position = {0, 0.3, 0}});  // the buffers grow
        session.world().step();
        renderer.capture(session.world(), session.has_balls(), {Vec3(0), 0.15}, view, true);
        renderer.draw(render::Camera{.distance = 0.6, .size = {160, 120}}.sight(), {160, 120});
      }
      EXPECT_EQ(renderer.shares_buffers(), backend == Backend::cuda) << renderer.transport();
      pictures.push_back(renderer.canvas().read());
    }
    EXPECT_TRUE(pictures[0].rgb == pictures[1].rgb);
  }
}

TEST(EglDevices, TheWorldsOwnGpuComesFirstAndSoftwareLast) {
  std::string names = "mabc";  // Mesa's, and then three of NVIDIA's, of which CUDA does not see the first
  const auto order_for = [&](std::optional<int> cuda_device) {
    const std::vector<render::EglDevice> devices{
        {names.data(), false, {}}, {&names[1], true, {}}, {&names[2], true, 1}, {&names[3], true, 0}};
    std::string order;
    for (const render::EglDevice& device : render::best_first(devices, cuda_device))
      order += *static_cast<char*>(device.handle);
    return order;
  };
  EXPECT_EQ(order_for(0), "cabm");
  EXPECT_EQ(order_for(1), "bacm");
  EXPECT_EQ(order_for(2), "abcm");
  EXPECT_EQ(order_for({}), "abcm");
}

INSTANTIATE_TEST_SUITE_P(Backends, GpuDrawing, testing::Values(Backend::emulated, Backend::cuda), backend_name);

}  // namespace
}  // namespace clatter::test
