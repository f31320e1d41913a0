// The work in Jolt, at the cheapest settings found to pass. At its defaults it does not hold the tower within 0.5 mm.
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
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "bench/work.hpp"

namespace clatter::bench {
namespace {

constexpr float scale = 10;  // of lengths and gravity: Jolt is made for bodies of 0.1 m and more
constexpr float millimetre = scale * 1e-3F;
constexpr JPH::ObjectLayer fixed_layer = 0;
constexpr JPH::ObjectLayer moving_layer = 1;

JPH::Vec3 scaled(const Vec3& v) {
  return JPH::Vec3(static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)) * scale;
}

JPH::Quat rotation_of(const glm::quat& q) { return {q.x, q.y, q.z, q.w}; }

/// Lengths are in real millimetres.
struct Tuning {
  int steps_per_frame, velocity_steps;
  float baumgarte, slop, speculative, manifold, pair_cache, convex_radius;
};
constexpr std::array tunings{Tuning{12, 8, 0.2F, 0.1F, 0.4F, 0.1F, 0.1F, 0},  // by Kind
                             Tuning{4, 4, 0.2F, 0.3F, 1, 0.1F, 0.5F, 0},
                             Tuning{8, 4, 0.4F, 0.1F, 0.5F, 0.5F, 0.3F, 0.5F}};

JPH::PhysicsSettings settings_for(const Tuning& tuning) {
  JPH::PhysicsSettings settings;
  settings.mNumVelocitySteps = tuning.velocity_steps;
  settings.mNumPositionSteps = 1;
  settings.mBaumgarte = tuning.baumgarte;
  settings.mPenetrationSlop = tuning.slop * millimetre;
  settings.mSpeculativeContactDistance = tuning.speculative * millimetre;
  settings.mManifoldTolerance = tuning.manifold * millimetre;
  settings.mBodyPairCacheMaxDeltaPositionSq = JPH::Square(tuning.pair_cache * millimetre);
  settings.mAllowSleeping = false;
  return settings;
}

class JoltRunner final : public Runner {
 public:
  explicit JoltRunner(const Work& work)
      : material_(work.scene.materials.at(0)), tuning_(tunings.at(static_cast<int>(work.kind))) {
    layers_.MapObjectToBroadPhaseLayer(fixed_layer, JPH::BroadPhaseLayer(0));
    layers_.MapObjectToBroadPhaseLayer(moving_layer, JPH::BroadPhaseLayer(1));
    pair_filter_.EnableCollision(moving_layer, fixed_layer);
    pair_filter_.EnableCollision(moving_layer, moving_layer);
    const auto room = static_cast<unsigned>(16 * work.scene.bodies.size() + 160);
    system_.Init(room, 0, room, room, layers_, layer_filter_.emplace(layers_, 2, pair_filter_, 2), pair_filter_);
    system_.SetPhysicsSettings(settings_for(tuning_));
    system_.SetGravity(scaled(work.scene.world.gravity));

    for (const PlaneDef& plane : work.scene.planes) {
      const Vec3 along = glm::abs(plane.normal);
      add({.position = plane.point - plane.normal * 0.05, .is_static = true},
          shape_for(Box{along * 0.1 + (1.0 - along) * (work.kind == Kind::tower ? 1.0 : 8.0)}));
    }
    const JPH::Ref<JPH::Shape> shape = shape_for(work.scene.bodies.at(0).shape);
    for (const BodyDef& block : bodies_for_peer(work)) {
      blocks_.push_back(add(block, shape));
      if (!work.scene.events.empty() && work.scene.events[0].body == block.name) {
        pulled_ = blocks_.back();
        pull_ = std::get<Pull>(work.scene.events[0].action);
        pull_start_ = work.scene.events[0].time;
      }
    }
    system_.OptimizeBroadPhase();
  }

  void step() override {
    for (int i = 0; i < tuning_.steps_per_frame; ++i) {
      if (!pulled_.IsInvalid()) pull(static_cast<double>(steps_) * step_seconds / tuning_.steps_per_frame);
      if (system_.Update(step_time(), 1, &scratch_, &jobs_) != JPH::EPhysicsUpdateError::None)
        throw Error("Jolt ran out of room");
      ++steps_;
    }
  }

  [[nodiscard]] Poses poses() const override {
    Poses result;
    const JPH::BodyInterface& bodies = system_.GetBodyInterfaceNoLock();
    for (const JPH::BodyID block : blocks_) {
      const JPH::RVec3 x = bodies.GetPosition(block) / scale;
      const JPH::Quat q = bodies.GetRotation(block);
      result.emplace_back();
      if (bodies.IsAdded(block))
        result.back() = {{x.GetX(), x.GetY(), x.GetZ()}, {q.GetW(), q.GetX(), q.GetY(), q.GetZ()}};
    }
    return result;
  }

 private:
  [[nodiscard]] float step_time() const { return static_cast<float>(step_seconds / tuning_.steps_per_frame); }

  [[nodiscard]] JPH::Ref<JPH::Shape> shape_for(const Shape& shape) const {
    if (const auto* box = std::get_if<Box>(&shape))
      return JPH::BoxShapeSettings(scaled(box->size / 2.0), tuning_.convex_radius * millimetre).Create().Get();
    const auto& ring = std::get<Torus>(shape);
    JPH::StaticCompoundShapeSettings compound;
    for (const auto& [from, to] : chords_of(ring)) {
      const JPH::CapsuleShapeSettings capsule(scaled(to - from).Length() / 2,
                                              static_cast<float>(ring.tube_radius) * scale);
      compound.AddShape(scaled((from + to) / 2.0), rotation_of(Quat(Vec3(0, 1, 0), glm::normalize(to - from))),
                        capsule.Create().Get());
    }
    return compound.Create().Get();
  }

  JPH::BodyID add(const BodyDef& body, const JPH::Shape* shape) {
    JPH::BodyCreationSettings settings(shape, scaled(body.position), rotation_of(body.orientation),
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
      force_ += gain * mass * (speed - velocity.GetX()) / step_time();
      velocity.SetX(speed);
      bodies.SetLinearVelocity(pulled_, velocity);
      bodies.AddForce(pulled_, JPH::Vec3(force_, 0, 0));
    }
  }

  MaterialDef material_;
  Tuning tuning_;
  JPH::BroadPhaseLayerInterfaceTable layers_{2, 2};
  JPH::ObjectLayerPairFilterTable pair_filter_{2};
  std::optional<JPH::ObjectVsBroadPhaseLayerFilterTable> layer_filter_;
  JPH::TempAllocatorImpl scratch_{std::size_t{256} * 1024 * 1024};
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
