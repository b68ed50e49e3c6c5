#include "record/source/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace longshore::record {
namespace {

std::string WithForwardSlashes(std::string_view path) {
  std::string result(path);
  std::replace(result.begin(), result.end(), '\\', '/');
  return result;
}

// D:\in fits D:\in\a.txt but not D:\inbox\a.txt.
bool HasPathPrefix(std::string_view path, std::string_view prefix) {
  if (prefix.empty() || !SameName(path.substr(0, prefix.size()), prefix)) return false;
  return path.size() == prefix.size() || prefix.back() == '/' || path[prefix.size()] == '/';
}

std::string MissingFileAdvice(const std::string& path) {
  if (path.find('\\') != std::string::npos || (path.size() > 1 && path[1] == ':')) {
    return R"(this is a Windows name; map its folder with LONGSHORE_PATH_MAP, such as 'D:\in=/srv/in')";
  }
  if (path.find('$') != std::string::npos) return "shell variables are not expanded in a script";
  std::array<char, 4096> folder{};
  if (path.starts_with('/') || getcwd(folder.data(), folder.size()) == nullptr) return "check the name";
  return fmt::format("check the name, which is relative to {}", folder.data());
}

uint64_t HashOfSamples(const std::string& name, off_t size, uint64_t hash) {
  constexpr off_t kSamples = 16;
  std::array<char, 4096> sample{};
  const Descriptor file(open(name.c_str(), O_RDONLY | O_CLOEXEC));
  const off_t last = std::max<off_t>(0, size - static_cast<off_t>(sample.size()));
  for (off_t index = 0; index <= (last == 0 ? 0 : kSamples); ++index) {
    const ssize_t got = pread(file.get(), sample.data(), sample.size(), last * index / kSamples);
    if (got > 0) hash = XXH3_64bits_withSeed(sample.data(), static_cast<size_t>(got), hash);
  }
  return hash;
}

}  // namespace

std::string MapPath(std::string_view path, const Settings& settings) {
  const std::string slashed = WithForwardSlashes(path);
  std::string mapped(path);
  size_t longest = 0;
  for (const auto& [prefix, replacement] : settings.path_map) {
    if (prefix.size() <= longest || !HasPathPrefix(slashed, WithForwardSlashes(prefix))) continue;
    longest = prefix.size();
    const std::string rest = slashed.substr(prefix.size());
    const bool joined =
        rest.empty() || rest.starts_with('/') || replacement.empty() || replacement.ends_with('/');
    mapped = fmt::format("{}{}{}", replacement, joined ? "" : "/", rest);
  }
  return mapped;
}

bool IsStandardInput(std::string_view path) { return path == "*" || path == "-"; }

std::vector<std::string> MatchingFiles(const std::string& path) {
  if (IsStandardInput(path) || access(path.c_str(), F_OK) == 0) return {path};
  glob_t found{};
  std::vector<std::string> names;
  if (glob(path.c_str(), GLOB_MARK | GLOB_NOSORT | GLOB_NOESCAPE, nullptr, &found) == 0) {
    names.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  std::erase_if(names, [](const std::string& name) { return name.ends_with('/'); });
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> ListFiles(const std::string& path) {
  std::vector<std::string> names = MatchingFiles(path);
  if (!names.empty()) return names;
  if (access(path.c_str(), F_OK) != 0 && errno == EACCES)
    throw SystemError("cannot open the input file " + path);
  const bool is_glob = path.find_first_of("*?[") != std::string::npos;
  throw SevereError(fmt::format("cannot open the input file {}: {}; {}", path,
                                is_glob ? "no file matches" : "no such file", MissingFileAdvice(path)));
}

Descriptor CopyToNamelessFile(const std::string& name,
                              const std::function<std::optional<size_t>(std::span<char>, Deadline)>& read) {
  const char* folder = std::getenv("TMPDIR");
  std::string path = fmt::format("{}/longshore.XXXXXX", folder == nullptr || *folder == 0 ? "/tmp" : folder);
  const auto failure = [&] {
    return SystemError(fmt::format("cannot copy {} to {} (set by TMPDIR)", name, path));
  };
  Descriptor copy(mkostemp(path.data(), O_CLOEXEC));
  if (copy.get() < 0) throw failure();
  unlink(path.c_str());
  std::string buffer(size_t{1} << 20, '\0');
  while (true) {
    const std::optional<size_t> got =
        read(buffer, std::chrono::steady_clock::now() + std::chrono::minutes(1));
    if (got == 0U) return copy;
    if (!WriteAll(copy.get(), {buffer.data(), got.value_or(0)})) throw failure();
  }
}

std::optional<std::string> Fingerprint(const std::string& path) {
  if (path.empty() || IsStandardInput(path)) return std::nullopt;
  uint64_t hash = 0;
  uint64_t bytes = 0;
  for (const std::string& name : MatchingFiles(path)) {
    struct stat status{};
    if (stat(name.c_str(), &status) != 0) continue;
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    const std::string facts =
        fmt::format("{}:{}:{}.{}", name, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    hash = HashOfSamples(name, status.st_size, XXH3_64bits_withSeed(facts.data(), facts.size(), hash));
    bytes += static_cast<uint64_t>(status.st_size);
  }
  return fmt::format("{}:{:016x}", bytes, hash);
}

}  // namespace longshore::record
