// The particle contact model's memory on the device.
#pragma once

#include "backend/buffer.hpp"
#include "shapes/surface_plan.hpp"

namespace clatter::world {

struct LastingLists {
  std::vector<kernels::ParticleList> lists;  // two for each pair; none in a world with no surface particles
  std::vector<kernels::ParticleTile> tiles;
};

class ParticleStorage {
 public:
  ParticleStorage(backend::Device& device, kernels::ParticleState& state, kernels::Control& control)
      : device_(device), state_(state), control_(control) {}

  /// Sends the surfaces that the device does not have yet.
  void write_surfaces(const shapes::SurfacePlan& plan);
  /// For another model's.
  void forget_surfaces();
  void reserve_lists(int capacity);
  void reserve_tiles(int capacity);

  [[nodiscard]] std::vector<kernels::ParticleList> read_lists() const;
  [[nodiscard]] std::vector<kernels::ParticleTile> read_tiles() const;
  [[nodiscard]] LastingLists read() const { return {read_lists(), read_tiles()}; }
  void write(const LastingLists& lasting);

 private:
  template <class T>
  using Buffer = backend::Buffer<T>;

  backend::Device& device_;
  kernels::ParticleState& state_;
  kernels::Control& control_;
  struct Sent {
    int surfaces = 0, particles = 0, clusters = 0, cells = 0;
  } sent_;
  bool has_lists_ = false;

  Buffer<kernels::ParticleSurface> surfaces_{device_};
  Buffer<kernels::SurfaceParticle> particles_{device_};
  Buffer<kernels::SurfaceCluster> clusters_{device_};
  Buffer<int> cells_{device_};
  std::array<Buffer<kernels::ParticleList>, 2> lists_ = backend::two_buffers<kernels::ParticleList>(device_);
  std::array<Buffer<kernels::ParticleTile>, 2> pools_ = backend::two_buffers<kernels::ParticleTile>(device_);
  Buffer<kernels::ListTile> packed_{device_};
};

}  // namespace clatter::world
