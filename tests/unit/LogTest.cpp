#include "support/Log.h"
#include "support/Cache.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

class Log : public testing::Test {
protected:
  Log() {
    setLogSink([this](StringRef line) { lines.push_back(line.str()); });
  }
  ~Log() override { setLogSink(nullptr); }

  Strings lines;
};

TEST_F(Log, TakesOneLineAtATimeAndKeepsControlCharactersOut) {
  vlog("first {0}\nsecond \x1b[2J", 1);
  EXPECT_THAT(lines, ElementsAre("first 1", "second \\x1b[2J"));
  setLogSink(nullptr);
  vlog("unheard");
  EXPECT_THAT(lines, SizeIs(2));
}

TEST_F(Log, HasEachErrorThatIsRecoveredFromButNoAbsentFile) {
  const Sandbox sandbox;
  EXPECT_EQ(valueOrLog(Expected<int>(7), "unused"), 7);
  EXPECT_EQ(readIfPresent(sandbox.path("absent")), std::nullopt);
  EXPECT_THAT(lines, IsEmpty());
  EXPECT_EQ(valueOrLog(Expected<int>(failure("the cause")), "the step"), std::nullopt);
  sandbox.write("file", "");
  Cache(sandbox.path("file/cache")).put("key", "value");
  EXPECT_THAT(lines, ElementsAre("the step: the cause", AllOf(HasSubstr("cannot create the cache"),
                                                              HasSubstr("Not a directory"))));
}

TEST_F(Log, HasEachCommandWithItsStatus) {
  EXPECT_EQ(must(run({{"sh", "-c", "exit 3"}, "/"})).status, 3);
  EXPECT_THAT(lines, ElementsAre(HasSubstr("runs in /: sh -c \"exit 3\""),
                                 HasSubstr("(sh) ended with status 3")));
}

} // namespace
} // namespace cuspill::test
