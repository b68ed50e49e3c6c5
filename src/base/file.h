#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Small whole files. Failures are SevereErrors that name the file and the cause.
namespace longshore {

// "*" is stdin. More than `bytes_max` is a UserError.
std::string ReadFile(const std::string& path, size_t bytes_max = size_t{16} << 20);

// Creates the file if need be, cuts it to `offset` bytes and writes there.
void WriteFile(const std::string& path, std::string_view bytes, uint64_t offset = 0);

// False, with `errno` set, if not all could be written.
[[nodiscard]] bool WriteAll(int descriptor, std::string_view bytes);

// Empty unless it is a regular file, which can be read twice.
std::optional<uint64_t> RegularFileSize(const std::string& path);

// What follows its last slash.
std::string BaseName(const std::string& path);

// Absolute, and without links or dots, whether it is there or not.
std::string RealPath(const std::string& path);

// Whether it is there, but as no regular file. So is "-".
bool IsPipeOrDevice(const std::string& path);

}  // namespace longshore
