// The keys under which a game's rules are stored, in recordings and in checkpoints.
#pragma once

#include "game/rules.hpp"
#include "model/fields.hpp"

namespace clatter::base {

CLATTER_FIELDS(game::Tally, "Tally", key("seed", &T::seed), key("players", &T::players), key("moves", &T::moves),
               key("drops", &T::drops), key("toucher", &T::toucher), key("drawn", &T::drawn), key("ending", &T::ending),
               key("enforced", &T::enforced), key("practice", &T::practice));
CLATTER_FIELDS(game::Rules::Home, "Home", key("block", &T::block), key("level", &T::level), key("slot", &T::slot),
               key("position", &T::position));
CLATTER_FIELDS(game::Rules::State, "Rules", key("tower", &T::tower), key("tally", &T::tally), key("levels", &T::levels),
               key("laid_on_top", &T::laid_on_top), key("homes", &T::homes), key("let_go_at", &T::let_go_at));

}  // namespace clatter::base
