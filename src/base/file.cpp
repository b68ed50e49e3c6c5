#include "base/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "base/error.h"

namespace longshore {
namespace {

struct OpenedFile {
  explicit OpenedFile(int opened) : descriptor(opened) {}
  OpenedFile(const OpenedFile&) = delete;
  OpenedFile& operator=(const OpenedFile&) = delete;
  ~OpenedFile() {
    if (descriptor >= 0) close(descriptor);
  }

  int descriptor;
};

}  // namespace

std::string ReadFile(const std::string& path, size_t bytes_max) {
  const std::string name = path == "*" ? "standard input" : path;
  const OpenedFile file(path == "*" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.descriptor < 0) throw SystemError("cannot read " + name);
  std::string bytes;
  std::array<char, 65536> block;
  while (true) {
    const ssize_t size = read(file.descriptor, block.data(), block.size());
    if (size == 0) return bytes;
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) throw SystemError("cannot read " + name);
    bytes.append(block.data(), static_cast<size_t>(size));
    if (bytes.size() > bytes_max) {
      throw UserError(
          fmt::format("{} is over the limit of {} MiB; is it a data file?", name, bytes_max >> 20));
    }
  }
}

void WriteFile(const std::string& path, std::string_view bytes, uint64_t offset) {
  const bool cut = RegularFileSize(path).value_or(0) > offset;
  const OpenedFile file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (file.descriptor < 0 || (cut && ftruncate(file.descriptor, static_cast<off_t>(offset)) != 0) ||
      !WriteAll(file.descriptor, bytes)) {
    throw SystemError("cannot write " + path);
  }
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

std::optional<uint64_t> RegularFileSize(const std::string& path) {
  struct stat file{};
  // These name a descriptor, whose position other readers and writers share.
  if (path.starts_with("/dev/std") || path.starts_with("/dev/fd/")) return std::nullopt;
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  return static_cast<uint64_t>(file.st_size);
}

std::string BaseName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string RealPath(const std::string& path) {
  std::error_code failure;
  const std::string real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
  return failure ? path : real;
}

bool IsPipeOrDevice(const std::string& path) {
  return path == "-" || (access(path.c_str(), F_OK) == 0 && !RegularFileSize(path));
}

}  // namespace longshore
