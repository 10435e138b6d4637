#include "model/TemplateArguments.h"
#include "model/KernelName.h"
#include "support/Identifiers.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace cuspill {
namespace {

struct Argument {
  StringRef text;
  /// The unqualified name of the template, and the position among its arguments.
  StringRef owner;
  size_t position = 0;
};

/// A name, split into its outermost template arguments and the rest.
struct Term {
  /// "Solver::step".
  std::string head;
  std::vector<Argument> arguments;
};

/// The text with all that is between brackets blanked out, so that offsets stay the same.
std::string outlineOf(StringRef text) {
  std::string outline = text.str();
  unsigned angles = 0;
  unsigned parentheses = 0;
  for (char &c : outline) {
    const char own = c;
    parentheses -= own == ')' && parentheses > 0 ? 1 : 0;
    angles -= own == '>' && parentheses == 0 && angles > 0 ? 1 : 0;
    c = angles + parentheses == 0 ? own : '_';
    parentheses += own == '(' ? 1 : 0;
    angles += own == '<' && parentheses == 0 ? 1 : 0;
  }
  return outline;
}

Term split(StringRef name) {
  Term term;
  const std::string outline = outlineOf(name);
  size_t done = 0;
  for (size_t open = outline.find('<'); open != std::string::npos; open = outline.find('<', done)) {
    term.head += name.slice(done, open);
    done = std::min(outline.find('>', open), name.size() - 1) + 1;
    size_t word = open;
    while (word > 0 && isIdentifierCharacter(name[word - 1]))
      --word;
    const StringRef list = name.slice(open + 1, done - 1);
    const std::string commas = outlineOf(list);
    llvm::SmallVector<StringRef> parts;
    StringRef(commas).split(parts, ',');
    for (const auto [at, part] : llvm::enumerate(parts))
      if (const StringRef text = list.substr(part.begin() - commas.data(), part.size()).trim();
          !text.empty())
        term.arguments.push_back({text, name.slice(word, open), at});
  }
  term.head += name.substr(done);
  return term;
}

std::string withoutNamespaces(StringRef text) {
  std::string result;
  const std::string named = replaceAll(text, "(anonymous namespace)::", "");
  for (StringRef rest = named; !rest.empty();) {
    const StringRef word = rest.take_while(isIdentifierCharacter);
    const size_t length = std::max<size_t>(word.size(), 1);
    if (!word.empty() && rest.drop_front(length).starts_with("::"))
      rest = rest.drop_front(length + 2);
    else
      result += std::exchange(rest, rest.drop_front(length)).take_front(length);
  }
  return result;
}

std::string valueOf(StringRef text, const TemplateNames &known) {
  const std::string plain = withoutNamespaces(text);
  const auto found = std::ranges::find(known.enumerators, plain, &TemplateNames::Enumerator::value);
  return found == known.enumerators.end() ? plain : found->name;
}

std::string parameterOf(const Argument &argument, const TemplateNames &known) {
  const auto found =
      std::ranges::find(known.templates, argument.owner, &TemplateNames::Template::name);
  if (found == known.templates.end() || argument.position >= found->parameters.size())
    return "";
  return StringRef(found->parameters[argument.position]).trim('_').str();
}

/// Some of the names, each with its text at one place in their trees of arguments.
using Texts = std::map<size_t, StringRef>;

template <class Projection> size_t countDistinct(const Texts &texts, Projection project) {
  std::set<std::string> distinct;
  for (const StringRef text : llvm::make_second_range(texts))
    distinct.insert(std::string(project(text)));
  return distinct.size();
}

class Differences {
public:
  explicit Differences(const TemplateNames &known) : known(known) {}

  /// Compares the arguments of the texts that are instantiations of one template.
  void compareWithin(const Texts &texts) {
    llvm::MapVector<std::string, std::map<size_t, Term>, std::map<std::string, unsigned>>
        byTemplate;
    for (const auto &[member, text] : texts)
      byTemplate[withoutArguments(text)][member] = split(text);
    for (const auto &terms : llvm::make_second_range(byTemplate)) {
      const Term &longest = std::ranges::max_element(terms, {}, [](const auto &each) {
                              return each.second.arguments.size();
                            })->second;
      for (const auto [at, argument] : llvm::enumerate(longest.arguments)) {
        Texts inner;
        for (const auto &[member, term] : terms)
          inner[member] = at < term.arguments.size() ? term.arguments[at].text : noArgument;
        compare(inner, parameterOf(argument, known));
      }
    }
  }

  /// One entry for each place at which names differ, in the order of the arguments.
  std::vector<std::map<size_t, std::string>> places;

private:
  void compare(const Texts &texts, const std::string &parameter) {
    const size_t distinct = countDistinct(texts, std::identity());
    if (distinct < 2)
      return;
    const auto whole = [&](StringRef text) { return valueOf(text, known); };
    if (countDistinct(texts, whole) == distinct &&
        llvm::all_of(texts, [&](const auto &each) { return isShownWhole(each.second); })) {
      add(texts, parameter, whole);
      return;
    }
    const auto qualified = [](StringRef text) {
      return withoutArguments(text) + (text.ends_with(">") ? "<...>" : "");
    };
    const auto brief = [&](StringRef text) { return valueOf(qualified(text), known); };
    if (const size_t templates = countDistinct(texts, qualified); templates > 1)
      add(texts, parameter,
          [&, unambiguous = countDistinct(texts, brief) == templates](StringRef text) {
            return unambiguous ? brief(text) : qualified(text);
          });
    compareWithin(texts);
  }

