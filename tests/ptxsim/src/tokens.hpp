// Splits PTX text into words and marks.
#pragma once

#include <cctype>
#include <cstdint>
#include <string_view>

#include "fault.hpp"

namespace ptxsim {

class Tokens {
 public:
  explicit Tokens(std::string_view source) : rest_(source) { take(); }

  /// Empty at the end.
  [[nodiscard]] std::string_view peek() const { return next_; }
  std::string_view take() {
    const std::string_view taken = next_;
    skip_blanks();
    next_ = rest_.substr(0, token_length());
    rest_.remove_prefix(next_.size());
    return taken;
  }
  bool accept(std::string_view token) { return next_ == token && !take().empty(); }
  void expect(std::string_view token) {
    if (!accept(token)) give_up("expected '", token, "' at: ", next_, rest_.substr(0, 80));
  }
  void skip_past(std::string_view token) {
    while (!next_.empty() && take() != token) continue;
  }

  [[nodiscard]] bool at_number() const { return next_ == "-" || (!next_.empty() && std::isdigit(next_[0]) != 0); }
  /// An integer, or the bits of a floating-point literal.
  std::int64_t number() {
    if (accept("-")) return static_cast<std::int64_t>(-static_cast<std::uint64_t>(number()));
    const std::string word(take());
    const bool bits =
        word.size() > 2 && word[0] == '0' && std::string_view("fFdD").find(word[1]) != std::string_view::npos;
    char* end = nullptr;
    const auto value = bits ? std::strtoull(word.c_str() + 2, &end, 16) : std::strtoull(word.c_str(), &end, 0);
    if (word.empty() || (*end != 0 && *end != 'U')) give_up("'", word, "' is not a number");
    return static_cast<std::int64_t>(value);
  }

  /// Moves past the braces that open here, far faster than by tokens.
  void skip_braces() {
    std::size_t length = 0;
    for (int depth = 1; depth > 0 && length < rest_.size(); ++length)
      depth += static_cast<int>(rest_[length] == '{') - static_cast<int>(rest_[length] == '}');
    rest_.remove_prefix(length);
    take();
  }

 private:
  void skip_blanks() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (rest_[0] <= ' ') {
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }
  [[nodiscard]] std::size_t token_length() const {
    if (rest_.starts_with('"')) return rest_.find('"', 1) + 1;
    const auto in_word = [](char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%' || c == '.'; };
    std::size_t length = 0;
    while (length < rest_.size() && in_word(rest_[length])) ++length;
    return std::max<std::size_t>(length, 1);
  }

  std::string_view rest_, next_;
};

}  // namespace ptxsim
