# Writes a source file whose function `name` returns the given text files, each under its name without the extension.
function(clatter_embed output name)
  set(entries "")
  foreach(path IN LISTS ARGN)
    get_filename_component(stem ${path} NAME_WLE)
    file(READ ${path} text)
    string(APPEND entries "      {\"${stem}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "scene/source.hpp"

std::span<const clatter::scene::EmbeddedFile> clatter::scene::@name@() {
  static constexpr EmbeddedFile files[] = {
@entries@  };
  return files;
}
]])
endfunction()
