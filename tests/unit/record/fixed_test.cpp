#include <gtest/gtest.h>

#include "reading.h"
#include "sql/parser.h"

namespace longshore::record {
namespace {

using namespace std::string_literals;

void ExpectRecords(const Trial& trial, const std::string& input, const Lines& records,
                   const std::string& message = "") {
  const Reading whole = ReadAll(trial.SpecOver({input}));
  EXPECT_EQ(whole.records, records);
  EXPECT_NE(whole.messages.find(message), std::string::npos) << whole.messages;
  EXPECT_EQ(ReadAll(trial.SpecOver({input}, 1), 1).records, records);
}

LayoutField Declared(const std::string& name, const std::string& type,
                     std::optional<size_t> position = std::nullopt) {
  return {.name = name, .position = position, .type = sql::ParseType(type)};
}

TEST(BinaryValues, FollowTheirEncodings) {
  struct Encoding {
    const char* platform;
    const char* type;
    const char* hex;
    const char* value;
  };
  const std::vector<Encoding> encodings = {
      {"", "BYTEINT", "F1", "-15"},
      {"", "SMALLINT", "2C 01", "300"},
      {"", "INTEGER", "70 11 01 00", "70000"},
      {"", "BIGINT", "FD FF FF FF FF FF FF FF", "-3"},
      {"", "FLOAT", "00 00 00 00 00 00 04 C0", "-2.5"},
      {"", "FLOAT", "00 00 00 00 00 00 F8 7F", "!2683 f1"},
      {"", "DECIMAL(2,1)", "F1", "-1.5"},
      {"", "DECIMAL(2,1)", "64", "!2683 f1"},
      {"", "DECIMAL(4,2)", "D2 04", "12.34"},
      {"", "DECIMAL(7,2)", "31 F8 FF FF", "-19.99"},
      {"", "DECIMAL(12,3)", "40 E2 01 00 00 00 00 00", "123.456"},
      {"", "DECIMAL(20,0)", "FE FF FF FF FF FF FF FF FF FF FF FF FF FF FF FF", "-2"},
      {"", "DECIMAL(38,0)", "00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 80", "!2683 f1"},
      {"", "NUMBER", "00", "0"},
      {"", "NUMBER", "03 01 00 F1", "-1.5"},
      {"", "NUMBER", "04 00 00 C8 00", "200"},
      {"", "NUMBER(6,1)", "04 02 00 39 30", "123.5"},
      {"", "NUMBER", "01 00", "!2679 f1"},
      {"", "DATE", "A5 EC 12 00", "2024-02-29"},
      {"", "DATE", "BF DD FF FF", "1899-12-31"},
      {"", "DATE", "B5 3C DE FE", "0001-01-01"},
      {"", "DATE", "00 00 00 00", "NULL"},
      {"", "DATE", "A6 EC 12 00", "!2665 f1"},
      {"", "CHAR(9)", "5A 6F C3 AB 20 20 20 20 20", "Zoë"},
      {"", "CHAR(3)", "5A 6F C3", "!6706 f1"},
      {"", "VARCHAR(9)", "00 00", ""},
      {"", "VARCHAR(1)", "02 00 61 62", "!2673 f1"},
      {"", "VARBYTE(4)", "02 00 00 FF", "00FF"},
      {"", "GRAPHIC(2)", "42 30 20 00", "あ"},
      {"", "VARGRAPHIC(2)", "01 00 42 30", "あ"},
      {"", "PERIOD(DATE)", "25 EC 12 00 A5 EC 12 00", "('2024-01-01', '2024-02-29')"},
      {"", "PERIOD(DATE)", "A5 EC 12 00 25 EC 12 00", "!9103 f1"},
      {"", "PERIOD(TIME(2))", "D0 1B 50 00 0D 2D 00 00 00 00 0E 00", "('13:45:05.25', '14:00:00')"},
      {"", "PERIOD(TIME(0) WITH TIME ZONE)", "00 00 00 00 0D 00 12 00 00 00 00 00 0D 00 03 1E",
       "('11:00:00+00:00', '16:30:00+00:00')"},
      {"", "PERIOD(TIMESTAMP(2))", "14 00 D0 1B 50 00 E8 07 02 1D 0D 2D 00 00 00 00 E9 07 01 01 00 00",
       "('2024-02-29 13:45:05.25', '2025-01-01 00:00:00')"},
      {"big-endian", "DECIMAL(7,2)", "FF FF F8 31", "-19.99"},
      {"big-endian", "FLOAT", "C0 04 00 00 00 00 00 00", "-2.5"},
      {"big-endian", "VARCHAR(9)", "00 01 61", "a"},
      {"mainframe", "DATE", "00 12 EC A5", "2024-02-29"},
      {"mainframe", "DECIMAL(7,2)", "00 01 99 9D", "-19.99"},
      {"mainframe", "DECIMAL(4,1)", "01 23 4F", "123.4"},
      {"mainframe", "DECIMAL(4,1)", "40 40 40", "!2679 f1"},
      {"mainframe", "FLOAT", "C1 28 00 00 00 00 00 00", "-2.5"},
      {"mainframe", "CHAR(4)", "F1 F2 C3 40", "12C"},
  };
  for (const auto& [platform, type, hex, value] : encodings) {
    SCOPED_TRACE(type + " "s + hex);
    ExpectRecords(
        {.types = {type}, .format = {.framing = Framing::kUnformatted}, .settings = {.platform = platform}},
        FromHex(hex), {value});
  }
}

TEST(BinaryRecords, AreFramedByTheirFormat) {
  Trial trial{.types = {"INTEGER", "VARCHAR(10)", "DECIMAL(7,2)", "DATE", "CHAR(2)"},
              .layout = {.indicators = true}};
  const std::string body = FromHex("10 02 01 00 00 03 00 41 64 61 31 F8 FF FF FF FF FF FF 4E 5A");
  const std::string length = FromHex("14 00");
  const std::string row = "258|Ada|-19.99|NULL|NZ";
  trial.format.framing = Framing::kFormatted;
  ExpectRecords(trial, length + body + "\n" + length + body + "\r", {row, row});
  ExpectRecords(trial, length + body + "\n" + length + "x", {row, "error"},
                "record 2: the file ends after 3 of");
  ExpectRecords(trial, length + body + length + body, {"error"}, "the file may be BINARY");
  ExpectRecords(trial, "1|Ada|x\n", {"error"}, "this looks like a text file read as FORMATTED");
  trial.format.framing = Framing::kUnformatted;
  ExpectRecords(trial, body + body + "\n", {row, row, "error"}, "the layout's widths are wrong");
  trial.format.framing = Framing::kBinary;
  ExpectRecords(trial, FromHex("15 00") + body + "x" + FromHex("02 00 00 00"), {row, "stop f1"}, "too short");
  trial.utility = Utility::kFastLoad;
  ExpectRecords(trial, FromHex("15 00") + body + "x", {"!2673"}, "21 bytes where the layout has 20");
  trial.settings.platform = "mainframe-rdw";
  ExpectRecords(
      trial, FromHex("00 18 00 00 10 00 00 01 02 00 03 C1 84 81 00 01 99 9D 00 00 00 00 D5 E9 C1 C1 C1 C1"),
      {row, "error"}, "record descriptor word");
}

TEST(TextRecords, ReadAsPeopleSaveThem) {
  Trial trial{.types = {"CHAR(2)", "CHAR(3)"}, .format = {.framing = Framing::kText}};
  ExpectRecords(trial, "NZ7  \r\n\r\nAU 8 surplus\nUS", {"NZ|7", "AU| 8", "stop f2"}, "trailing blanks");
  ExpectRecords(trial, "é 123\n", {"!2673"}, "its widths count characters");
  ExpectRecords(trial, FromHex("FF FE 4E 00 5A 00 E9 00 20 00 20 00 0A 00"), {"NZ|é"});
  trial.types = {"DATE"};
  trial.rules.date_form = DateForm::kAnsi;
  ExpectRecords(trial, "2024-02-29\n\n", {"2024-02-29", "NULL"});
}

TEST(UnformattedRecords, TakeAnyLineEndInTheFieldThatIsMeantForIt) {
  Trial trial{.types = {"CHAR(2)", "CHAR(3)", "CHAR(1)"}, .format = {.framing = Framing::kUnformatted}};
  ExpectRecords(trial, "NZ123\r\n\r\nAU456\nUS789", {"NZ|123|\n", "AU|456|\n", "US|789|\n"});
  ExpectRecords(trial, "NZ123\nAU45\nUS7890\n", {"NZ|123|\n", "error"}, "record 2: the line has 4 bytes");
  ExpectRecords(trial, "NZ123;AU456;", {"NZ|123|;", "AU|456|;"});
  trial.types.back() = "CHAR(2)";
  ExpectRecords(trial, "NZ123\nAU456\r\n", {"NZ|123|\r\n", "AU|456|\r\n"});
  trial.types.pop_back();
  const Reading shifted = ReadAll(trial.SpecOver({"NZ123\nAU456\n"}));
  EXPECT_EQ(shifted.records, Lines{"error"});
  EXPECT_NE(shifted.messages.find("the lines have 5 bytes and a line end, but the layout takes 5"),
            std::string::npos);
}

TEST(Layouts, PlaceAndJoinFields) {
  Trial trial{.format = {.framing = Framing::kText}};
  trial.layout.fields = {Declared("whole", "CHAR(4)", 2), Declared("head", "CHAR(2)", 1),
                         Declared("next", "CHAR(1)")};
  ExpectRecords(trial, "abcde\n", {"bcde|ab|c"});
  trial.layout.continue_if = {.position = 1, .text = "+"};
  ExpectRecords(trial, "+ab\n+c\n de\n 12345\n+x\n", {"bcde|ab|c", "2345|12|3", "error"}, "CONTINUEIF");
  ExpectRecords(
      {.types = Lines(2, "VARCHAR(5)"), .layout = {.continue_if = ContinueIf{.position = 1, .text = "+"}}},
      "+a|b\n c\n", {"a|bc"});
}

TEST(Layouts, RunNullIfThenDropThenDerivations) {
  Trial trial{.format = {.framing = Framing::kText}};
  std::vector<LayoutField>& fields = trial.layout.fields;
  fields = {
      Declared("a", "CHAR(4)"),
      Declared("b", "CHAR(2)"),
      Declared("junk", "CHAR(1)"),
      {.kind = FieldKind::kDerived, .name = "both", .derivation = sql::ParseExpression("a || '/' || b")}};
  fields[0].null_if = sql::ParseExpression("a = '-' OR b = 'no'");
  fields[0].drop_leading = DropRule::kBlanks;
  fields[1].drop_trailing = DropRule::kNulls;
  fields[2].kind = FieldKind::kFiller;
  ExpectRecords(trial, "  - x\0.\n-   xy.\nabcdno.\nabcdNO\xFF\n"s,
                {"- |x|.|- /x", "NULL|xy|.|NULL", "NULL|no|.|NULL", "abcd|NO|\uFFFD|abcd/NO"});
}

TEST(Layouts, LetNullIfDisownAnotherRecordTypesBytes) {
  Trial trial{.format = {.framing = Framing::kUnformatted}};
  trial.layout.fields = {Declared("kind", "CHAR(1)"), Declared("day", "DATE")};
  trial.layout.fields[1].null_if = sql::ParseExpression("kind = 'T'");
  ExpectRecords(trial, "TtextDtext", {"T|NULL", "!2665 day"});
}

TEST(UnformattedRecords, AreNotCutFromAnotherKindOfFileHoweverItArrives) {
  const Trial trial{.types = {"CHAR(2)"},
                    .format = {.framing = Framing::kUnformatted},
                    .settings = {.platform = "mainframe"}};
  for (const std::string& file : {FromHex("D0 CF 11 E0 A1 B1 1A E1"), std::string(257, 'x') + "ustar\0 "s}) {
    for (const size_t piece : {size_t{1}, SIZE_MAX})
      EXPECT_EQ(ReadAll(trial.SpecOver({file}, piece)).records, Lines{"error"});
  }
}

TEST(Layouts, MustSuitTheFormat) {
  EXPECT_THROW((void)Trial{.types = {"INTEGER"}}.Spec(), Error);
  EXPECT_THROW((void)(Trial{.types = {"TIME"}, .format = {.framing = Framing::kText}}.Spec()), Error);
}

}  // namespace
}  // namespace longshore::record
