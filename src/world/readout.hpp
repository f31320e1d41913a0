// Turns the device's records into what the public API returns.
#pragma once

#include "base/digest.hpp"
#include "world/record_keys.hpp"
#include "world/storage.hpp"

namespace clatter::world {

/// `share` is how much of the frame the sample's impulse covers.
BodyState state_of(const model::Model& model, int index, const kernels::Sample& sample, double share);
BodyState state_of(const model::Model& model, int index, const kernels::Body& body);

std::vector<Contact> read_contacts(const model::Model& model, const Storage& storage);
/// With no ids.
std::vector<Contact> contacts_of(const kernels::Patch& patch, const kernels::Body& owner, const kernels::Body& field);
struct LooseGrains {
  GrainsDef group;
  std::vector<int> numbers;  // each grain keeps its own while others come and go
};
std::vector<LooseGrains> read_grains(const model::Model& model, const Storage& storage);
std::vector<Impact> impacts_of(const model::Model& model, std::span<const kernels::LoggedImpact> log);
Totals read_totals(const model::Model& model, const Storage& storage, std::span<const BodyState> states);
glm::dmat3 inertia_tensor(const model::Model& model, int index, const Quat& orientation);
Statistics read_statistics(const model::Model& model, const Storage& storage);

/// One digest for each body: of its own record, and of the pairs in which it comes first.
/// Then one for each group of grains.
std::vector<base::Digest> digest_bodies(const model::Model& model, const Storage& storage);

}  // namespace clatter::world
