// The work in MuJoCo, at the cheapest settings found to pass. None was found for a pull, or for the heap of blocks.
#include <fmt/format.h>
#include <mujoco/mujoco.h>

#include "bench/work.hpp"

namespace clatter::bench {
namespace {

std::string words_of(const Vec3& v) { return fmt::format("{} {} {}", v.x, v.y, v.z); }

std::string geometry_of(const Shape& shape) {
  if (const auto* box = std::get_if<Box>(&shape))
    return fmt::format(R"(<geom type="box" size="{}"/>)", words_of(box->size / 2.0));
  std::string text;
  for (const auto& [from, to] : chords_of(std::get<Torus>(shape))) {
    text += fmt::format(R"(<geom type="capsule" size="{}" fromto="{} {}"/>)", std::get<Torus>(shape).tube_radius,
                        words_of(from), words_of(to));
  }
  return text;
}

std::string model_of(const Work& work, int steps_per_frame) {
  const bool tower = work.kind == Kind::tower;
  const MaterialDef& material = work.scene.materials.at(0);
  std::string text = fmt::format(
      R"(<mujoco><size memory="1G"/><option timestep="{}" gravity="{}" {}/>)"
      R"(<default><geom density="{}" friction="{}" {}/></default><worldbody>)",
      step_seconds / steps_per_frame, words_of(work.scene.world.gravity),
      tower ? R"(cone="elliptic" impratio="10")" : R"(solver="CG" iterations="20")", material.density,
      material.friction,
      tower ? R"(solimp="0.9999 0.9999 0.001" solref="0.008 1")" : R"(solimp="0.99 0.99 0.001" solref="0.008 1")");
  for (const PlaneDef& plane : work.scene.planes) {
    text += fmt::format(R"(<geom type="plane" size="0 0 1" pos="{}" zaxis="{}"/>)", words_of(plane.point),
                        words_of(plane.normal));
  }
  for (const BodyDef& body : bodies_for_peer(work)) {
    const Quat& q = body.orientation;
    text += fmt::format(R"(<body pos="{}" quat="{} {}"><freejoint/>{}</body>)", words_of(body.position), q.w,
                        words_of({q.x, q.y, q.z}), geometry_of(body.shape));
  }
  return text + "</worldbody></mujoco>";
}

class MujocoRunner final : public Runner {
 public:
  explicit MujocoRunner(const Work& work) : steps_per_frame_(work.kind == Kind::tower ? 1 : 4) {
    std::array<char, 1000> error{};
    const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
        mj_parseXMLString(model_of(work, steps_per_frame_).c_str(), nullptr, error.data(), error.size()),
        &mj_deleteSpec);
    if (!spec) throw Error(error.data());
    model_.reset(mj_compile(spec.get(), nullptr));
    if (!model_) throw Error(mjs_getError(spec.get()));
    data_.reset(mj_makeData(model_.get()));
  }

  void step() override {
    for (int i = 0; i < steps_per_frame_; ++i) mj_step(model_.get(), data_.get());
  }

  [[nodiscard]] Poses poses() const override {
    Poses result;
    for (std::span<const double> x(data_->qpos, model_->nq); !x.empty(); x = x.subspan(7))
      result.emplace_back(Pose{{x[0], x[1], x[2]}, {x[3], x[4], x[5], x[6]}});
    return result;
  }

 private:
  int steps_per_frame_;
  std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model_{nullptr, &mj_deleteModel};
  std::unique_ptr<mjData, decltype(&mj_deleteData)> data_{nullptr, &mj_deleteData};
};

}  // namespace

std::unique_ptr<Runner> start_mujoco(const Work& work) {
  return work.scene.events.empty() && work.kind != Kind::blocks ? std::make_unique<MujocoRunner>(work) : nullptr;
}

}  // namespace clatter::bench
