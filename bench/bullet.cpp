// The work in Bullet, at the cheapest settings found to pass. None that was found keeps a tower up under a pull.
#include <btBulletDynamicsCommon.h>

#include <numbers>

#include "bench/work.hpp"

namespace clatter::bench {
namespace {

constexpr float scale = 10;  // of lengths and gravity: Bullet is made for bodies of 0.05 m and more

btVector3 vector_of(const glm::vec3& v) { return {v.x, v.y, v.z}; }
btTransform transform_of(const Vec3& position, const glm::quat& q) {
  return btTransform({q.x, q.y, q.z, q.w}, vector_of(position) * scale);
}

class BulletRunner final : public Runner {
 public:
  explicit BulletRunner(const Work& work)
      : material_(work.scene.materials.at(0)), steps_per_frame_(work.kind == Kind::tower ? 6 : 4) {
    btContactSolverInfo& solver = world_.getSolverInfo();
    solver.m_numIterations = std::array{32, 5, 10, 10}.at(static_cast<int>(work.kind));
    if (work.kind == Kind::tower) {
      solver.m_warmstartingFactor = 1;
      solver.m_solverMode |= SOLVER_RANDMIZE_ORDER;  // NOLINT(hicpp-signed-bitwise)
    } else {
      solver.m_erp = solver.m_erp2 = work.kind == Kind::rings ? 0.4F : 0.5F;
    }
    world_.setGravity(vector_of(work.scene.world.gravity) * scale);

    const std::vector<BodyDef> bodies = bodies_for_peer(work);
    if (work.kind == Kind::scans) {
      for (std::size_t i = 0; i < bodies.size(); ++i) add_pieces(bodies[i], work.pieces[i]);
    } else {
      const auto [shape, volume] = shape_for(bodies.at(0).shape);
      for (const BodyDef& body : bodies)
        add(shape, static_cast<float>(volume * material_.density), transform_of(body.position, body.orientation));
    }
    moving_ = bodies.size();
    for (const PlaneDef& plane : work.scene.planes) {  // as thick boxes, which get all their contacts at once
      const Vec3 along = glm::abs(plane.normal);
      add(keep<btBoxShape>(vector_of(along * 0.1 + (1.0 - along) * 5.0) * scale), 0,
          transform_of(plane.point - plane.normal * 0.1, {1, 0, 0, 0}));
    }
  }

  void step() override {
    for (int i = 0; i < steps_per_frame_; ++i)
      world_.stepSimulation(static_cast<float>(step_seconds / steps_per_frame_), 0);
  }

  [[nodiscard]] Poses poses() const override {
    Poses result;
    for (const auto& body : std::span(bodies_).first(moving_)) {
      const btVector3 x = body->getCenterOfMassPosition() / scale;
      const btQuaternion q = body->getOrientation();
      result.emplace_back(Pose{{x.x(), x.y(), x.z()}, {q.w(), q.x(), q.y(), q.z()}});
    }
    return result;
  }

 private:
  template <class Made, class... Arguments>
  Made* keep(const Arguments&... arguments) {
    auto made = std::make_unique<Made>(arguments...);
    Made* shape = made.get();
    shapes_.push_back(std::move(made));
    return shape;
  }

  std::pair<btCollisionShape*, double> shape_for(const Shape& shape) {
    if (const auto* box = std::get_if<Box>(&shape)) {
      return {keep<btBoxShape>(vector_of(box->size / 2.0) * scale), box->size.x * box->size.y * box->size.z};
    }
    const auto& ring = std::get<Torus>(shape);
    auto* compound = keep<btCompoundShape>();
    for (const auto& [from, to] : chords_of(ring)) {
      compound->addChildShape(transform_of((from + to) / 2.0, Quat(Vec3(0, 1, 0), glm::normalize(to - from))),
                              keep<btCapsuleShape>(static_cast<float>(ring.tube_radius) * scale,
                                                   static_cast<float>(glm::distance(from, to)) * scale));
    }
    return {compound, 2 * ring.radius * std::pow(std::numbers::pi * ring.tube_radius, 2)};
  }

  /// About the mesh's centre of mass, which is then the position that `poses` gives.
  void add_pieces(const BodyDef& body, const Pieces& pieces) {
    const Vec3 centre = inspect(body.shape).centroid;
    auto* compound = keep<btCompoundShape>();
    for (const std::vector<Vec3>& piece : pieces) {
      auto* hull = keep<btConvexHullShape>();
      for (const Vec3& corner : piece) hull->addPoint(vector_of(corner - centre) * scale);
      hull->setMargin(0.001F * scale);
      compound->addChildShape(btTransform::getIdentity(), hull);
    }
    add(compound, static_cast<float>(body.mass.value_or(0)),
        transform_of(body.position + body.orientation * centre, body.orientation));
  }

  void add(btCollisionShape* shape, float mass, const btTransform& transform) {
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, shape);
    if (mass > 0) shape->calculateLocalInertia(mass, info.m_localInertia);
    info.m_startWorldTransform = transform;
    info.m_friction = static_cast<float>(std::sqrt(material_.friction));  // a pair uses the product
    btRigidBody& body = *bodies_.emplace_back(std::make_unique<btRigidBody>(info));
    if (mass > 0) body.setActivationState(DISABLE_DEACTIVATION);
    world_.addRigidBody(&body);
  }

  MaterialDef material_;
  int steps_per_frame_;
  std::size_t moving_ = 0;
  std::vector<std::unique_ptr<btCollisionShape>> shapes_;
  std::vector<std::unique_ptr<btRigidBody>> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broad_phase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

}  // namespace

std::unique_ptr<Runner> start_bullet(const Work& work) {
  return work.scene.events.empty() ? std::make_unique<BulletRunner>(work) : nullptr;
}

}  // namespace clatter::bench
