#include "world/particle_storage.hpp"

namespace clatter::world {

void ParticleStorage::write_surfaces(const shapes::SurfacePlan& plan) {
  const auto send = [](auto& buffer, const auto& values, int& sent) {
    return buffer.append(values, std::exchange(sent, sent + static_cast<int>(values.size())));
  };
  for (const auto& surface : std::span(plan.surfaces()).subspan(sent_.surfaces)) {
    kernels::ParticleSurface record = surface->record;
    record.first_particle = sent_.particles;
    record.first_cluster = sent_.clusters;
    record.first_cell = sent_.cells;
    state_.surfaces = send(surfaces_, std::array{record}, sent_.surfaces);
    state_.particles = send(particles_, surface->particles, sent_.particles);
    state_.clusters = send(clusters_, surface->clusters, sent_.clusters);
    state_.cells = send(cells_, surface->cells, sent_.cells);
  }
  state_.enabled = static_cast<int>(sent_.surfaces > 0);
  state_.meshes = static_cast<int>(plan.has_meshes());
}

void ParticleStorage::forget_surfaces() { sent_ = {}; }

void ParticleStorage::reserve_lists(int capacity) {
  const bool had_lists = std::exchange(has_lists_, capacity > 0);
  if (!has_lists_) return;
  const std::size_t kept = std::size_t{2} * control_.pair_count;
  for (int side = 0; side < 2; ++side)
    state_.list_buffers[side] = lists_.at(side).reserve(capacity, had_lists && side == control_.pair_side ? kept : 0);
  // The first box may come into a world that already has pairs.
  if (!had_lists) lists_.at(control_.pair_side).write(std::vector<kernels::ParticleList>(kept));
  state_.packed = packed_.reserve(kernels::tiles_for(capacity));
}

void ParticleStorage::reserve_tiles(int capacity) {
  kernels::ParticleControl& control = control_.particles;
  control.used = std::min(control.used, std::exchange(control.refused, kernels::nobody));
  for (int side = 0; side < 2; ++side)
    state_.pools[side] = pools_.at(side).reserve_exactly(capacity, side == control.side ? control.used : 0);
  state_.tile_capacity = capacity;
}

std::vector<kernels::ParticleList> ParticleStorage::read_lists() const {
  return lists_.at(control_.pair_side).read(has_lists_ ? 2 * control_.pair_count : 0);
}

std::vector<kernels::ParticleTile> ParticleStorage::read_tiles() const {
  const kernels::ParticleControl& control = control_.particles;
  return pools_.at(control.side).read(std::min(control.used, control.refused));
}

void ParticleStorage::write(const LastingLists& lasting) {
  // A model can have a surface that its device never needed.
  const std::vector<kernels::ParticleList> none(has_lists_ && lasting.lists.empty() ? 2 * control_.pair_count : 0);
  lists_.at(control_.pair_side).write(none.empty() ? lasting.lists : none);
  pools_.at(control_.particles.side).write(lasting.tiles);
}

}  // namespace clatter::world
