#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Helpers for names and keywords. Only ASCII letters change case; data is compared by value/compare.h.
namespace longshore {

std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);
bool SameName(std::string_view a, std::string_view b);

// Without blanks, tabs and line ends at either end.
std::string_view Trim(std::string_view text);

// "1,234,567", for people; job logs have no separators.
std::string GroupDigits(uint64_t number);

}  // namespace longshore
