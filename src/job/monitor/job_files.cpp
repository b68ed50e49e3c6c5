#include "job/monitor/job_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <optional>

#include "base/clock.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "engine/failure.h"

namespace longshore::job {
namespace {

namespace fs = std::filesystem;

std::string JobsFolder(const std::string& database_file) { return RealPath(database_file) + ".jobs"; }

std::string JobFileName(const TableName& job) { return Digest(ToLower(job.ToString())); }

std::string JobStem(const std::string& database_file, const TableName& job) {
  return JobsFolder(database_file) + '/' + JobFileName(job);
}

// In name order.
std::vector<std::string> JobFilesEndingIn(const std::string& folder, const char* extension) {
  std::vector<std::string> paths;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path().string());
  }
  std::ranges::sort(paths);
  return paths;
}

// Readers see the old content or the new.
void ReplaceJobFile(const std::string& path, const std::string& json) {
  const std::string draft = path + ".new";
  WriteFile(draft, json);
  if (rename(draft.c_str(), path.c_str()) != 0) throw SystemError("cannot write " + path);
}

// Empty if it has just been deleted, or a crash of the machine left it empty.
template <Storable Struct>
std::optional<Struct> ReadJobFile(const std::string& path) {
  try {
    return FromJson<Struct>(ReadFile(path));
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool JobLockIsHeld(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  struct flock probe{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  const bool held = fcntl(descriptor, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
  close(descriptor);
  return held;
}

}  // namespace

std::unique_ptr<JobFiles> JobFiles::Lock(const std::string& database_file, const TableName& job) {
  const std::string folder = JobsFolder(database_file);
  const std::string stem = JobStem(database_file, job);
  const std::string path = stem + ".lock";
  // A job that ends removes its lock and the empty folder, perhaps between any two of these calls.
  while (true) {
    if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
      throw SystemError("cannot write in the folder of the target " + database_file);
    }
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0 && errno == ENOENT) continue;
    if (descriptor < 0) throw SystemError("cannot create " + path);
    struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    const bool locked = fcntl(descriptor, F_OFD_SETLK, &whole) == 0;
    struct stat file{};
    if (locked && fstat(descriptor, &file) == 0 && file.st_nlink > 0) {
      for (const std::string& stale : JobFilesEndingIn(folder, ".request")) {
        if (stale.starts_with(stem)) unlink(stale.c_str());
      }
      return std::make_unique<JobFiles>(stem, descriptor);
    }
    close(descriptor);
    if (!locked) return nullptr;
  }
}

JobFiles::~JobFiles() {
  unlink((stem_ + ".lock").c_str());
  close(descriptor_);
  rmdir(stem_.substr(0, stem_.rfind('/')).c_str());
}

bool JobFiles::IsFor(const TableName& job) const { return stem_.ends_with(JobFileName(job)); }

std::vector<JobRequest> JobFiles::Exchange(const JobStatus& status) {
  ReplaceJobFile(stem_ + ".status", ToJson(status));
  std::vector<JobRequest> requests;
  for (const std::string& path : JobFilesEndingIn(stem_.substr(0, stem_.rfind('/')), ".request")) {
    struct stat file{};
    if (!path.starts_with(stem_) || lstat(path.c_str(), &file) != 0) continue;
    if (!S_ISREG(file.st_mode) || (file.st_uid != geteuid() && file.st_uid != 0)) continue;
    const auto request = ReadJobFile<JobRequest>(path);
    if (unlink(path.c_str()) == 0 && request) requests.push_back(*request);
  }
  return requests;
}

std::optional<JobStatus> JobFiles::LastStatus() const { return ReadJobFile<JobStatus>(stem_ + ".status"); }

void JobFiles::Forget() const {
  unlink((stem_ + ".status").c_str());
  unlink((stem_ + ".status.new").c_str());
}

std::vector<FiledJob> ListFiledJobs(const std::string& database_file) {
  std::vector<FiledJob> jobs;
  for (const std::string& path : JobFilesEndingIn(JobsFolder(database_file), ".status")) {
    const auto status = ReadJobFile<JobStatus>(path);
    if (!status) continue;
    jobs.push_back({*status, JobLockIsHeld(path.substr(0, path.rfind('.')) + ".lock")});
  }
  return jobs;
}

std::string FileRequest(const std::string& database_file, const TableName& job, const JobRequest& request) {
  const std::string stem = JobStem(database_file, job);
  struct stat status{};
  if (stat((stem + ".status").c_str(), &status) != 0) throw SevereError("the job has just ended");
  if (geteuid() != 0 && geteuid() != status.st_uid) {
    throw SevereError("only the user who started this job, or root, can control it",
                      engine::failure::kNoPrivilege);
  }
  std::string path = fmt::format("{}.{}.{}.request", stem, NowMicros(), getpid());
  ReplaceJobFile(path, ToJson(request));
  return path;
}

}  // namespace longshore::job
