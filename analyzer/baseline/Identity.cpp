#include "baseline/Identity.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace cuspill {
namespace {

std::string looseSignature(const RecordRef &r) {
  return withoutLambdaDetails(r.kernel->id.signature);
}
std::string looseName(const RecordRef &r) { return withoutLambdaDetails(r.kernel->id.name); }

bool runsCallable(const RecordRef &r) {
  return !r.kernel->label.empty() || hasLambda(r.kernel->id.name);
}

/// Without Clang a label lacks its loop's name, so it is no evidence.
StringRef labelOf(const RecordRef &r) {
  return r.target->attributed ? StringRef(r.kernel->label) : "";
}

/// Their signatures are alike, since those leave out which lambda of a function it is.
bool areOtherCallables(const RecordRef &a, const RecordRef &b) {
  return !labelOf(a).empty() && !labelOf(b).empty() && labelOf(a) != labelOf(b);
}

/// In percent; absent if a record has no sketches. The source text tells unrelated kernels apart
/// better than the PTX does, in which all kernels share their loads, indices and branches.
std::optional<unsigned> codeSimilarity(const RecordRef &a, const RecordRef &b) {
  constexpr unsigned sharedByAnyTwo = 40;
  const auto operations = a.kernel->operations.similarityTo(b.kernel->operations);
  const auto wording = a.kernel->wording.similarityTo(b.kernel->wording);
  if (operations && wording)
    return (*operations + 2 * *wording) / 3;
  if (operations)
    return (std::max(*operations, sharedByAnyTwo) - sharedByAnyTwo) * 100 / (100 - sharedByAnyTwo);
  return std::nullopt;
}

/// Below this, two kernels of different names are different kernels.
constexpr unsigned leastSimilarity = 55;
/// A wrong pair could let a new kernel inherit the right to spill, so that takes more.
constexpr unsigned leastSimilarityToInheritSpill = 72;

int distanceBetween(const ResourceUsage &a, const ResourceUsage &b) {
  const auto weight = [](const ResourceUsage &usage) {
    return static_cast<int>(4 * usage.registers + usage.stackBytes) + usage.spillStoreBytes;
  };
  return a == b ? 0 : 1 + std::abs(weight(a) - weight(b));
}

class Matcher {
public:
  using Key = llvm::function_ref<Strings(const RecordRef &)>;
  struct Group {
    std::vector<size_t> current;
    std::vector<size_t> former;
  };

  Matcher(llvm::ArrayRef<RecordRef> current, llvm::ArrayRef<RecordRef> former)
      : matches(current.size()), current(current), former(former), taken(former.size()) {}

  /// The kernels that are left on both sides and have equal keys. An empty key joins no group.
  std::vector<Group> groupsBy(Key key, Key formerKey) const {
    std::map<Strings, Group> groups;
    for (size_t at = 0; at < current.size(); ++at)
      if (!matches[at])
        groups[key(current[at])].current.push_back(at);
    groups.erase(Strings());
    for (size_t at = 0; at < former.size() && !groups.empty(); ++at)
      if (const auto group = taken[at] ? groups.end() : groups.find(formerKey(former[at]));
          group != groups.end())
        group->second.former.push_back(at);
    std::vector<Group> found;
    for (Group &group : llvm::make_second_range(groups))
      if (!group.former.empty())
        found.push_back(std::move(group));
    return found;
  }

  void pairBy(Key key, Key formerKey, unsigned least = 0) {
    for (const Group &group : groupsBy(key, formerKey))
      pairWithin(group, least);
  }
  void pairBy(Key key) { pairBy(key, key); }

  /// Instantiations that have taken the place of others are each held to the worst of those.
  void pairReplacements(Key key, Key formerKey) {
    for (const Group &group : groupsBy(key, formerKey)) {
      pairWithin(group, 0);
      const std::vector<size_t> replaced = worstFirst(group.former);

      for (const size_t now : group.current)
        matches[now] = {matches[now] ? matches[now]->former : replaced.front(), replaced,
                        /*additional=*/!matches[now]};
    }
  }

