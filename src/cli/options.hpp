// Options that several commands take.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "base/text.hpp"
#include "cli/commands.hpp"

namespace clatter::cli {

/// Stricter than CLI11's own range, which lets "nan" through.
template <class Number>
CLI::Validator within(Number low, Number high) {
  const auto check = [=](const std::string& text) {
    Number value{};
    const char* const end = std::to_address(text.end());
    const auto read = std::from_chars(text.data(), end, value);
    if (read.ec == std::errc() && read.ptr == end && value >= low && value <= high) return std::string();
    return fmt::format("{} will not do; give a {} from {} to {}", base::quoted(text),
                       std::is_integral_v<Number> ? "whole number" : "number", low, high);
  };
  return {check, ""};
}

/// An option that takes one of `names`, which are in the order of the enumeration.
template <class Choice>
void add_choice(CLI::App& command, const std::string& option, Choice& choice, std::span<const char* const> names) {
  const std::vector<std::string> known(names.begin(), names.end());
  const auto choose = [=, &choice](const std::string& name) {
    const auto found = std::ranges::find(known, base::lower_case(name));
    if (found == known.end())
      throw InputError(option + ": " + base::quoted(name) + " is not known; " + base::suggestion(name, known));
    choice = static_cast<Choice>(found - known.begin());
  };
  command
      .add_option_function<std::string>(
          option, choose, fmt::format("{} (default: {})", fmt::join(known, ", "), known.at(static_cast<int>(choice))))
      ->type_name("NAME");
}

Backend backend_named(const std::string& option, const std::string& name);

void add_number(CLI::App& command, const char* name, std::optional<double>& value, const char* help, double low,
                double high, const char* unit);
void add_path(CLI::App& command, const char* name, std::optional<std::string>& path, const char* help,
              const char* example);
void add_scene_options(CLI::App& command, SceneArguments& arguments);
void add_seconds(CLI::App& command, SceneArguments& arguments);
void add_json(CLI::App& command, bool& json);
void add_backend(CLI::App& command, Backend& backend);
void add_device(CLI::App& command, int& device);
void add_look(CLI::App& command, render::Look& look);

}  // namespace clatter::cli
