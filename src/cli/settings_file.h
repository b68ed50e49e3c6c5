#pragma once

#include <map>
#include <optional>
#include <string>

namespace longshore::cli {

// One longshore.toml, with every value as the text that a flag would give.
struct SettingsFile {
  std::string path;
  std::map<std::string, std::string> values;
  std::map<std::string, std::string> hosts;  // in lower case
};

// Empty if there is no such file. It decides where data and passwords go, so one that another user could have
// written is refused.
std::optional<SettingsFile> ReadSettingsFile(const std::string& path);

}  // namespace longshore::cli
