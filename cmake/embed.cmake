# Writes a source file whose function `name` returns the given text files.
function(clatter_embed output name)
  set(entries "")
  foreach(path IN LISTS ARGN)
    get_filename_component(file_name ${path} NAME)
    file(READ ${path} text)
    string(APPEND entries "      {\"${file_name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "base/embedded.hpp"

std::span<const clatter::base::EmbeddedFile> clatter::base::@name@() {
  static constexpr EmbeddedFile files[] = {
@entries@  };
  return files;
}
]])
endfunction()
