#include "support/SourceSummary.h"

#include "support/Cache.h"

#include <llvm/ADT/StringMap.h>

#include <chrono>
#include <mutex>
#include <sys/stat.h>

namespace cuspill {
namespace {

int64_t changeTimeIn(const struct stat &status) {
  return status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
}

SourceSummary summarise(const std::string &bytes, int64_t time) {
  SourceSummary summary{digest(bytes), includeLinesIn(bytes), {}, time};
  constexpr StringRef question = "__has_include";
  for (size_t at = bytes.find(question); at != std::string::npos;
       at = bytes.find(question, at + 1)) {
    StringRef name = StringRef(bytes).substr(at + question.size());
    name.consume_front("_next");
    if (name = name.ltrim(" \t"); !name.consume_front("("))
      continue;
    name = name.ltrim();
    const bool literal = name.starts_with("<") || name.starts_with("\"");
    summary.probed.push_back(literal ? name.slice(1, name.find_first_of(">\"\n", 1)).str() : "");
  }
  return summary;
}

} // namespace

std::vector<IncludeLine> includeLinesIn(StringRef text) {
  text.consume_front(byteOrderMark);
  std::vector<IncludeLine> found;
  for (auto [at, line] : llvm::enumerate(linesOf(text))) {
    StringRef rest = line.ltrim();
    if (!rest.consume_front("#"))
      continue;
    rest = rest.ltrim();
    if (!rest.consume_front("include_next") && !rest.consume_front("include"))
      continue;
    rest = rest.ltrim();
    const bool quoted = rest.starts_with("\"");
    const StringRef name =
        quoted || rest.starts_with("<") ? rest.drop_front().split(quoted ? '"' : '>').first : "";
    found.push_back({name.str(), quoted, static_cast<unsigned>(at + 1)});
  }
  return found;
}

std::shared_ptr<const SourceSummary> summaryOfSource(const std::string &path) {
  static std::mutex mutex;
  static llvm::StringMap<std::pair<ino_t, std::shared_ptr<const SourceSummary>>> known;
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode))
    return nullptr;
  const int64_t time = changeTimeIn(status);
  std::unique_lock lock(mutex);
  if (auto [inode, summary] = known.lookup(path);
      summary && inode == status.st_ino && summary->time == time)
    return summary;
  lock.unlock();

  // Within one tick of the file system's clock, a second change would have the same time.
  constexpr std::chrono::seconds longestTick{2};
  const bool settled = std::chrono::nanoseconds(time) + longestTick <
                       std::chrono::system_clock::now().time_since_epoch();
  const auto bytes = llvm::expectedToOptional(readBytes(path));
  auto summary = bytes ? std::make_shared<const SourceSummary>(summarise(*bytes, time)) : nullptr;
  lock.lock();
  if (settled)
    known[path] = {status.st_ino, summary};
  return summary;
}

bool includesFromRoot(const std::string &path, StringRef root) {
  const auto summary = summaryOfSource(path);
  return summary && llvm::any_of(summary->includes, [&](const IncludeLine &line) {
           return isWithin(line.name, root);
         });
}

int64_t changeTimeOf(const std::string &path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? changeTimeIn(status) : 0;
}

} // namespace cuspill