  /// An argument with no name would say little outside the list that it is in.
  bool isShownWhole(StringRef text) const {
    constexpr size_t shortValue = 24;
    const size_t length = valueOf(text, known).size();
    return length <= shortValue ||
           (length <= 2 * shortValue &&
            llvm::all_of(split(text).arguments, [&](const Argument &argument) {
              return parameterOf(argument, known).empty();
            }));
  }

  void add(const Texts &texts, const std::string &parameter, const auto &spell) {
    auto &place = places.emplace_back();
    for (const auto &[member, text] : texts)
      place[member] = NamedArgument{parameter, spell(text)}.spelling();
  }

  const TemplateNames &known;
};

using Places = llvm::ArrayRef<std::map<size_t, std::string>>;

/// With `onlyNeeded`, a name gets an argument only if that tells it from one that is still alike.
std::vector<Strings> choose(Places places, size_t members, bool onlyNeeded) {
  std::vector<Strings> chosen(members);
  for (const auto &place : places) {
    std::map<Strings, std::set<StringRef>> values;
    for (const auto &[member, value] : place)
      values[chosen[member]].insert(value);
    for (const auto &[member, value] : place)
      if (!onlyNeeded || values.at(chosen[member]).size() > 1)
        chosen[member].push_back(value);
  }
  return chosen;
}

void collect(StringRef name, const TemplateNames &known, std::vector<NamedArgument> &all) {
  for (const Argument &argument : split(name).arguments) {
    for (const std::string &value :
         {valueOf(argument.text, known), argument.text.str(), withoutArguments(argument.text),
          valueOf(withoutArguments(argument.text), known)})
      all.push_back({parameterOf(argument, known), value});
    collect(argument.text, known, all);
  }
}

} // namespace

std::string withoutArguments(StringRef name) { return split(name).head; }

std::string withoutScope(StringRef name) {
  const size_t scope = outlineOf(name).rfind("::");
  return name.substr(scope == std::string::npos ? 0 : scope + 2).str();
}

std::vector<StringRef> outerArgumentsOf(StringRef name) {
  std::vector<StringRef> texts;
  for (const Argument &argument : split(name).arguments)
    texts.push_back(argument.text);
  return texts;
}

std::string withPlainLambdas(StringRef name) {
  if (!hasLambda(name))
    return name.str();
  const std::string text = replaceAll(withoutLambdaNumbers(name), "(anonymous namespace)::", "");
  const std::string outline = outlineOf(text);
  const size_t lambda = outline.rfind("'lambda'");
  if (lambda == std::string::npos) {
    std::string result = text;
    const std::vector<StringRef> arguments = outerArgumentsOf(text);
    for (const StringRef argument : llvm::reverse(arguments))
      result.replace(argument.begin() - text.data(), argument.size(), withPlainLambdas(argument));
    return result;
  }
  // A template's name has its return type before it, which may have parentheses of its own.
  const size_t scope = std::min({outline.find(")::"), outline.find(") const::"), lambda});
  const size_t end =
      scope == lambda ? lambda - std::min<size_t>(lambda, 2) : outline.rfind('(', scope);
  const size_t start = StringRef(outline).take_front(end).find_last_of(" *&") + 1;
  const StringRef parameters =
      StringRef(text).slice(outline.find('(', lambda), outline.find(')', lambda) + 1);
  return formatted("{0}::lambda{1}", withPlainLambdas(StringRef(text).slice(start, end)),
                   hasLambda(parameters) ? "(...)" : parameters);
}

std::vector<NamedArgument> argumentsIn(StringRef name, const TemplateNames &known) {
  std::vector<NamedArgument> all;
  collect(withPlainLambdas(name), known, all);
  return all;
}

Strings differingArguments(llvm::ArrayRef<std::string> fullNames, const TemplateNames &known,
                           size_t width) {
  Strings names;
  llvm::transform(fullNames, std::back_inserter(names), withPlainLambdas);
  Texts texts;
  for (const auto [at, name] : llvm::enumerate(names))
    texts[at] = name;
  Differences differences(known);
  differences.compareWithin(texts);
  Strings lists;
  for (const bool onlyNeeded : {false, true}) {
    lists.clear();
    for (const auto [name, chosen] :
         llvm::zip(names, choose(differences.places, names.size(), onlyNeeded))) {
      const std::vector<Argument> own = split(name).arguments;
      const bool all = chosen.size() == own.size() &&
                       llvm::all_of(llvm::zip(chosen, own), [&](const auto &pair) {
                         const auto &[shown, argument] = pair;
                         return shown.ends_with(valueOf(argument.text, known));
                       });
      lists.push_back(chosen.empty() ? ""
                                     : "<" + llvm::join(chosen, ", ") + (all ? ">" : ", ...>"));
    }
    if (llvm::all_of(lists, [&](StringRef list) { return list.size() <= width; }))
      break;
  }
  return lists;
}

} // namespace cuspill
