#pragma once

#include <memory>
#include <vector>

#include "input/decoder.h"
#include "load/files/shape.h"

// One JSON object on each line. Numbers keep their digits, and nested values their text.
namespace longshore::load {

// Every key of the file, in the order in which they first appear.
std::vector<FileField> FindJsonFields(const input::InputSpec& framed);

// Gives a text field for each of `fields`.
std::unique_ptr<input::Decoder> MakeJsonDecoder(const input::InputSpec& framed,
                                                const std::vector<FileField>& fields);

}  // namespace longshore::load
