// clatter inspect
#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "base/checks.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "kernels/core/math.hpp"
#include "scene/shape_reader.hpp"
#include "shapes/kinds.hpp"

namespace clatter::cli {
namespace {

void print_json(const Inspection& facts, double seconds) {
  const auto list = [](const Vec3& v) { return nlohmann::json::array({v.x, v.y, v.z}); };
  const nlohmann::ordered_json summary{{"triangles", facts.triangles},
                                       {"parts", facts.parts},
                                       {"closed", facts.closed},
                                       {"holes", facts.holes},
                                       {"sheets", facts.sheets},
                                       {"thickness", facts.thickness},
                                       {"min", list(facts.low)},
                                       {"max", list(facts.high)},
                                       {"size", list(facts.high - facts.low)},
                                       {"volume", facts.volume},
                                       {"centroid", list(facts.centroid)},
                                       {"principal_moments", list(facts.principal_moments)},
                                       {"spacing", facts.spacing},
                                       {"particles", facts.particles},
                                       {"largest_gap", facts.largest_gap},
                                       {"seconds", seconds}};
  std::cout << summary.dump() << '\n';
}

void print_table(const Inspection& facts, double seconds) {
  const auto three = [](const Vec3& v) { return fmt::format("{:.6g}  {:.6g}  {:.6g}", v.x, v.y, v.z); };
  print_row("triangles",
            fmt::format("{}, in {} {}", facts.triangles, facts.parts, facts.parts == 1 ? "part" : "parts"));
  print_row("closed", facts.closed ? "yes" : "no");
  if (facts.holes > 0) print_row("holes capped", fmt::format("{}", facts.holes));
  if (facts.sheets > 0)
    print_row("sheets", fmt::format("{}, given a thickness of {:.4g}", facts.sheets, facts.thickness));
  print_row("size", three(facts.high - facts.low));
  print_row("lowest corner", three(facts.low));
  print_row("volume", fmt::format("{:.6g}", facts.volume));
  print_row("centroid", three(facts.centroid));
  print_row("moments", three(facts.principal_moments) + " at unit density");
  print_row("particles", fmt::format("{}, at a spacing of {:.4g}", facts.particles, facts.spacing));
  print_row("largest gap", fmt::format("{:.3g} from the surface to a particle", facts.largest_gap));
  print_row("ready in", fmt::format("{:.0f} ms", seconds * 1e3));
}

/// On a floor, and at the size of a toy whatever its units are.
void save_picture(const InspectArguments& arguments, Mesh mesh, const Inspection& facts) {
  mesh.up = arguments.up;
  const double factor = 0.2 / kernels::largest(facts.high - facts.low);
  const Shape shape = scaled(mesh, factor);
  const auto [low, high] = bounds_of(shape);
  RenderArguments picture;
  picture.backend = Backend::cpu;
  picture.look = arguments.look;
  picture.out = arguments.out.value_or("");
  picture.seconds = 0;
  const Scene scene{.world = {.spacing = facts.spacing * factor},
                    .planes = {PlaneDef{}},
                    .bodies = {{.shape = shape, .position = -Vec3((low.x + high.x) / 2, low.y, (low.z + high.z) / 2)}}};
  render(picture, {scene, picture.options(picture.backend)});
}

}  // namespace

Status inspect(const InspectArguments& arguments) {
  if (arguments.out) check_extension("--out", *arguments.out, ".png");
  const base::Stopwatch watch;
  const Mesh mesh{.data = load_mesh(arguments.file), .thickness = arguments.thickness};
  Inspection facts{};
  try {
    const auto [low, high] = bounds_of(mesh);
    facts =
        clatter::inspect(mesh, arguments.cells ? kernels::largest(high - low) / *arguments.cells : arguments.spacing);
  } catch (const base::KeyError& error) {
    throw InputError(base::printable(arguments.file) + ": " + (error.key() == "thickness" ? "--thickness: " : "") +
                     error.problem());
  }
  const double seconds = watch.seconds();
  for (const std::string& warning : warnings_of(mesh.data)) warn(warning);
  if (arguments.out) save_picture(arguments, mesh, facts);
  (arguments.json ? print_json : print_table)(facts, seconds);
  if (const auto doubt = scene::doubt_about(kernels::largest(facts.high - facts.low), false); doubt && !arguments.json)
    std::cerr << "clatter: note: in a scene, " << *doubt << '\n';
  return done;
}

}  // namespace clatter::cli
