#include "baseline/Identity.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace cuspill {
namespace {

std::string looseSignature(const RecordRef &r) {
  return withoutLambdaDetails(r.kernel->id.signature);
}
std::string looseName(const RecordRef &r) { return withoutLambdaDetails(r.kernel->id.name); }

bool sameFigures(const KernelRecord &a, const KernelRecord &b) {
  return llvm::all_of(a.targets, [&](const TargetRecord &target) {
    return llvm::all_of(b.targets, [&](const TargetRecord &other) {
      return other.target != target.target || other.figures == target.figures;
    });
  });
}

class Matcher {
public:
  using Key = llvm::function_ref<Strings(const RecordRef &)>;

  Matcher(llvm::ArrayRef<RecordRef> current, llvm::ArrayRef<RecordRef> former)
      : matches(current.size()), current(current), former(former), taken(former.size()) {}

  /// Pairs the kernels that are left and have equal keys. An empty key pairs with nothing.
  void pairBy(Key key, Key formerKey, bool onlyIfAlone = false) {
    std::map<Strings, Group> groups;
    for (size_t at = 0; at < current.size(); ++at)
      if (!matches[at])
        groups[key(current[at])].current.push_back(at);
    for (size_t at = 0; at < former.size(); ++at)
      if (!taken[at])
        groups[formerKey(former[at])].former.push_back(at);
    groups.erase(Strings());
    for (const Group &group : llvm::make_second_range(groups))
      if (!onlyIfAlone || (group.current.size() == 1 && group.former.size() == 1))
        pairWithin(group);
  }
  void pairBy(Key key) { pairBy(key, key); }

  /// The same definition, compiled once more than before: with other flags, or from another source.
  void shareDefinitions() {
    std::map<Strings, size_t> definitions;
    const auto key = [](const RecordRef &r) {
      return Strings{r.kernel->file, r.kernel->id.signature};
    };
    for (size_t at = 0; at < former.size(); ++at)
      definitions.try_emplace(key(former[at]), at);
    for (size_t at = 0; at < current.size(); ++at) {
      const auto same = definitions.find(key(current[at]));
      if (matches[at] || same == definitions.end())
        continue;
      const UnitRecord &now = *current[at].unit;
      const UnitRecord &then = *former[same->second].unit;
      if (now.source != then.source || now.flags != then.flags)
        matches[at] = same->second;
    }
  }

  std::vector<std::optional<size_t>> matches;

private:
  struct Group {
    std::vector<size_t> current;
    std::vector<size_t> former;
  };

  /// Lambdas are numbered in order, so a new one renames those after it: equal figures say more
  /// than an equal name.
  void pairWithin(const Group &group) {
    struct Pair {
      std::tuple<bool, bool, unsigned> likeness;
      size_t current;
      size_t former;
    };
    std::vector<Pair> pairs;
    for (const size_t now : group.current)
      for (const size_t then : group.former) {
        const KernelRecord &a = *current[now].kernel;
        const KernelRecord &b = *former[then].kernel;
        pairs.push_back({{sameFigures(a, b), a.id == b.id,
                          similarity(a.id.signature, b.id.signature, "<>(),:*& ")},
                         now,
                         then});
      }
    std::ranges::stable_sort(pairs, std::greater(), &Pair::likeness);
    for (const Pair &pair : pairs)
      if (!matches[pair.current] && !taken[pair.former]) {
        matches[pair.current] = pair.former;
        taken[pair.former] = true;
      }
  }

  llvm::ArrayRef<RecordRef> current;
  llvm::ArrayRef<RecordRef> former;
  std::vector<bool> taken;
};

} // namespace

std::vector<std::optional<size_t>>
matchKernels(llvm::ArrayRef<RecordRef> current, llvm::ArrayRef<RecordRef> former,
             llvm::function_ref<bool(const RecordRef &)> mayHaveMoved) {
  Matcher matcher(current, former);
  matcher.pairBy([](const RecordRef &r) {
    return Strings{r.unit->source, looseSignature(r), llvm::join(r.unit->flags, " ")};
  });
  matcher.pairBy([](const RecordRef &r) { return Strings{r.unit->source, looseSignature(r)}; });
  matcher.pairBy([](const RecordRef &r) { return Strings{r.unit->source, looseName(r)}; });
  for (const auto name : {looseSignature, looseName})
    matcher.pairBy(
        [&](const RecordRef &r) { return Strings{name(r)}; },
        [&](const RecordRef &r) { return mayHaveMoved(r) ? Strings{name(r)} : Strings(); });
  matcher.shareDefinitions();

  // A library's upgrade moves its kernels between namespaces and changes their template arguments.
  const auto byTemplate = [](const RecordRef &r) {
    return Strings{r.unit->source, unqualifiedName(r.kernel->id.name)};
  };
  matcher.pairBy(
      [&](const RecordRef &r) { return r.kernel->file.empty() ? byTemplate(r) : Strings(); });
  // One instantiation gone and one come is an edit of a template argument, such as a tile size.
  matcher.pairBy(byTemplate, byTemplate, /*onlyIfAlone=*/true);
  return std::move(matcher.matches);
}

unsigned similarity(StringRef a, StringRef b, StringRef separators) {
  std::array<llvm::SmallVector<StringRef>, 2> parts;
  llvm::SplitString(a, parts[0], separators);
  llvm::SplitString(b, parts[1], separators);
  llvm::sort(parts[0]);
  llvm::sort(parts[1]);
  std::vector<StringRef> shared;
  std::ranges::set_intersection(parts[0], parts[1], std::back_inserter(shared));
  return 200 * shared.size() / std::max<size_t>(parts[0].size() + parts[1].size(), 1);
}

} // namespace cuspill
