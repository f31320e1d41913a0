// Each reads any bytes as one kind of file, and steps the world if it is a small one. Only a fault gets out of them.
#pragma once

#include <string_view>

namespace clatter::test {

void try_scene(std::string_view bytes);
void try_shot(std::string_view bytes);
/// The bytes are also sealed as a checkpoint's contents, since no change would get past the checksum.
void try_checkpoint(std::string_view bytes);

}  // namespace clatter::test
