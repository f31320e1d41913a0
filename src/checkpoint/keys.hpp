// The keys of a checkpoint. Those of the public types are in model/fields.hpp, and those of the kernels' records in
// world/record_keys.hpp. No text in quotes may change. tests/data holds old files.
#pragma once

#include "checkpoint/columns.hpp"
#include "model/fields.hpp"
#include "model/saved.hpp"
#include "world/record_keys.hpp"

namespace clatter::checkpoint {

/// Raise it when a record of SavedSolver changes its meaning. That part of older files is then left unread.
inline constexpr int solver_revision = 1;

}  // namespace clatter::checkpoint

namespace clatter::base {

CLATTER_FIELDS(model::SavedBody, "SavedBody", key("definition", &T::definition), key("generation", &T::generation),
               key("present", &T::present), key("free_from", &T::free_from), later("asleep", &T::asleep, false),
               later("id_tag", &T::id_tag, 0U), later("mass", &T::mass, Blank()));
CLATTER_FIELDS(model::Emitter, "Emitter", key("definition", &T::definition), key("group", &T::group),
               key("count", &T::count), key("mass", &T::mass), key("skipped", &T::skipped));
CLATTER_FIELDS(model::Sink, "Sink", key("definition", &T::definition), key("count", &T::count), key("mass", &T::mass));
CLATTER_FIELDS(model::Joint, "Joint", key("definition", &T::definition), key("seat", &T::seat),
               key("motor_frame", &T::motor_frame), key("leader", &T::leader), key("whole", &T::whole));
CLATTER_FIELDS(model::SavedGrains, "SavedGrains", key("names", &T::names), key("groups", &T::groups),
               key("grains", &T::grains), key("sites", &T::sites), key("clusters", &T::clusters),
               key("least_substeps", &T::least_substeps), key("lag", &T::velocity_time_offset));
CLATTER_FIELDS(model::Clock, "Clock", key("ladder", &T::substep_control), key("tick", &T::collision_step),
               key("rebuild", &T::rebuild), key("removal", &T::removal));
CLATTER_FIELDS(model::SavedSolver, "SavedSolver", key("ladder", &T::substep_control), key("tick", &T::collision_step),
               key("rebuild", &T::rebuild), key("removal", &T::removal), key("stale", &T::stale),
               key("bodies", &T::bodies), key("bounds", &T::bounds), key("pairs", &T::pairs),
               key("patches", &T::patches), key("tracks", &T::tracks), key("waypoints", &T::waypoints),
               key("lists", &T::lists), key("touches", &T::neighbours), key("walls", &T::body_contacts),
               later("particle_lists", &T::particle_lists, Blank()), later("particles", &T::particles, Blank()),
               former("probes"), later("probe_entries", &T::probes, Blank()),
               later("probe_records", &T::probe_records, Blank()), later("has_probes", &T::has_probes, false),
               later("group_of", &T::group_of, Blank()), later("clocks", &T::clocks, Blank()));
CLATTER_FIELDS(model::Saved, "Saved", key("world", &T::world), key("view", &T::view), key("materials", &T::materials),
               key("pairs", &T::pairs), key("pockets", &T::pockets), key("bodies", &T::bodies),
               key("planes", &T::planes), key("free", &T::free), key("actions", &T::actions),
               key("pocketed", &T::pocketed), key("grains", &T::grains), key("frame", &T::frame),
               key("unnamed", &T::unnamed), key("towers", &T::towers), key("last_generation", &T::last_generation),
               key("cell_size", &T::cell_size), key("lowest", &T::lowest), key("solver", &T::solver),
               later("emitters", &T::emitters, Blank()), later("sinks", &T::sinks, Blank()),
               later("cameras", &T::cameras, Blank()), later("lights", &T::lights, Blank()),
               later("commands", &T::commands, Blank()), later("joints", &T::joints, Blank()),
               later("joint_records", &T::joint_records, Blank()));

}  // namespace clatter::base
