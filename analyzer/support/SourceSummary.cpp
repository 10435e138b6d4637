#include "support/SourceSummary.h"

#include "support/Cache.h"
#include "support/Log.h"

#include <llvm/ADT/StringMap.h>

#include <chrono>
#include <clang/Lex/DependencyDirectivesScanner.h>
#include <mutex>
#include <sys/stat.h>

namespace cuspill {
namespace {

int64_t changeTimeIn(const struct stat &status) {
  return status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
}

namespace scan = clang::dependency_directives_scan;

/// The preprocessor directives of a text, as Clang's dependency scanner finds them.
class Directives {
public:
  explicit Directives(StringRef bytes) : text(bytes) { // The lexer needs the copy's final null.
    if (clang::scanSourceForDependencyDirectives(text, tokens, directives))
      vlog("the scan for #include directives failed; a file is taken to include any other");
    else
      complete = true;
  }

  std::vector<IncludeLine> includes() const {
    if (!complete)
      return {IncludeLine{.line = 1}};
    std::vector<IncludeLine> found;
    size_t line = 1;
    size_t counted = 0;
    for (const scan::Directive &directive : directives) {
      constexpr size_t operand = 2; // It follows the hash and the keyword.
      if (!llvm::is_contained({scan::pp_include, scan::pp_include_next, scan::pp_import},
                              directive.Kind) ||
          directive.Tokens.size() <= operand)
        continue;
      const size_t offset = directive.Tokens.front().Offset;
      line += StringRef(text).slice(std::exchange(counted, offset), offset).count('\n');
      found.push_back({headerNameAt(directive.Tokens[operand]),
                       textFrom(directive.Tokens[operand]).starts_with('"'),
                       static_cast<unsigned>(line)});
    }
    return found;
  }

  /// Libraries wrap __has_include in a macro such as FMT_HAS_INCLUDE. Its uses count as probes, so
  /// the parameter that its definition hands on does not.
  Strings probed() const {
    const auto isProbe = [&](const scan::Token &token) {
      return spellingOf(token).contains_insensitive("has_include");
    };
    Strings names;
    for (const scan::Directive &directive : directives) {
      const llvm::ArrayRef<scan::Token> line = directive.Tokens;
      const bool wraps = directive.Kind == scan::pp_define && line.size() > 4 && isProbe(line[2]) &&
                         spellingOf(line[3]) == "(";
      for (size_t at = 0; at + 2 < line.size(); ++at)
        if (isProbe(line[at]) && spellingOf(line[at + 1]) == "(" &&
            !(wraps && spellingOf(line[at + 2]) == spellingOf(line[4])))
          names.push_back(headerNameAt(line[at + 2]));
    }
    return names;
  }

private:
  StringRef spellingOf(const scan::Token &token) const {
    return StringRef(text).substr(token.Offset, token.Length);
  }

  /// A token starts with any line continuation that precedes it.
  StringRef textFrom(const scan::Token &token) const {
    return StringRef(text).substr(token.Offset).ltrim("\\\r\n");
  }

  /// Empty if the token opens no quotes or brackets.
  std::string headerNameAt(const scan::Token &token) const {
    const StringRef rest = textFrom(token);
    if (!rest.starts_with("<") && !rest.starts_with("\""))
      return "";
    return rest.slice(1, rest.find_first_of(rest.starts_with("<") ? ">\n" : "\"\n", 1)).str();
  }

  std::string text;
  llvm::SmallVector<scan::Token> tokens;
  llvm::SmallVector<scan::Directive> directives;
  bool complete = false;
};

SourceSummary summarise(const std::string &bytes, int64_t time) {
  const Directives directives(bytes);
  return {digest(bytes), directives.includes(), directives.probed(), time};
}

} // namespace

std::vector<IncludeLine> includeLinesIn(StringRef text) { return Directives(text).includes(); }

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
  const auto bytes = readIfPresent(path);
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
