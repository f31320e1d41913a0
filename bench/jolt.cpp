// The tower in Jolt, at the cheapest settings found to hold it within 0.5 mm. At its defaults it does not.
#include <Jolt/Jolt.h>
// Jolt.h must come first.
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "bench/work.hpp"

namespace clatter::bench {
namespace {

constexpr float scale = 10;  // of lengths and gravity: Jolt is made for bodies of 0.1 m and more
constexpr float millimetre = scale * 1e-3F;
constexpr int steps_per_frame = 12;  // 720 Hz
constexpr float step_time = static_cast<float>(step_seconds) / steps_per_frame;
constexpr JPH::ObjectLayer fixed_layer = 0;
constexpr JPH::ObjectLayer moving_layer = 1;

JPH::Vec3 scaled(const Vec3& v) {
  return JPH::Vec3(static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)) * scale;
}

JPH::PhysicsSettings tower_settings() {
  JPH::PhysicsSettings settings;
  settings.mNumVelocitySteps = 8;
  settings.mNumPositionSteps = 1;
  settings.mPenetrationSlop = 0.1F * millimetre;
  settings.mSpeculativeContactDistance = 0.4F * millimetre;
  settings.mManifoldTolerance = 0.1F * millimetre;
  settings.mBodyPairCacheMaxDeltaPositionSq = JPH::Square(0.1F * millimetre);
  settings.mAllowSleeping = false;
  return settings;
}

class JoltRunner final : public Runner {
 public:
  explicit JoltRunner(const Work& work) : material_(work.scene.materials.at(0)) {
    layers_.MapObjectToBroadPhaseLayer(fixed_layer, JPH::BroadPhaseLayer(0));
    layers_.MapObjectToBroadPhaseLayer(moving_layer, JPH::BroadPhaseLayer(1));
    pair_filter_.EnableCollision(moving_layer, fixed_layer);
    pair_filter_.EnableCollision(moving_layer, moving_layer);
    constexpr unsigned room = 1024;
    system_.Init(room, 0, room, room, layers_, layer_filter_.emplace(layers_, 2, pair_filter_, 2), pair_filter_);
    system_.SetPhysicsSettings(tower_settings());
    system_.SetGravity(scaled(work.scene.world.gravity));

    add({.shape = Box{{1, 0.1, 1}}, .position = {0, -0.05, 0}, .is_static = true});
    const TowerDef& tower = work.scene.towers.at(0);
    for (BodyDef block : blocks_of(tower, work.scene.world.seed, 0)) {
      block.position.y -=
          1e-6 * std::ceil(block.position.y / tower.block.y);  // so that contacts exist from the first step
      blocks_.push_back(add(block));
      if (!work.scene.events.empty() && work.scene.events[0].body == block.name) {
        pulled_ = blocks_.back();
        pull_ = std::get<Pull>(work.scene.events[0].action);
        pull_start_ = work.scene.events[0].time;
      }
    }
    system_.OptimizeBroadPhase();
  }

  void step() override {
    for (int i = 0; i < steps_per_frame; ++i) {
      if (!pulled_.IsInvalid()) pull(static_cast<double>(steps_) * step_seconds / steps_per_frame);
      if (system_.Update(step_time, 1, &scratch_, &jobs_) != JPH::EPhysicsUpdateError::None)
        throw Error("Jolt ran out of room");
      ++steps_;
    }
  }

  [[nodiscard]] std::vector<std::optional<Vec3>> positions() const override {
    std::vector<std::optional<Vec3>> result;
    const JPH::BodyInterface& bodies = system_.GetBodyInterfaceNoLock();
    for (const JPH::BodyID block : blocks_) {
      const JPH::RVec3 position = bodies.GetPosition(block) / scale;
      result.push_back(bodies.IsAdded(block) ? std::optional(Vec3(position.GetX(), position.GetY(), position.GetZ()))
                                             : std::nullopt);
    }
    return result;
  }

 private:
  JPH::BodyID add(const BodyDef& body) {
    JPH::BoxShapeSettings box(scaled(std::get<Box>(body.shape).size / 2.0), 0);
    box.SetDensity(static_cast<float>(material_.density));
    const glm::quat q(glm::normalize(body.orientation));
    JPH::BodyCreationSettings settings(box.Create().Get(), scaled(body.position), JPH::Quat(q.x, q.y, q.z, q.w),
                                       body.is_static ? JPH::EMotionType::Static : JPH::EMotionType::Dynamic,
                                       body.is_static ? fixed_layer : moving_layer);
    settings.mFriction = static_cast<float>(material_.friction);
    settings.mLinearDamping = settings.mAngularDamping = 0;
    return system_.GetBodyInterfaceNoLock().CreateAndAddBody(settings, JPH::EActivation::Activate);
  }

  /// Friction alone would stop so light a block within a step, so a force learns what the speed falls short by.
  void pull(double time) {
    JPH::BodyInterface& bodies = system_.GetBodyInterfaceNoLock();
    if (time >= pull_start_ + pull_.duration) {
      bodies.RemoveBody(pulled_);
      pulled_ = JPH::BodyID();
    } else if (time >= pull_start_) {
      constexpr float gain = 0.5F;
      const float speed = scaled(pull_.velocity).GetX();
      const float mass = bodies.GetShape(pulled_)->GetMassProperties().mMass;
      JPH::Vec3 velocity = bodies.GetLinearVelocity(pulled_);
      force_ += gain * mass * (speed - velocity.GetX()) / step_time;
      velocity.SetX(speed);
      bodies.SetLinearVelocity(pulled_, velocity);
      bodies.AddForce(pulled_, JPH::Vec3(force_, 0, 0));
    }
  }

  MaterialDef material_;
  JPH::BroadPhaseLayerInterfaceTable layers_{2, 2};
  JPH::ObjectLayerPairFilterTable pair_filter_{2};
  std::optional<JPH::ObjectVsBroadPhaseLayerFilterTable> layer_filter_;
  JPH::TempAllocatorImpl scratch_{std::size_t{16} * 1024 * 1024};
  JPH::JobSystemSingleThreaded jobs_{JPH::cMaxPhysicsJobs};
  JPH::PhysicsSystem system_;
  std::vector<JPH::BodyID> blocks_;
  JPH::BodyID pulled_;
  Pull pull_;
  double pull_start_ = 0;
  float force_ = 0;
  long long steps_ = 0;
};

}  // namespace

std::unique_ptr<Runner> start_jolt(const Work& work) {
  static const std::unique_ptr<JPH::Factory> factory = [] {
    JPH::RegisterDefaultAllocator();
    auto made = std::make_unique<JPH::Factory>();
    JPH::Factory::sInstance = made.get();
    JPH::RegisterTypes();
    return made;
  }();
  return std::make_unique<JoltRunner>(work);
}

}  // namespace clatter::bench
