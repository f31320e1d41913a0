#include "shapes/mtl_file.hpp"

#include "base/text.hpp"
#include "shapes/mesh_formats.hpp"

namespace clatter::shapes {
namespace {

/// Takes up to `most` numbers off the front. The last word is left, since it may be the name of a file.
std::vector<double> take_numbers(std::string_view& line, std::size_t most, bool leaves_one) {
  std::vector<double> numbers;
  for (std::string_view rest = line; numbers.size() < most; line = rest) {
    const std::optional<double> number = number_in(next_word(rest));
    if (!number || (leaves_one && trimmed(rest).empty())) break;
    numbers.push_back(*number);
  }
  return numbers;
}

void read_map(std::string_view line, ObjMaterial& material) {
  while (trimmed(line).starts_with('-')) {
    const std::string_view option = next_word(line);
    const std::vector<double> numbers = take_numbers(line, 3, true);
    if (numbers.empty()) next_word(line);  // such as "on"
    for (int k = 0; k < 2 && std::cmp_less(k, numbers.size()); ++k) {
      if (option == "-s") material.scale[k] = numbers[k];
      if (option == "-o") material.offset[k] = numbers[k];
    }
  }
  std::string_view name = trimmed(line);
  if (name.size() > 1 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  material.texture = name;
}

void read_materials(std::string_view text, std::map<std::string, ObjMaterial>& materials) {
  ObjMaterial nameless;
  for (ObjMaterial* material = &nameless; !text.empty();) {
    std::string_view line = next_line(text);
    const std::string kind = base::lower_case(next_word(line));
    if (kind == "newmtl") material = &materials[std::string(trimmed(line.substr(0, line.find('#'))))];
    if (kind == "map_kd") read_map(line.substr(0, line.find(" #")), *material);
    if (kind != "kd") continue;
    if (const std::vector<double> rgb = take_numbers(line, 3, false); !rgb.empty())
      material->colour = packed_colour(rgb.size() == 3 ? Vec3(rgb[0], rgb[1], rgb[2]) : Vec3(rgb[0]));
  }
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

bool read_mtl(std::string_view names, Palette& palette, std::map<std::string, ObjMaterial>& materials) {
  bool whole = true;
  // A name may have spaces in it, so each runs to its extension.
  while (!(names = trimmed(names)).empty()) {
    const std::size_t end = base::lower_case(names).find(".mtl ");
    const std::string name(names.substr(0, end == std::string::npos ? end : end + 4));
    names.remove_prefix(name.size());
    std::optional<std::string> text = palette.read(name, "material file");
    whole = whole && text.has_value();
    try {
      if (text) tidy_text(*text);
      read_materials(text.value_or(""), materials);
      if (text && materials.empty()) throw InputError("it has no material in it; export both again");
    } catch (const InputError& error) {
      palette.warn("its material file " + base::quoted(name) + ": " + error.what());
      whole = false;
    }
  }
  return whole;
}

}  // namespace clatter::shapes
