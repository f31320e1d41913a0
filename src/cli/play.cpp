// clatter play
#include <fmt/format.h>

#include <iostream>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "game/game.hpp"

namespace clatter::cli {

Status play(const PlayArguments& arguments) {
  check_extension("--out", arguments.out, ".replay");
  const base::OutputFile trial(arguments.out);
  const Scene scene = arguments.load_seeded();
  game::Game game(arguments.scene, scene, arguments.options(arguments.backend));
  game.new_game(scene.world.seed, game::Players::demo);
  announce_backend(arguments.backend, game.session().world());
  print_row("seed", std::to_string(scene.world.seed));

  const auto tally = [&] { return game.rules() ? game.rules()->tally() : game::Tally{}; };
  Progress progress(0);  // for Ctrl-C alone, since nobody knows how long a game is
  while (!tally().over() && tally().moves < arguments.moves) {
    const game::Tally before = tally();
    game.think(true);
    if (!game.at_rest() || tally().over()) game.step();
    progress.show(0);
    if (tally().moves == before.moves) continue;
    print_row(fmt::format("move {}", tally().moves),
              fmt::format("{}, at {:.2f} s", base::printable(before.drawn), game.recorded_steps() * step_seconds));
    std::cout.flush();
  }
  if (tally().over())
    print_row(words_for(tally().ending).at(static_cast<std::size_t>(tally().ending)),
              fmt::format("at {:.2f} s; computer {} wins", game.recorded_steps() * step_seconds,
                          tally().winner().value_or(0) + 1));
  constexpr int aftermath = 240;  // steps
  for (int step = 0; step < aftermath && !game.at_rest(); ++step) game.step();
  game.save_recording(arguments.out);
  return done;
}

}  // namespace clatter::cli
