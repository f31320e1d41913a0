// Starts the program, and others, as a user would.
#pragma once

#include <sys/types.h>

#include "tests/support.hpp"

namespace clatter::test {

struct Outcome {
  int status;  // or minus the signal that ended it
  std::string out, err;
};

class Program : public testing::Test {
 protected:
  /// stderr goes to `terminal` if one is named.
  pid_t start(std::vector<std::string> words, const std::string& terminal = "");
  Outcome finish(pid_t child);
  Outcome call(const std::vector<std::string>& words) { return finish(start(words)); }

  /// Another program, found on the path. Its stdout goes to `name` in the folder.
  pid_t start_tool(std::vector<std::string> words, const std::string& name);
  /// Its stdout.
  std::string call_tool(const std::vector<std::string>& words);

  Folder folder;
  std::map<std::string, std::string> environment;  // on top of the test's own

 private:
  pid_t spawn(std::vector<std::string> words, const std::string& out, const std::string& err);

  Folder logs_;
};

}  // namespace clatter::test
