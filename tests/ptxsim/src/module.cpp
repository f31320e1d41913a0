#include "module.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <list>

#include "settings.hpp"
#include "tokens.hpp"

namespace ptxsim {
namespace {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
  std::string bytes(fs::file_size(path), 0);
  std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

std::vector<fs::path> kept_files(const char* extension) {
  std::vector<fs::path> paths;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(settings().folder, missing)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

template <class T>
T record_at(const std::string& bytes, std::size_t offset) {
  T record{};
  bytes.copy(reinterpret_cast<char*>(&record), sizeof(T), offset);
  return record;
}

/// A cubin's section .nv.info is a list of attributes, of which one pairs a symbol with its count of registers.
void read_register_counts(const std::string& cubin, std::map<std::string, int>& counts) {
  constexpr std::uint8_t with_payload = 4, register_count = 0x2f;
  struct Attribute {
    std::uint8_t format, kind;
    std::uint16_t size;
  };
  const auto header = record_at<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](int i) { return record_at<Elf64_Shdr>(cubin, header.e_shoff + i * sizeof(Elf64_Shdr)); };
  const auto name = [&](int table, int offset) { return std::string(&cubin.at(section(table).sh_offset + offset)); };
  for (int i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr info = section(i);
    if (name(header.e_shstrndx, info.sh_name) != ".nv.info") continue;
    const Elf64_Shdr symbols = section(info.sh_link);
    for (std::size_t at = info.sh_offset; at < info.sh_offset + info.sh_size;) {
      const auto attribute = record_at<Attribute>(cubin, at);
      at += sizeof(Attribute);
      if (attribute.format != with_payload) continue;
      if (attribute.kind == register_count) {
        const auto [index, count] = record_at<std::array<int, 2>>(cubin, at);
        const auto symbol = record_at<Elf64_Sym>(cubin, symbols.sh_offset + index * sizeof(Elf64_Sym));
        counts[name(symbols.sh_link, symbol.st_name)] = count;
      }
      at += attribute.size;
    }
  }
}

struct Build {
  Build() {
    for (const fs::path& path : kept_files(".ptx")) modules.emplace_back(path);
    if (modules.empty()) give_up("there is no PTX in ", settings().folder);
    modules.sort([](const Module& a, const Module& b) { return a.target > b.target; });
    for (const fs::path& path : kept_files(".cubin")) read_register_counts(read_file(path), register_counts);
  }
  std::list<Module> modules;
  std::map<std::string, int> register_counts;
};

std::string_view declared_name(Tokens& tokens) {
  if (tokens.accept("(")) tokens.skip_past(")");  // a function's results
  while (tokens.peek().starts_with('.') || tokens.at_number()) tokens.take();
  return tokens.take();
}

}  // namespace

Module::Module(const fs::path& file) : path(file), source(read_file(file)) {
  for (Tokens tokens(source); !tokens.peek().empty();) {
    const std::string_view from = std::string_view(source).substr(tokens.peek().data() - source.data());
    if (tokens.peek() == "{") {
      tokens.skip_braces();
    } else if (const std::string_view word = tokens.take(); word == ".target") {
      target = std::stoi(std::string(tokens.take().substr(std::strlen("sm_"))));
    } else if (word == ".file") {
      const auto number = static_cast<int>(tokens.number());
      const std::string_view quoted = tokens.take();
      files[number] = quoted.substr(1, quoted.size() - 2);
    } else if (word == ".global" || word == ".const" || word == ".shared") {
      variables[declared_name(tokens)] = from;
    } else if (word == ".entry" || word == ".func") {
      const std::string_view name = declared_name(tokens);
      while (tokens.peek() != "{" && tokens.peek() != ";") tokens.take();
      if (tokens.peek() == "{") functions[name] = from;
    }
  }
}

std::unique_ptr<Kernel> load_kernel(const std::string& name) {
  static auto& build = *new Build;
  bool too_new = false;
  for (Module& module : build.modules) {
    if (!module.functions.contains(name)) continue;
    too_new = module.target > current_profile().capability;
    if (too_new) continue;
    std::unique_ptr<Kernel> kernel = parse_kernel(module, name);
    const auto count = build.register_counts.find(name);
    kernel->registers = count != build.register_counts.end()
                            ? count->second
                            : std::min(255, registers_per_processor / kernel->most_threads / 8 * 8);
    return kernel;
  }
  if (!too_new) give_up("the PTX in ", settings().folder, " lacks the kernel ", name, "; is it from another build?");
  return nullptr;
}

std::string describe(const Place* place) {
  std::string chain;
  for (; place != nullptr; place = place->caller)
    chain += text(chain.empty() ? "" : " < ", fs::path(*place->file).filename().string(), ':', place->line);
  return chain.empty() ? "an unknown line" : chain;
}

}  // namespace ptxsim
