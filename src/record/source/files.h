#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "record/source/byte_source.h"
#include "record/source/descriptor.h"

namespace longshore::record {

// Replaces the longest prefix of `path_map` that fits, whatever its case, and then turns \ into /.
std::string MapPath(std::string_view path, const Settings& settings);

// "*" and "-" stand for it.
bool IsStandardInput(std::string_view path);

// The file of that name, else the matches of a glob in name order. Throws a SevereError if there are none.
std::vector<std::string> ListFiles(const std::string& path);

// The same, but it may give none.
std::vector<std::string> MatchingFiles(const std::string& path);

// Copies all that `read` gives, which works as ByteSource::Read does, to TMPDIR. `name` is for messages.
Descriptor CopyToNamelessFile(const std::string& name,
                              const std::function<std::optional<size_t>(std::span<char>, Deadline)>& read);

// Tells cheaply whether the files of a mapped path have changed, by their names, sizes, times and some of
// their content. A missing file has a fingerprint too; a pipe, a device or stdin has none.
std::optional<std::string> Fingerprint(const std::string& path);

}  // namespace longshore::record
