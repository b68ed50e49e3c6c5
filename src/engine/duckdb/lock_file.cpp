#include "engine/duckdb/lock_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>

#include "base/error.h"

namespace longshore::engine {
namespace {

struct flock ByteForName(std::string_view name, int16_t type) {
  struct flock range = {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(XXH3_64bits(name.data(), name.size()) >> 2);
  range.l_len = 1;
  return range;
}

}  // namespace

LockFile::~LockFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool LockFile::IsOfDatabase(std::string_view path) {
  if (path.ends_with(kSuffix) || path.ends_with(".wal")) path = path.substr(0, path.rfind('.'));
  return access((std::string(path) + kSuffix).c_str(), F_OK) == 0;
}

bool LockFile::TryLock(std::string_view name, bool shared) {
  if (descriptor_ < 0) descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor_ < 0) throw SystemError("cannot open " + path_);
  struct flock range = ByteForName(name, shared ? F_RDLCK : F_WRLCK);
  if (fcntl(descriptor_, F_OFD_SETLK, &range) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  throw SystemError("cannot lock " + path_);
}

void LockFile::Unlock(std::string_view name) {
  struct flock range = ByteForName(name, F_UNLCK);
  if (descriptor_ >= 0) fcntl(descriptor_, F_OFD_SETLK, &range);
}

bool LockFile::HeldByOthers(std::string_view name) {
  if (descriptor_ < 0) descriptor_ = open(path_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  struct flock range = ByteForName(name, F_WRLCK);
  return descriptor_ >= 0 && fcntl(descriptor_, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

}  // namespace longshore::engine
