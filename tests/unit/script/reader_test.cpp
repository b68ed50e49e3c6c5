// Variables, branches, run files, canonical texts and secrets.
#include <gtest/gtest.h>

#include "script_fixture.h"

namespace longshore::script {
namespace {

std::string Displayed(TestJob job) {
  std::string text;
  for (const Display& display : job.All<Display>()) text += display.text + '|';
  return text;
}

TEST(Reader, Substitutes) {
  EXPECT_EQ(
      Displayed(TestJob(".SET db TO 'sales'; .SET n 3 + 8 / 2; .SET amp TO '&&db'; .SET neg TO -n;\n"
                        ".SET yes TO n > 6 AND db <> 'SALES'; .SET d TO 1.50 * 2; .SET db2 TO db || '2';\n"
                        ".DISPLAY '&db..orders &DB.orders part&n._old &&db &amp a & b &SYSDAY&n' FILE *;\n"
                        ".DISPLAY '&neg &yes &d &db2' FILE *; /* R&D */")),
      "sales.orders salesorders part7_old &db &db a & b MON7|-7 1 3.00 sales2|");
}

TEST(Reader, FollowsBranchesAndEchoesEachUnit) {
  TestJob job(
      ".IF &SYSRC = 0 THEN;\n  .IF 1; &junk; .ELSE; .LOGOFF 1; .ENDIF;\n.ELSE;\n  /* rc &SYSRC /* R&D */ "
      "*/;\n"
      "  .LOGOFF\n    &SYSRC;\n.ENDIF;");
  EXPECT_EQ(job.All<Logoff>().at(0).return_code, 3807);
  EXPECT_EQ(job.log,
            ".IF &SYSRC = 0 THEN;\n-> .IF 3807 = 0 THEN;\nskipped .IF 1;\nskipped &junk;\n.ELSE;\nskipped "
            ".LOGOFF 1;\n"
            ".ENDIF;\n.ELSE;\n/* rc &SYSRC /* R&D */ */\n-> /* rc 3807 /* R&D */ */\n.LOGOFF\n    &SYSRC;\n"
            "-> .LOGOFF\n    3807;\n");
}

TEST(Reader, AcceptsAndRuns) {
  TestJob job(
      ".ACCEPT a, b FROM FILE p IGNORE THRU 2; .ACCEPT c, d, e FILE p IGNORE 1 THRU 2; .ACCEPT h FROM ENV "
      "VAR HOME;\n"
      ".RUN FILE r IGNORE 30 THRU; .DISPLAY '&h' FILE *;");
  job.With("p", "xx-500 'north east'; note").With("HOME", "/home/x");
  job.With("r", ".DISPLAY '&a &b &c' FILE *;   00000010\r\n");
  EXPECT_EQ(Displayed(job), "-500 north east -500|/home/x|");
  job.Read();
  EXPECT_EQ(job.requests.at(1).record, 1U);
  EXPECT_NE(job.log.find("warning: the record in p has 2 values for 3 variables\n"), std::string::npos);
}

TEST(Reader, KnowsWhenTheReturnCodeIsTested) {
  TestJob job(std::string(kStart) +
              "DROP TABLE a; /* SYSRC */ DROP TABLE b; /* c */ .IF SYSRC = 1; .ENDIF;\n"
              ".RUN FILE r; .LOGOFF &sysrc;");
  job.With("r", "DROP TABLE c;").Read();
  EXPECT_EQ(job.tests_return_code, (std::vector{false, false, false, true, true, false}));
}

TEST(Reader, CanonicalTextHoldsOnlyWhatDecidesTheResult) {
  const auto canonical = [](const std::string& options, const std::string& field, const std::string& file) {
    return TestJob(std::string(kStart) + ".layout l; .field a " + field + ";\n.begin mload tables t " +
                   options + "; .dml label x; insert t (:a); .import infile " + file +
                   " layout l apply x; .end mload;")
        .Canonical();
  };
  const std::string plain = canonical("", "* char(1)", "a/*.b");
  EXPECT_EQ(plain,
            "LOGTABLE LG\nLOGON\nBEGIN MLOAD TABLES T;\nDML LABEL X;\nINSERT T (:A);\n"
            "IMPORT INFILE a/*.b LAYOUT L APPLY X;\nLAYOUT L;\nFIELD A * CHAR (1);\nEND MLOAD\nLOGOFF\n");
  EXPECT_EQ(plain, canonical("errlimit 5 sessions 2", "*CHAR /* c */\n( 1 )", "a/*.b"));
  EXPECT_NE(plain, canonical("", "* char(2)", "a/*.b"));
  EXPECT_NE(plain, canonical("", "* char(1)", "a/*.B"));
}

TEST(Reader, ShowsNothingThatFeedsALogon) {
  for (const char* text : {
           ".LOGON h/u,hush;",
           ".LOGON h/u,\n hush\n;",
           ".LOGON h/u,a;hush;",
           ".LOGON h/u,a&hush;",
           ".LOGON h/u,hush; .LOGON h/u,hush;",
           ".LOGDATA u@@\nhush;",
           ".LOGN h/u,hush;",
           "/* .logon h/u,hush; */",
           "/* logon\n h/u,\n hush; */",
           "-- LOGON u,hush",
           ".LOGTABLE /* .logon h/u,hush */ a b;",
           ".LOGTABLE a\nLOGON h/u,hush;",
           ".LOGTABLE a .LOGON h/u,hush;",
           ".DISPLAY 'a FILE x;\n.LOGON h/u,hush,'acct';",
           "/* never closed\n.LOGON h/u,hush;",
           ".IF 0; .LOGON h/u,hush; .ENDIF;",
           ".SYSTEM 'echo .logon h/u,hush | bteq';",
           (".SET a TO 'hush'; .SET pw TO a || '1'; .SET b TO '&pw'; .LOGON h/u,&pw; "
            ".DISPLAY '&a &b' FILE *; /* &a */"),
           ".SET pw TO 'hush'; /* .LOGON h/u,&pw; */",
           "/* .SET pw TO 'hush'; */ .SET pw TO 'x'; .LOGON h/u,\"&pw\";",
           ".SET pw TO 'hush' 'x' y; .LOGON h/u,&pw;",
           ".SET pw TO hush; .LOGON h/u,&pw;",
           ".SET pw TO 'hush'; .RUN FILE logon; .IF pw = 'hush'; .LOGTABLE x_&pw; .ENDIF;",
           ".SET pw TO 'hush'; .RUN FILE absent;",
           ".SET pw TO 'hush'; .LOGON h/u,&pw; .LOGTABLE a &pw;",
           ".SET pw TO 'hush'; .LOGTABLE a; .LOGON h/u,&pw; .BEGIN MLOAD TABLES x&pw; .DML LABEL l; DEL t;",
           ".IMPORT INFILE t AXSMOD k.so '-CONFIG sasl.password=hush S3AccessKey=\"a hush\"' x;",
           ".SET l TO '.LOGON h/u,hush'; &l;",
           ".ACCEPT pw FROM FILE secret; .LOGON h/u,&pw; .DISPLAY '&pw' FILE *;",
           ".LOGTABLE a; .LOGON h/u,p; MODIFY USER u AS PASSWORD = hush;",
       }) {
    TestJob job(text);
    job.With("logon", ".LOGON h/u,&pw;").With("secret", "'hush'");
    std::string shown = job.Problems();
    try {
      shown += Displayed(job) + job.Canonical();
    } catch (const Error& error) {
      shown += error.Describe();
      EXPECT_THROW(job.Read(), Error);
    }
    shown += job.log;
    EXPECT_EQ(shown.find("hush"), std::string::npos) << shown;
    EXPECT_EQ(shown.find("HUSH"), std::string::npos) << shown;
    for (const AcceptRequest& request : job.requests) EXPECT_TRUE(request.secret);
  }
}

TEST(Reader, HidesNoMoreThanThat) {
  TestJob job(
      ".SET pw TO 'x'; .SET db TO 'd'; .LOGTABLE &db..lg; .LOGON h/u,&pw; CT t (logon DATE, log INT);");
  job.Read();
  EXPECT_EQ(job.log,
            ".SET pw ****;\n.SET db TO 'd';\n.LOGTABLE &db..lg;\n-> .LOGTABLE d.lg;\n.LOGON ****;\nCT t "
            "(logon DATE, log INT);\n");
}

TEST(Reader, GoesOnAfterAMistakeAtATerminal) {
  TestJob job("");
  job.typed = {".logon h/u,p", "", "end loading;", "define a (char(1))", "file=x; show;"};
  Reader reader(job);
  EXPECT_TRUE(std::holds_alternative<Logon>(reader.Next().value().action));
  EXPECT_THROW(reader.Next(), Error);
  EXPECT_TRUE(std::holds_alternative<Notice>(reader.Next().value().action));
  EXPECT_EQ(std::get<ShowDefinitions>(reader.Next().value().action).source.file, "x");
  EXPECT_TRUE(std::get<Logoff>(reader.Next().value().action).implied);
  EXPECT_EQ(job.log, "> .logon ****\n> > end loading;\n> ... define a (char(1))\nfile=x;\nshow;\n");
}

}  // namespace
}  // namespace longshore::script
