#include "cli/settings_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <toml++/toml.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace longshore::cli {
namespace {

std::string TextOfTomlValue(const toml::node& node, std::string_view key, const std::string& path) {
  if (node.is_string()) return node.value_or(std::string());
  if (node.is_integer()) return std::to_string(node.value_or(int64_t{0}));
  throw UserError(fmt::format("{}:{}: {} must be a text in quotes{}", path, node.source().begin.line, key,
                              node.is_table() ? "; a name with dots needs quotes too" : ""));
}

toml::table ParseToml(const std::string& path) {
  try {
    return toml::parse(ReadFile(path));
  } catch (const toml::parse_error& error) {
    // The parser's own words quote the text, which may hold a password.
    throw UserError(
        fmt::format("{}:{}:{}: this is not valid TOML. Write each setting once, as name = 'value'", path,
                    error.source().begin.line, error.source().begin.column));
  }
}

}  // namespace

std::optional<SettingsFile> ReadSettingsFile(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  if (status.st_uid != geteuid() && status.st_uid != 0) {
    throw UserError(fmt::format("{} is refused, because another user owns it; use a copy of your own", path));
  }
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw UserError(
        fmt::format("{0} is refused, because other users can write it; run: chmod go-w {0}", path));
  }
  SettingsFile file{.path = path};
  for (const auto& [key, node] : ParseToml(path)) {
    const std::string name(key.str());
    const toml::table* table = node.as_table();
    if (table == nullptr || (name != "hosts" && name != "path_map")) {
      file.values[name] = table == nullptr ? TextOfTomlValue(node, name, path) : "";
      continue;
    }
    for (const auto& [inner_key, inner] : *table) {
      const std::string text = TextOfTomlValue(inner, inner_key.str(), path);
      if (name == "hosts") {
        file.hosts[ToLower(inner_key.str())] = text;
      } else {
        file.values[name] += fmt::format("{}={};", inner_key.str(), text);
      }
    }
  }
  return file;
}

}  // namespace longshore::cli
