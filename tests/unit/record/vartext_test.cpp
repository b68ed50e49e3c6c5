#include <gtest/gtest.h>

#include "reading.h"
#include "record/charset.h"

namespace longshore::record {
namespace {

using namespace std::string_literals;

struct TextCase {
  std::string input;
  Lines records;
  std::string message;
};

// Whole, and a byte and a record at a time.
void ExpectText(const Trial& trial, const std::vector<TextCase>& cases) {
  for (const TextCase& test : cases) {
    SCOPED_TRACE(test.input);
    const Reading whole = ReadAll(trial.SpecOver({test.input}));
    EXPECT_EQ(whole.records, test.records);
    EXPECT_NE(whole.messages.find(test.message), std::string::npos) << whole.messages;
    EXPECT_EQ(ReadAll(trial.SpecOver({test.input}, 1), 1).records, test.records);
  }
}

Trial ThreeFields() { return {.types = Lines(3, "VARCHAR(12)")}; }

Trial Csv() {
  Trial trial{.types = Lines(2, "VARCHAR(20)")};
  trial.format.delimiter = ",";
  trial.format.quoting = Quoting::kOptional;
  return trial;
}

TEST(VarText, SplitsLinesAsPeopleSaveThem) {
  ExpectText(ThreeFields(),
             {
                 {"", {}},
                 {"a|b|c\na||c\n|b|\na| |c|\n", {"a|b|c", "a|NULL|c", "NULL|b|NULL", "!2673"}},
                 {"a|b|c|\nd|e||\ng|h|i\n", {"a|b|c", "d|e|NULL", "g|h|i"}},
                 {"a|b||\nd|e|f\ng|h|i\n", {"!2673", "d|e|f", "g|h|i"}},
                 {"a|b|c\r\r\nd|e|f\r\r\n\x1A", {"a|b|c", "d|e|f"}},
                 {"a|b|c\rd|e|f\ng|h|i\r\nj|k|l\r", {"a|b|c", "d|e|f", "g|h|i", "j|k|l"}},
                 {"\xEF\xBB\xBFx|b|c\r\n\r\n  \r\nd|e|\r\nf|g|h", {"x|b|c", "d|e|NULL", "f|g|h"}},
                 {"a|b|c\rd|e|f\r", {"a|b|c", "d|e|f"}},
                 {"a|b|c|d\ne|f|g|h\ni|j|k\n", {"a|b|c", "e|f|g", "i|j|k"}},
                 {"a|\"b|c\\\n", {"a|\"b|c\\"}},
             });
}

TEST(VarText, GivesALastLineItsLineEnd) {
  EXPECT_EQ(ReadAll(ThreeFields().SpecOver({"a|b|c", "bad", "d|e|f\r\n"})).bytes, "a|b|c\nbad\nd|e|f\r\n");
}

TEST(VarText, NamesTheLikelyCauseOfABadRecord) {
  ExpectText(
      ThreeFields(),
      {
          {"a|b|c\na|b\nd|e|f\n", {"a|b|c", "stop f3", "d|e|f"}, "too few fields: 2 where the layout has 3"},
          {"a|b|c|\nd|e|f|g\n", {"a|b|c", "!2673"}, "too many fields: 4 where the layout has 3"},
          {"a;b;c\n", {"stop f2"}, "the delimiter is '|', but this record seems to use ';'"},
          {"id|name|a_very_long_title\n", {"stop f3"}, "if this is a header, skip it with FROM 2"},
          {"a|b|c\nZo\xEB|b|c\na|\0|c\nZoë|b|c\n"s, {"a|b|c", "!6706 f1", "!6706 f2", "Zoë|b|c"}, "with -c"},
          {"a|\xED\xA0\x80|c\na|b|\xC3\n", {"!6706 f2", "!6706 f3"}, "not UTF-8"},
          {"\x81\x4F\x82\x4F\x83\x15", {"stop f2"}, "it is not UTF-8 text"},
          {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", {"error"}, "Excel workbook"},
      });
}

TEST(VarText, ReadsQuotes) {
  ExpectText(Csv(),
             {
                 {"\"a,b\",\"c\"\"d\"\r\n\"\",5\" pipe\n", {"a,b|c\"d", "NULL|5\" pipe"}},
                 {"1,\"two\r\n\nlines\"\n2,x\n", {"1|two\r\n\nlines", "2|x"}},
                 {"1,\"open\n2,b\n3,\"c\"\n", {"stop f2", "2|b", "3|c"}, "field 2 has an unclosed quote"},
                 {"1,a\n2,\"open\n3,b", {"1|a", "stop f2", "3|b"}, "unclosed quote"},
                 {"\"a\"b,c\n", {"stop f1"}, "text after its closing quote"},
             });
}

TEST(VarText, TakesABackslashAsAnEscapeOnlyWhereItMustBeOne) {
  Trial trial = Csv();
  const TextCase folder{R"("C:\dir\","D:\")"
                        "\n",
                        {R"(C:\dir\|D:\)"}};
  const TextCase escaped{R"("say \"hi\" \\ x","6\"")"
                         "\n2,\"b\"\n",
                         {R"(say "hi" \ x|6")", "2|b"}};
  ExpectText(trial, {folder, escaped, {R"("\\host\share",b)", {R"(\\host\share|b)"}}});
  trial.rules.teradata = true;
  ExpectText(trial, {folder, escaped, {R"("a\\b",c,surplus)", {R"(a\b|c)"}}});
}

TEST(VarText, ObeysItsOptions) {
  Trial trial = Csv();
  trial.format.trim_leading = trial.format.trim_trailing = true;
  ExpectText(trial, {{"  a  ,   \n \" b,\" , c\n", {"a|NULL", " b,|c"}}});
  trial = Csv();
  trial.format.quoting = Quoting::kYes;
  ExpectText(trial, {{"\"a\",\n\"a\",b\n", {"a|NULL", "stop f2"}, "QUOTE OPTIONAL"}});
  trial.format.open_quote = "<<";
  trial.format.close_quote = ">>";
  ExpectText(trial, {{"<<a,>>>>b>>,<<c\nd>>\n<<e\n<<f>>,\n", {"a,>>b|c\nd", "stop f1", "f|NULL"}}});
  trial = ThreeFields();
  trial.format.delimiter = "~~";
  ExpectText(trial, {{"a~b~~~~~c\n", {"a~b|NULL|~c"}}, {"a~~b~~c~~\n", {"a|b|c"}}});
  ExpectText({.types = {"VARCHAR(3)"}}, {{"a\n\n \nb", {"a", "NULL", " ", "b"}}});
}

TEST(VarText, ReadsOtherCharacterSets) {
  const std::vector<std::pair<std::string, TextCase>> cases = {
      {"", {FromHex("FF FE 37 00 7C 00 E9 00 7C 00 0A 7C 7C 0A 0D 00 0A 00"), {"7|é|\u7C0A\u0A7C"}}},
      {"", {FromHex("FE FF 00 37 00 7C D8 3D DE 00 00 7C DC 00 00 0A"), {"!6706 f3"}}},
      {"UTF16", {FromHex("37 00 7C 00 3D D8 00 DE 7C 00"), {"7|😀|NULL"}}},
      {"UTF16", {"a|b|c\n", {"stop f2"}, "it is not UTF16 text"}},
      {"ascii", {"Zo\xEB|\xE9\xE9\xE9\xE9\xE9\xE9\xE9|c\n", {"Zoë|ééééééé|c"}}},
      {"windows-1252", {"\x80|b|c\n", {"€|b|c"}}},
      {"KANJISJIS_0S", {"\x83\x7C|\x95\x5C|c\na|b|\x83\n", {"ポ|表|c", "!6706 f3"}, "not KANJISJIS_0S"}},
      {"KANJIEUC_0U", {"\x8F\xB0\xA1|\xA4\xA2|c\n", {"丂|あ|c"}}},
      {"EBCDIC", {FromHex("C1 84 81 4F F1 4F 51 15 C1 4F 4F F2 15"), {"Ada|1|é", "A|NULL|2"}}},
      {"KANJIEBCDIC5035_0I", {FromHex("0E 45 4F 0F 4F F1 4F F2 25"), {"都|1|2"}}},
  };
  for (const auto& [charset, test] : cases) {
    Trial trial = ThreeFields();
    trial.settings.charset = charset;
    ExpectText(trial, {test});
  }
  Trial variable = ThreeFields();
  variable.settings.platform = "mainframe-rdw";
  ExpectText(variable, {{FromHex("00 09 00 00 C1 4F F1 4F 51 00 04 00 00"), {"A|1|é"}}});
  EXPECT_EQ(TextToUtf8(FromHex("FF FE E9 00"), "ASCII"), "é");
  EXPECT_THROW(TextToUtf8("a", "KLINGON"), Error);
}

TEST(VarText, RefusesARecordOverSixteenMebibytes) {
  const Trial trial{.types = {"VARCHAR(0)"}};
  const std::string longest(size_t{16} << 20, 'x');
  EXPECT_TRUE(ReadAll(trial.SpecOver({"a\n" + longest + "\r\nb\n"})).records == (Lines{"a", longest, "b"}));
  const Reading refused = ReadAll(trial.SpecOver({"a\n" + longest + "xx\n"}));
  EXPECT_EQ(refused.records, (Lines{"a", "error"}));
  EXPECT_TRUE(refused.messages.starts_with("file1, record 2: it is longer than the limit of 16 MiB"));
}

TEST(VarText, KeepsALoneReturnAsItCameAtTheEndOfAChunk) {
  const std::string file = "a|b\rc|d\ne|f\rg|h\n";
  const Trial trial{.types = {"VARCHAR(9)", "VARCHAR(9)"}};
  EXPECT_EQ(ReadAll(trial.SpecOver({file}), 1).bytes, file);
}

}  // namespace
}  // namespace longshore::record
