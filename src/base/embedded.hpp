// The files of scenes/ and shaders/, from sources that the build writes.
#pragma once

#include <span>
#include <string_view>

namespace clatter::base {

struct EmbeddedFile {
  std::string_view name, text;
};

std::span<const EmbeddedFile> embedded_scenes();
std::span<const EmbeddedFile> embedded_shaders();

}  // namespace clatter::base
