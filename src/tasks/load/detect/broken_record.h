#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace longshore::record {
struct BadRecord;  // record/read/decoder.h
}

namespace longshore::tasks {

struct FileShape;  // tasks/load/detect/shape.h

// A quote fault ends its record at the next line break, even one that was inside a value. This follows the
// lines behind it, in file order, since one of them may pass for a record.
class BrokenRecord {
 public:
  explicit BrokenRecord(const FileShape& shape);

  void Forget() { is_open_ = false; }
  void Pass(const record::BadRecord& bad);

  // For a line that has all the fields.
  bool MayGoOnIn(std::string_view line) { return is_open_ && Judge(line); }

 private:
  bool Judge(std::string_view line);
  [[nodiscard]] size_t CountFields(std::string_view line) const;
  [[nodiscard]] bool HasUnpairedQuote(std::string_view line) const;

  std::string delimiter_;
  std::string quote_;
  size_t width_;
  bool has_escapes_;
  bool breaks_in_use_;
  bool is_open_ = false;
  bool may_be_over_ = false;
  size_t last_line_fields_ = 0;  // the fewest that the record's last line can have
};

}  // namespace longshore::tasks
