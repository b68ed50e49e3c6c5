// The attributes of a DataConnector.

#include <fmt/core.h>

#include <array>

#include "base/hex.h"
#include "base/text.h"
#include "script/tpt/apply.h"
#include "value/utf8.h"

namespace longshore::script::tpt {
namespace {

using record::Framing;

std::string DelimiterOf(const Operator& connector) {
  const std::string hex = connector.Text("TextDelimiterHex");
  const std::optional<std::string> bytes = BytesOfHex(hex);
  if (!bytes) throw connector.Complaint("TextDelimiterHex", "must be pairs of the digits 0-9 and A-F");
  const std::string delimiter = hex.empty() ? connector.Text("TextDelimiter", "|") : *bytes;
  // One byte beyond ASCII is no UTF-8, so it is a character of Latin-1.
  if (const auto byte = static_cast<uint8_t>(delimiter[0]); hex.size() == 2 && byte >= 0x80)
    return {static_cast<char>(0xC0 | (byte >> 6)), static_cast<char>(0x80 | (byte & 0x3F))};
  return SameName(delimiter, "TAB") || delimiter == "\\t" ? "\t" : delimiter;
}

void ReadDelimitedAttributes(const Operator& connector, File& file) {
  constexpr std::array kQuotings = {record::Quoting::kNo, record::Quoting::kOptional, record::Quoting::kYes};
  record::RecordFormat& format = file.format;
  format.delimiter = DelimiterOf(connector);
  format.delimiter_escape = connector.Text("EscapeTextDelimiter");
  format.quoting = kQuotings.at(connector.Choice("QuotedData", {"No", "Optional", "Yes"}));
  format.open_quote = connector.Text("OpenQuoteMark", "\"");
  format.close_quote = connector.Text("CloseQuoteMark", format.open_quote);
  if (format.delimiter.find_first_of("\r\n") != std::string::npos)
    throw connector.Complaint("TextDelimiter", "cannot hold a line end");
  const std::string escape = connector.Text("EscapeQuoteDelimiter");
  if (!escape.empty() && format.quoting != record::Quoting::kNo) {
    if (escape != "\\" && escape != format.close_quote)
      throw connector.Complaint("EscapeQuoteDelimiter",
                                "is supported only as a backslash or the closing quote");
    file.backslashes_quotes = escape == "\\";
  }
  const size_t sides = connector.Choice("TrimColumns", {"None", "Leading", "Trailing", "Both"});
  format.trim_leading = sides == 1 || sides == 3;
  format.trim_trailing = sides >= 2;
  format.pad = connector.Text("TrimChar", " ");
  if (CountCharacters(format.pad) != 1) throw connector.Complaint("TrimChar", "must be one character");
  format.takes_surplus = connector.IsOn("AcceptExcessColumns");
  format.takes_shortage = connector.IsOn("AcceptMissingColumns");
  format.cuts_fields = connector.IsOn("TruncateColumnData") || connector.IsOn("TruncateColumns");
  file.empty_is_text = !connector.IsOn("NullColumns", true);
}

void ReadReaderAttributes(const Operator& reader, File& file) {
  constexpr int64_t kMostHeaderRows = 20;
  record::InputSource& source = file.source;
  if (reader.Choice("OpenMode", {"Read", "Write", "WriteAppend"}) != 0)
    throw reader.Complaint("OpenMode", "must be Read, since it is a producer");
  source.skips_in_every_file = reader.IsOn("SkipRowsEveryFile");
  source.first_record =
      1 + reader.Number("SkipRows", source.skips_in_every_file ? kMostHeaderRows : INT32_MAX).value_or(0);
  file.is_list = reader.IsOn("FileList");
  if (const int64_t most = reader.Number("MaxRecords").value_or(0); most > 0) {
    if (file.is_list) throw reader.Complaint("MaxRecords", "is not supported with FileList");
    source.last_record = source.first_record - 1 + most;
  }
  if (const std::string module = reader.Text("AccessModuleName"); !module.empty())
    source.access_module = {module, reader.Text("AccessModuleInitStr")};
  file.error_file = reader.Text("RecordErrorFileName", reader.Text("RowErrFileName"));
  file.format.no_stop = !file.error_file.empty();
  if (const int64_t limit = reader.Number("ErrorLimit").value_or(0); limit > 0 && file.format.no_stop)
    file.error_limit = limit;
}

void ReadWriterAttributes(const Operator& writer, File& file) {
  constexpr int kMostParts = 16;
  if (writer.Find("AccessModuleName") != nullptr)
    throw writer.Complaint("AccessModuleName",
                           "is not supported for writing; write to a file or a named pipe");
  file.appends = writer.Choice("OpenMode", {"Write", "WriteAppend"}) == 1;
  file.parts = writer.instances;
  if (file.parts > kMostParts)
    throw sql::ErrorAt(writer.place, fmt::format("a file writer has at most {} instances", kMostParts));
  if (file.appends && file.parts > 1)
    throw writer.Complaint("OpenMode", "is not supported as WriteAppend with several instances");
  if (file.appends && ToLower(file.source.file).ends_with(".zip"))
    throw writer.Complaint("OpenMode", "cannot be WriteAppend for a zip archive");
}

}  // namespace

File FileOf(const Operator& connector) {
  constexpr std::array kFramings = {Framing::kVarText,     Framing::kText,      Framing::kBinary,
                                    Framing::kUnformatted, Framing::kFormatted, Framing::kFormatted};
  const bool has_module = connector.Find("AccessModuleName") != nullptr;
  File file{.source = {.file = has_module ? connector.Text("FileName") : connector.Required("FileName"),
                       .place = connector.place}};
  std::string& path = file.source.file;
  const std::string folder = connector.Text("DirectoryPath");
  if (!folder.empty() && !path.empty() && !path.starts_with('/'))
    path.insert(0, folder.ends_with('/') || folder.ends_with('\\') ? folder : folder + '/');
  // Alone, it stands for the standard input.
  if (path == "*") path = "./*";

  // The templates' own default.
  if (!connector.is_template) std::ignore = connector.Required("Format");
  const size_t format =
      connector.Choice("Format", {"Delimited", "Text", "Binary", "Unformatted", "Formatted", "Formatted4"});
  file.format.framing = kFramings.at(format);
  file.format.has_long_lengths = format + 1 == kFramings.size();
  if (file.format.framing == Framing::kVarText) {
    ReadDelimitedAttributes(connector, file);
  } else {
    file.indicators = connector.IsOn("IndicatorMode");
  }
  if (connector.kind == TptOperator::kReader) {
    ReadReaderAttributes(connector, file);
  } else {
    ReadWriterAttributes(connector, file);
  }
  return file;
}

std::string MeaningOfFile(const Operator& connector) {
  return connector.Meaning(
      {"AccessModuleName",    "CloseQuoteMark", "DirectoryPath",     "EscapeQuoteDelimiter",
       "EscapeTextDelimiter", "FileList",       "FileName",          "Format",
       "IndicatorMode",       "NullColumns",    "OpenMode",          "OpenQuoteMark",
       "QuotedData",          "SkipRows",       "SkipRowsEveryFile", "TextDelimiter",
       "TextDelimiterHex",    "TrimChar",       "TrimColumns",       "AccessModuleInitStr"});
}

std::string RepairablePartOfFile(const Operator& connector) { return connector.Meaning({"MaxRecords"}); }

}  // namespace longshore::script::tpt
