// Proposes other ways for setmaxnreg to share a block's registers between two kinds of warpgroup.
#include "gpu/Architecture.h"
#include "suggest/Candidates.h"
#include "support/Identifiers.h"

namespace cuspill {
namespace {

constexpr StringRef instruction = "setmaxnreg";

/// The numbers and identifiers of a line, outside its comment.
std::vector<StringRef> wordsIn(StringRef line) {
  std::vector<StringRef> words;
  for (line = line.split("//").first; !(line = line.drop_until(isIdentifierCharacter)).empty();
       line = line.drop_front(words.back().size()))
    words.push_back(line.take_while(isIdentifierCharacter));
  return words;
}

/// Where the source spells one of the counts.
struct WrittenCount {
  Location place;
  /// Nothing but a setmaxnreg instruction uses it.
  bool isProved = false;
};

class CountFinder {
public:
  CountFinder(const Measurement &measured, const TrialSource &source)
      : measured(measured), source(source) {}

  /// It looks on the instruction's line, and then on the kernel's other lines that speak of
  /// registers. A name may have the count in several branches of an #if.
  std::vector<WrittenCount> find(const RegisterBudget &budget) const {
    const std::string count = std::to_string(budget.registers);
    std::vector<Location> lines{{budget.location.file, budget.location.line}};
    for (const auto &[file, numbers] : measured.sourceLines)
      for (const unsigned number : numbers)
        if (source.textFrom({file, number}).contains_insensitive("reg"))
          lines.push_back({file, number});
    for (const Location &line : lines) {
      const StringRef text = source.textFrom(line);
      if (const auto place = placeOf(count, line))
        return {{*place, text.contains(instruction)}};
      for (const StringRef word : wordsIn(text))
        if (auto named = definitionsOf(word, count); !named.empty())
          return named;
    }
    return {};
  }

private:
  /// The number must stand on the line exactly once.
  std::optional<Location> placeOf(StringRef count, Location line) const {
    const StringRef text = source.textFrom(line);
    const std::vector<StringRef> words = wordsIn(text);
    if (llvm::count(words, count) != 1)
      return std::nullopt;
    line.column = llvm::find(words, count)->data() - text.data() + 1;
    return line;
  }

  /// The lines that give the name that value, as a macro or as a constant.
  std::vector<WrittenCount> definitionsOf(StringRef name, StringRef count) const {
    std::vector<WrittenCount> places;
    bool hasOtherUse = false;
    unsigned uses = 0;
    for (const auto &[file, text] : source.texts) {
      const std::vector<StringRef> lines =
          linesOf(StringRef(text).contains(name) ? StringRef(text) : "");
      for (const auto [at, line] : llvm::enumerate(lines)) {
        const std::vector<StringRef> words = wordsIn(line);
        const auto mention = llvm::find(words, name);
        if (mention == words.end())
          continue;
        const bool defines =
            mention + 1 != words.end() && llvm::isDigit(mention[1].front()) &&
            (words.front() == "define" ||
             StringRef(mention->end(), mention[1].begin() - mention->end()).trim() == "=");
        hasOtherUse |= !defines && !line.contains(instruction);
        uses += defines ? 0 : 1;
        if (defines && mention[1] == count)
          places.push_back({{file, static_cast<unsigned>(at + 1),
                             static_cast<unsigned>(mention[1].data() - line.data() + 1)}});
      }
    }
    for (WrittenCount &place : places)
      place.isProved = !hasOtherUse && uses == 1;
    return places;
  }

  const Measurement &measured;
  const TrialSource &source;
};

/// The lower and the higher count.
using Split = std::pair<unsigned, unsigned>;

/// A warpgroup may be missing from a block, or skip its setmaxnreg. It then frees or takes nothing.
bool needsEveryWarpgroup(Split today, Split proposed, unsigned lows, unsigned highs,
                         unsigned entry) {
  for (unsigned freeing = 0; freeing < lows; ++freeing)
    for (unsigned taking = 1; taking <= highs; ++taking) {
      const auto fits = [&](Split split) {
        return freeing * split.first + taking * split.second <= (freeing + taking) * entry;
      };
      if (fits(today) && !fits(proposed))
        return true;
    }
  return false;
}

} // namespace

std::vector<Rewrite> budgetSplits(const TargetFacts &facts, const TrialSource &source) {
  constexpr unsigned fewest = 24;
  constexpr unsigned most = 256;
  constexpr size_t mostSplits = 6;
  const Measurement &measured = *facts.measured;
  const auto groups =
      llvm::ArrayRef(measured.warpgroupBudgets).take_front(facts.bounds.maxThreads / warpgroupSize);
  if (measured.budgets.size() != 2 || groups.empty() || llvm::is_contained(groups, 0U))
    return {};
  const auto [low, high] = std::ranges::minmax(measured.budgets, {}, &RegisterBudget::registers);
  const unsigned lows = llvm::count(groups, low.registers);
  const unsigned highs = groups.size() - lows;
  const CountFinder finder(measured, source);
  const std::vector<WrittenCount> lowTexts = finder.find(low);
  const std::vector<WrittenCount> highTexts = finder.find(high);
  if (lows == 0 || highs == 0 || lowTexts.empty() || highTexts.empty())
    return {};
  const auto nearest = [](llvm::ArrayRef<WrittenCount> texts, const WrittenCount &other) {
    return std::ranges::min_element(texts, {}, [&](const WrittenCount &text) {
      return std::abs(int64_t{text.place.line} - other.place.line);
    });
  };
  const WrittenCount *lowText = nearest(lowTexts, highTexts.back());
  const WrittenCount *highText = nearest(highTexts, *lowText);

  // Each split uses all of the block's registers. One count must stay below the count at entry.
  const unsigned entry = llvm::alignTo(measured.registers, registerStep);
  std::map<unsigned, unsigned> lowByHigh;
  for (unsigned lower = fewest; lower <= entry; lower += registerStep)
    lowByHigh[std::min<unsigned>(
        llvm::alignDown((entry * (lows + highs) - lower * lows) / highs, registerStep), most)] =
        lower;
  const bool lowSpills = facts.bindingCap().registers == low.registers;
  std::vector<Split> splits;
  for (const auto &[higher, lower] : lowByHigh)
    if (lowSpills ? lower > low.registers : higher > high.registers)
      splits.emplace_back(lower, higher);
  if (lowSpills) // The nearest to today's come first.
    std::ranges::reverse(splits);

  std::vector<Rewrite> found;
  for (const auto &[lower, higher] : llvm::ArrayRef(splits).take_front(mostSplits)) {
    Rewrite &rewrite = found.emplace_back(
        Rewrite{Rewrite::Kind::BudgetSplit,
                {formatted("Change the setmaxnreg counts from {0} and {1} to {2} and {3}",
                           low.registers, high.registers, lower, higher)}});
    if (needsEveryWarpgroup({low.registers, high.registers}, {lower, higher}, lows, highs, entry))
      rewrite.require(
          {Promise::Kind::Residency,
           formatted("all {0} warpgroups that lower their count do so in every block", lows)});
    for (const auto &[text, was, is] :
         {std::tuple(*lowText, low.registers, lower), {*highText, high.registers, higher}}) {
      if (was == is)
        continue;
      rewrite.fix.edits.push_back(
          {text.place, static_cast<unsigned>(std::to_string(was).size()), std::to_string(is)});
      if (!text.isProved)
        rewrite.require({Promise::Kind::NoOtherUse, "only setmaxnreg uses those numbers"});
    }
  }
  return found;
}

} // namespace cuspill