  /// The same definition, compiled once more than before: with other flags, or from another source.
  void shareDefinitions() {
    const auto key = [](const RecordRef &r) {
      return Strings{r.target->fromBinary ? r.unit->source : r.kernel->file,
                     r.kernel->id.signature};
    };
    std::map<Strings, std::vector<size_t>> definitions;
    for (size_t at = 0; at < former.size(); ++at)
      definitions[key(former[at])].push_back(at);
    for (size_t at = 0; at < current.size(); ++at) {
      const auto same = matches[at] ? definitions.end() : definitions.find(key(current[at]));
      if (same == definitions.end())
        continue;
      const UnitRecord &now = *current[at].unit;
      std::vector<size_t> known = same->second;
      // One binary has a copy from each of its sources, and those may differ. A new lambda is no
      // copy of the one whose number it has taken.
      const bool isCopy = current[at].target->fromBinary && !runsCallable(current[at]);
      llvm::erase_if(known, [&](size_t then) {
        return !isCopy && now.source == former[then].unit->source &&
               now.flags == former[then].unit->flags;
      });
      if (known = worstFirst(known); !known.empty())
        matches[at] = {known.front(), known,
                       isCopy || now.source != former[known.front()].unit->source};
    }
  }

  std::vector<std::optional<Match>> matches;

private:
  void pair(size_t now, size_t then) {
    matches[now] = {then};
    taken[then] = true;
  }

  /// Of those with equal figures it keeps one.
  std::vector<size_t> worstFirst(std::vector<size_t> positions) const {
    const auto costOf = [&](size_t at) {
      const TargetRecord &record = *former[at].target;
      return std::tuple(record.spillBytes(), record.figures.stackBytes, record.figures);
    };
    std::ranges::stable_sort(positions, std::greater(), costOf);
    positions.erase(std::ranges::unique(positions, {}, costOf).begin(), positions.end());
    return positions;
  }

  /// Returns the kernels that are left.
  Group pairEqualCode(const Group &group) {
    for (const bool byNameToo : {true, false}) {
      const auto key = [&](const RecordRef &r) {
        return std::pair<StringRef, StringRef>(r.target->fingerprint,
                                               byNameToo ? StringRef(r.kernel->id.signature) : "");
      };
      std::multimap<std::pair<StringRef, StringRef>, size_t> open;
      for (const size_t then : group.former)
        if (!taken[then] && !former[then].target->fingerprint.empty())
          open.emplace(key(former[then]), then);
      for (const size_t now : group.current)
        if (const auto [same, end] = open.equal_range(key(current[now]));
            !matches[now] && same != end) {
          pair(now, same->second);
          open.erase(same);
        }
    }
    Group left = group;
    llvm::erase_if(left.current, [&](size_t now) { return matches[now].has_value(); });
    llvm::erase_if(left.former, [&](size_t then) { return taken[then]; });
    return left;
  }

  /// Lambdas are numbered in order, so a new one renames those after it. Their code therefore says
  /// more than their names, which count only if there are as many as before.
  void pairWithin(const Group &whole, unsigned least) {
    constexpr size_t mostPairs = 4'000'000;
    const Group group = pairEqualCode(whole);
    const bool numbersHold = whole.current.size() == whole.former.size();
    struct Pair {
      std::tuple<unsigned, bool, bool, unsigned, int> likeness;
      size_t current;
      size_t former;
    };
    std::vector<Pair> pairs;
    for (const size_t now : group.current)
      for (const size_t then :
           llvm::ArrayRef(group.former).take_front(mostPairs / group.current.size() + 1)) {
        const RecordRef &a = current[now];
        const RecordRef &b = former[then];
        const unsigned code = codeSimilarity(a, b).value_or(0);
        const unsigned needed = areOtherCallables(a, b) ? leastSimilarity : least;
        if (code < needed ||
            (needed > 0 && b.target->spillBytes() > 0 && code < leastSimilarityToInheritSpill))
          continue;
        const int distance = distanceBetween(a.target->figures, b.target->figures);
        pairs.push_back({{code, distance == 0, numbersHold && a.kernel->id == b.kernel->id,
                          similarity(looseSignature(a), looseSignature(b), "<>(),:*& "), -distance},
                         now,
                         then});
      }
    std::ranges::stable_sort(pairs, std::greater(), &Pair::likeness);
    for (const Pair &each : pairs)
      if (!matches[each.current] && !taken[each.former])
        pair(each.current, each.former);
  }

  llvm::ArrayRef<RecordRef> current;
  llvm::ArrayRef<RecordRef> former;
  std::vector<bool> taken;
};

} // namespace

