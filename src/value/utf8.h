#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "value/arena.h"

// Helpers for data, which is valid UTF-8. A character is a code point.
namespace longshore {

constexpr bool StartsCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

size_t CountCharacters(std::string_view text);

// All of `text` if it has no more than `count`.
std::string_view FirstCharacters(std::string_view text, size_t count);

// With blanks added, if it has fewer than `count` characters.
std::string_view PaddedTo(std::string_view text, size_t count, Arena& arena);

constexpr std::string_view WithoutTrailingBlanks(std::string_view text) {
  size_t size = text.size();
  while (size > 0 && text[size - 1] == ' ') --size;
  return {text.data(), size};
}

constexpr std::string_view WithoutLeadingBlanks(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  return text;
}

constexpr std::string_view WithoutOuterBlanks(std::string_view text) {
  return WithoutLeadingBlanks(WithoutTrailingBlanks(text));
}

// Unicode's simple mappings: one character for one, in any locale. They replace the contents of `out`.
void UpperCaseText(std::string_view text, std::string& out);
void LowerCaseText(std::string_view text, std::string& out);

}  // namespace longshore
