#include "input/sources.h"

#include "input/spec.h"

namespace longshore::input {

std::unique_ptr<ByteSource> OpenSource(const InputSpec& spec) {
  if (spec.open) return spec.open();
  if (spec.source.inmod || spec.source.access_module) {
    throw sql::ErrorAt(spec.source.place, "INMODs and access modules are not supported yet");
  }
  return Unpacked(OpenFiles(spec));
}

}  // namespace longshore::input
