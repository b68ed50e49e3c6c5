#pragma once

#include <memory>

#include "input/byte_source.h"

namespace longshore::input {

struct InputSpec;

// The source that the spec names. The spec must outlive it, as it must the others here.
std::unique_ptr<ByteSource> OpenSource(const InputSpec& spec);

// A file, a glob, a pipe or stdin.
std::unique_ptr<ByteSource> OpenFiles(const InputSpec& spec);

// Decompresses the files that start as gzip, zstd, bzip2, xz or zip do. Each member of a zip is a file.
std::unique_ptr<ByteSource> Unpacked(std::unique_ptr<ByteSource> packed);

int MillisecondsUntil(Deadline deadline);

// False if nothing can be read from the descriptor by `deadline`.
bool AwaitBytes(int descriptor, Deadline deadline);

}  // namespace longshore::input
