#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/settings.h"
#include "input/byte_source.h"
#include "input/chunk.h"
#include "input/descriptor.h"
#include "input/spec.h"

namespace longshore::load {

// One file of a load, which can be read any number of times.
struct DataFile {
  std::string name;  // for messages
  std::string path;
  std::shared_ptr<input::Descriptor> copy;  // keeps a nameless file in TMPDIR alive

  // Decompressed.
  [[nodiscard]] std::unique_ptr<input::ByteSource> Open() const;
  [[nodiscard]] std::string Head(size_t bytes_max) const;
};

// Expands globs. Copies what cannot be read in place: pipes, the members of a zip, compressed Parquet.
std::vector<DataFile> GatherFiles(const std::vector<std::string>& paths);

bool IsParquet(const DataFile& file);

// Its rows as CSV with no header. Only an empty string is written as "".
std::unique_ptr<input::ByteSource> OpenParquetAsCsv(const DataFile& file);

void AppendCsvField(std::string& line, std::string_view text);

// Hands chunks to up to `threads` threads, in order to each, until the input ends or `visit` gives false.
void VisitChunks(const input::InputSpec& input, size_t threads,
                 const std::function<bool(size_t thread, const input::Chunk&)>& visit);

}  // namespace longshore::load