std::vector<std::optional<Match>>
matchKernels(llvm::ArrayRef<RecordRef> current, llvm::ArrayRef<RecordRef> former,
             llvm::function_ref<bool(const RecordRef &)> mayHaveMoved) {
  Matcher matcher(current, former);
  const auto inOneSource = [](auto key) {
    return [key](const RecordRef &r) {
      Strings parts = key(r);
      if (!parts.empty())
        parts.push_back(r.unit->source);
      return parts;
    };
  };
  const auto ifMovable = [&](auto key) {
    return [&, key](const RecordRef &r) { return mayHaveMoved(r) ? key(r) : Strings(); };
  };
  const auto bySignature = [](const RecordRef &r) { return Strings{looseSignature(r)}; };
  const auto byName = [](const RecordRef &r) { return Strings{looseName(r)}; };
  const auto byTemplate = [](const RecordRef &r) {
    return Strings{unqualifiedName(r.kernel->id.name)};
  };
  const auto byCode = [](const RecordRef &r) {
    return r.target->fingerprint.empty() ? Strings() : Strings{r.target->fingerprint};
  };

  // Several members of a library may each have a kernel of one name.
  matcher.pairBy(inOneSource([](const RecordRef &r) {
    return r.target->fromBinary ? Strings{looseSignature(r), r.kernel->file} : Strings();
  }));

  // A lambda's name is its label. The launcher may change with the size of what it captures.
  const auto byLabel = [](auto key) {
    return [key](const RecordRef &r) {
      return labelOf(r).empty() ? Strings() : Strings{r.kernel->label, key(r)};
    };
  };
  matcher.pairBy(inOneSource(byLabel(
      [](const RecordRef &r) { return looseSignature(r) + llvm::join(r.unit->flags, " "); })));
  matcher.pairBy(inOneSource(byLabel(looseSignature)));
  matcher.pairBy(
      inOneSource(byLabel([](const RecordRef &r) { return unqualifiedName(r.kernel->id.name); })));
  matcher.pairBy(inOneSource(byLabel([](const RecordRef &) { return std::string(); })));

  matcher.pairBy(inOneSource([](const RecordRef &r) {
    return Strings{looseSignature(r), llvm::join(r.unit->flags, " ")};
  }));
  matcher.pairBy(inOneSource(bySignature));
  matcher.pairBy(inOneSource(byName));
  matcher.pairBy(byLabel(looseName), ifMovable(byLabel(looseName)));
  matcher.pairBy(bySignature, ifMovable(bySignature));
  matcher.pairBy(byName, ifMovable(byName));
  matcher.pairBy(inOneSource(byCode));
  matcher.pairBy(byCode, ifMovable(byCode));

  // A library's upgrade moves its kernels between namespaces and changes their template arguments.
  matcher.pairBy(inOneSource([&](const RecordRef &r) {
    return r.kernel->file.empty() && !runsCallable(r) ? byTemplate(r) : Strings();
  }));
  // The instantiations of a generic kernel with different callables have nothing in common.
  const auto byOwnTemplate = [&](const RecordRef &r) {
    return runsCallable(r) ? Strings() : byTemplate(r);
  };
  matcher.pairReplacements(inOneSource(byOwnTemplate), inOneSource(byOwnTemplate));
  matcher.shareDefinitions();
  const auto byDefinition = [&](const RecordRef &r) {
    return StringRef(r.kernel->id.name).ends_with(">") && !r.kernel->file.empty() ? byOwnTemplate(r)
                                                                                  : Strings();
  };
  matcher.pairReplacements(byDefinition, ifMovable(byDefinition));

  const auto byNothing = [](const RecordRef &) { return Strings{""}; };
  matcher.pairBy(inOneSource(byNothing), inOneSource(byNothing), leastSimilarity);
  matcher.pairBy(byNothing, ifMovable(byNothing), leastSimilarity);

  // A record of version 1 has no sketches. Equal figures and parameters stand in for equal code.
  const auto unsketched = [](auto key) {
    return [key](const RecordRef &r) { return r.kernel->operations.empty() ? key(r) : Strings(); };
  };
  const auto byFigures = inOneSource([](const RecordRef &r) {
    const ResourceUsage &usage = r.target->figures;
    return Strings{StringRef(r.kernel->id.signature).rsplit('(').second.str(),
                   formatted("{0} {1} {2} {3} {4}", usage.registers, usage.stackBytes,
                             usage.sharedBytes, usage.spillStoreBytes, usage.spillLoadBytes)};
  });
  matcher.pairBy(byFigures, unsketched(byFigures));
  matcher.pairBy(inOneSource(byTemplate), unsketched(inOneSource(byTemplate)));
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
