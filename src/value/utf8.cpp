#include "value/utf8.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace longshore {
namespace {

void MapEachCharacter(std::string_view text, UChar32 (*map)(UChar32), std::string& out) {
  out.clear();
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto size = static_cast<int32_t>(text.size());
  for (int32_t at = 0; at < size;) {
    UChar32 character = 0;
    U8_NEXT_OR_FFFD(bytes, at, size, character);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
    const UChar32 mapped = map(character);
    std::array<uint8_t, U8_MAX_LENGTH> encoded{};
    size_t length = 0;
    U8_APPEND_UNSAFE(encoded, length, mapped);
    out.append(reinterpret_cast<const char*>(encoded.data()), length);
  }
}

// Flips the case of the 26 letters from `first`. False if the text is not all ASCII.
bool FlipAsciiCase(std::string_view text, char first, std::string& out) {
  out.resize(text.size());
  char* flipped = out.data();
  char seen = 0;
  for (const char byte : text) {
    seen = static_cast<char>(seen | byte);
    *flipped++ = static_cast<unsigned char>(byte - first) < 26 ? static_cast<char>(byte ^ 0x20) : byte;
  }
  return (seen & 0x80) == 0;
}

}  // namespace

size_t CountCharacters(std::string_view text) {
  return static_cast<size_t>(std::count_if(text.begin(), text.end(), StartsCharacter));
}

std::string_view FirstCharacters(std::string_view text, size_t count) {
  if (text.size() <= count) return text;
  for (size_t at = 0; at < text.size(); ++at) {
    if (StartsCharacter(text[at]) && count-- == 0) return text.substr(0, at);
  }
  return text;
}

std::string_view PaddedTo(std::string_view text, size_t count, Arena& arena) {
  const size_t blanks = count - std::min(count, CountCharacters(text));
  if (blanks == 0) return text;
  char* padded = arena.Allocate(text.size() + blanks);
  std::fill_n(std::copy(text.begin(), text.end(), padded), blanks, ' ');
  return {padded, text.size() + blanks};
}

void UpperCaseText(std::string_view text, std::string& out) {
  if (!FlipAsciiCase(text, 'a', out)) MapEachCharacter(text, u_toupper, out);
}

void LowerCaseText(std::string_view text, std::string& out) {
  if (!FlipAsciiCase(text, 'A', out)) MapEachCharacter(text, u_tolower, out);
}

}  // namespace longshore
