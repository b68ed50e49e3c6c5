#include "record/read/chunk_end.h"

#include <algorithm>
#include <optional>

#include "record/read/delimited_scanner.h"
#include "record/read/framer.h"
#include "record/spec.h"

namespace longshore::record {
namespace {

constexpr size_t kLongestStretchBytes = size_t{32} << 10;
constexpr int kSoundRecordsAfterStretch = 4;

}  // namespace

Cut CutForChunk(const InputSpec& spec, const FileFraming& framing, std::string_view text, bool at_end,
                uint64_t wanted, uint64_t most) {
  const std::string& quote = framing.rules.open_quote;
  Framer& framer = *framing.framer;
  if (spec.utility != Utility::kLoad || quote.empty()) return framer.CutRecords(text, at_end, wanted);
  std::optional<Cut> plain;
  if (wanted < text.size()) plain = framer.CutRecords(text, at_end, wanted);
  const std::string_view reach = plain ? text.substr(0, plain->bytes) : text;
  const size_t tail = reach.size() - std::min(reach.size(), kLongestStretchBytes);
  if (reach.find(quote, tail) == std::string_view::npos)
    return plain ? *plain : framer.CutRecords(text, at_end, wanted);

  const auto width = static_cast<size_t>(
      std::ranges::count_if(spec.fields, [](const Field& field) { return !field.derivation; }));
  DelimitedScanner scanner(framing.rules, width);
  Cut cut = framer.CutRecords(text.substr(0, tail), false, wanted);
  Cut before_stretch;
  int sound_records_due = 0;
  while (cut.bytes < text.size() && cut.records < (sound_records_due > 0 ? most : wanted)) {
    const std::string_view record = text.substr(cut.bytes, scanner.ScanLine(text.substr(cut.bytes), at_end));
    if (record.empty()) break;
    // What follows a misquoted record does not depend on what came before it.
    const bool is_misquoted = scanner.fault() != QuoteFault::kNone;
    if (is_misquoted && cut.records >= wanted) return cut;
    if (is_misquoted || sound_records_due == 0) before_stretch = cut;
    if (!is_misquoted && scanner.items().size() == width) {
      sound_records_due = std::max(sound_records_due - 1, 0);
    } else if (record.find(quote) != std::string_view::npos) {
      sound_records_due = kSoundRecordsAfterStretch;
    }
    cut = {cut.bytes + record.size(), cut.records + 1};
  }
  return sound_records_due > 0 && !at_end && cut.records < most ? before_stretch : cut;
}

}  // namespace longshore::record
