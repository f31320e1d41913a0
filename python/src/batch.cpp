// clatter.Batch
#include "python/src/handles.hpp"

namespace clatter::python {
namespace {

using nb::literals::operator""_a;

/// Negative ones count from the end.
std::size_t place_in(const BatchHandle& self, long long index) {
  const auto size = static_cast<long long>(self.batch->size());
  if (index < -size || index >= size) throw nb::index_error("the batch has no such world");
  return index < 0 ? index + size : index;
}

}  // namespace

void bind_batch(nb::module_& module) {
  nb::class_<BatchHandle> type(module, "Batch", "Many independent worlds that step together.");
  def(
      type, "__init__",
      [](BatchHandle* self, nb::handle given, nb::handle backend, int threads, nb::handle device) {
        const auto scenes = take<std::vector<Scene>>(given, "scenes");
        const std::shared_ptr<Owner> owner = new_owner(backend, threads, device);
        std::construct_at(self, owner, owner->with([&] { return &owner->batch.emplace(scenes, owner->options); }));
      },
      "scenes"_a, nb::kw_only(), "backend"_a = "auto", "threads"_a = 0, "device"_a = nb::none());
  def(type, "__len__", [](const BatchHandle& self) { return self.batch->size(); });
  def(type, "__getitem__", [](const BatchHandle& self, long long index) {
    return WorldHandle{self.owner, &(*self.batch)[place_in(self, index)]};
  });
  def(
      type, "step", [](const BatchHandle& self, long long count) { self.owner->step(*self.batch, count); },
      "count"_a = 1);
  def(
      type, "reset",
      [](const BatchHandle& self, nb::handle index, nb::handle given, nb::handle mask) {
        const auto scene = take<std::optional<Scene>>(given, "scene");
        if (!index.is_none() && !mask.is_none()) throw InputError("mask: give it or an index, and not both");
        if (index.is_none() || nb::len_hint(index) > 0 || nb::isinstance<nb::bool_>(index)) {
          if (scene) throw InputError("scene: a new one is for one world; give that one's index");
          const std::vector<std::uint8_t> flags = mask_in(self, index.is_none() ? mask : index);
          self.owner->with([&] { self.batch->reset(flags); });
          return;
        }
        const std::size_t place = place_in(self, take<long long>(index, "index"));
        self.owner->with([&] { scene ? self.batch->reset(place, *scene) : self.batch->reset(place); });
      },
      "index"_a = nb::none(), "scene"_a = nb::none(), nb::kw_only(), "mask"_a = nb::none());
  bind_batch_arrays(type);
  def(type, "states", [](const BatchHandle& self) {
    std::vector<std::vector<BodyState>> all;
    self.owner->with([&] {
      for (std::size_t k = 0; k < self.batch->size(); ++k) all.push_back((*self.batch)[k].states());
    });
    return states_of(all, true);
  });
  def(type, "device_states", [](const BatchHandle& self) {
    std::vector<World*> worlds(self.batch->size());
    for (std::size_t k = 0; k < worlds.size(); ++k) worlds[k] = &(*self.batch)[k];
    return device_states(self.owner, worlds, true);
  });
}

}  // namespace clatter::python
