// Replaces each run-time index of a local array with an unrolled loop of selects. Every index is
// then a constant, so the array can stay in registers.
#include "rewrite/Rules.h"

#include "rewrite/SelectSite.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/xxhash.h>

namespace cuspill {
namespace {

/// Writes the new code. It loads each element before it selects, since the optimiser would turn a
/// select between elements back into a select between their addresses.
class SelectWriter {
public:
  /// `code` has all that the sites name. They must be in the order of the text, the outer first.
  SelectWriter(const clang::Stmt *code, llvm::ArrayRef<SelectSite> sites,
               const SourceEditor &editor)
      : sites(sites), editor(editor) {
    llvm::StringSet<> taken;
    const auto visit = [&](StatementPath path) {
      if (const auto *reference = llvm::dyn_cast<clang::DeclRefExpr>(path.back()))
        taken.insert(reference->getDecl()->getNameAsString());
      else if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(path.back()))
        taken.insert(member->getMemberDecl()->getNameAsString());
    };
    forEachStatement(code, visit, Lambdas::Enter);
    for (std::string *name : {&wanted, &slot, &picked, &held, &operand})
      while (taken.contains(*name) || editor.ast.Idents.get(*name).hadMacroDefinition() ||
             llvm::any_of(
                 sites, [&](const SelectSite &site) { return site.replaced.text.contains(*name); }))
        *name += "_";
  }

  std::string replacementOf(const SelectSite &site) const {
    const std::string indent = "\n" + editor.indentOf(site.replaced.start);
    const std::string index =
        formatted(site.indexHasComma ? "({0})" : "{0}", rewritten(site.index, site));
    Strings lines{formatted("auto {0} = {1};", picked, elementOf(site, "0"))};
    addLoop(site, 1, formatted("{0} = {1} == {2} ? {3} : {0};", picked, slot, wanted, held), lines);
    const auto block = [&] {
      return "{" + indent + "  " + llvm::join(lines, indent + "  ") + indent + "}";
    };
    if (!site.isUpdate) {
      lines.push_back(formatted("return {0};", picked));
      const std::string call = formatted("[&](int {0}) {1}({2})", wanted, block(), index);
      return followsBracket(site) ? "(" + call + ")" : call; // "[[" would open an attribute.
    }
    lines.insert(lines.begin(), formatted("const int {0} = {1};", wanted, index));
    if (site.operandFirst)
      lines.insert(lines.begin(),
                   formatted("const auto {0} = {1};", operand, rewritten(site.operand, site)));
    lines.push_back(updateOfCopy(site));
    addLoop(site, 0,
            formatted("{0} = {1} == {2} ? {3} : {4};", elementOf(site, slot), slot, wanted, picked,
                      held),
            lines);
    return block();
  }

private:
  static StringRef between(const char *from, const char *to) {
    return {from, static_cast<size_t>(to - from)};
  }

  static std::string elementOf(const SelectSite &site, StringRef position) {
    return formatted("{0}[{1}]{2}", site.head, position, site.tail);
  }

  bool followsBracket(const SelectSite &site) const {
    const auto [file, offset] = editor.sources.getDecomposedLoc(site.replaced.start);
    return editor.sources.getBufferData(file).take_front(offset).rtrim().ends_with("[");
  }

  void addLoop(const SelectSite &site, int from, const std::string &assignment,
               Strings &lines) const {
    llvm::append_values(
        lines, "#pragma unroll",
        formatted("for (int {0} = {1}; {0} < {2}; ++{0}) {{", slot, from, site.extent),
        formatted("  const auto {0} = {1};", held, elementOf(site, slot)), "  " + assignment, "}");
  }

  std::string updateOfCopy(const SelectSite &site) const {
    const StringRef statement = site.replaced.text;
    const std::string start = between(statement.begin(), site.element.begin()).str() + picked;
    if (site.operand.empty())
      return start + between(site.element.end(), statement.end()).str();
    return formatted("{0}{1}{2}{3}", start, between(site.element.end(), site.operand.begin()),
                     site.operandFirst ? operand : rewritten(site.operand, site),
                     between(site.operand.end(), statement.end()));
  }

  /// A part of a site's text, with the sites in it replaced.
  std::string rewritten(StringRef text, const SelectSite &around) const {
    std::string result;
    for (const SelectSite &site : sites)
      if (const StringRef inner = site.replaced.text;
          &site != &around && inner.begin() >= text.begin() && inner.end() <= text.end()) {
        result += between(text.begin(), inner.begin()).str() +
                  replaceAll(replacementOf(site), "\n", "\n  ");
        text = between(inner.end(), text.end());
      }
    return result + text.str();
  }

  llvm::ArrayRef<SelectSite> sites;
  const SourceEditor &editor;
  std::string wanted = "wanted";
  std::string slot = "slot";
  std::string picked = "picked";
  std::string held = "element";
  std::string operand = "operand";
};

/// The innermost statement that has the access.
const clang::Stmt *statementOf(const ArrayAccess &access) {
  return *llvm::find_if(llvm::reverse(access.path), std::not_fn(llvm::IsaPred<clang::Expr>)).base();
}

/// Returns nothing if an access cannot be rewritten.
std::optional<Rewrite> selectsFor(llvm::ArrayRef<const IndexedArray *> arrays,
                                  const SourceEditor &editor) {
  Rewrite rewrite{.kind = Rewrite::Kind::Selects};
  std::vector<SelectSite> sites;
  Strings names;
  for (const IndexedArray *array : arrays) {
    names.push_back(formatted("'{0}'", array->variable->getName()));
    for (const ArrayAccess &access : array->accesses) {
      const auto site = selectSiteOf(*array, access, editor);
      // Two run-time subscripts of one element would need selects of selects.
      if (!site || llvm::any_of(sites, [&](const SelectSite &other) {
            return other.element.data() == site->element.data();
          }))
        return std::nullopt;
      sites.push_back(*site);
      rewrite.fix.premises.push_back(readingForSelects(*array, access, editor).premise);
    }
    if (array->escapes)
      rewrite.require(array->promise());
  }
  std::ranges::sort(sites, {}, [](const SelectSite &site) {
    return std::pair(site.replaced.text.begin(), ~site.replaced.text.size());
  });

  const clang::FunctionDecl &function = *arrays.front()->function;
  const SelectWriter writer(function.getBody(), sites, editor);
  const char *done = nullptr;
  for (const SelectSite &site : sites) {
    if (done != nullptr && site.replaced.text.begin() < done)
      continue;
    done = site.replaced.text.end();
    const std::string text = writer.replacementOf(site);
    const auto edits = mayRunOnHost(function) ? editor.replaceOnDevice(site.replaced, text)
                                              : editor.replace(site.replaced, text);
    if (edits.empty())
      return std::nullopt;
    llvm::append_range(rewrite.fix.edits, edits);
  }
  rewrite.fix.title = formatted("Index {0} through unrolled selects", listed(names));
  if (arrays.size() == 1)
    rewrite.about = editor.at(arrays.front()->variable->getLocation());
  return rewrite;
}

} // namespace

Reading readingForSelects(const IndexedArray &array, const ArrayAccess &access,
                          const SourceEditor &editor) {
  const auto site = selectSiteOf(array, access, editor);
  const uint64_t form =
      site ? llvm::xxh3_64bits(
                 SelectWriter(statementOf(access), *site, editor).replacementOf(*site)) +
                 mayRunOnHost(*array.function)
           : 0;
  return {{Premise::Kind::Selects, access.place(editor), form}, array.promise()};
}

std::optional<Rewrite> proposeSelects(const IndexedArray &array, const SourceEditor &editor) {
  return selectsFor(&array, editor);
}

std::optional<Rewrite> proposeJointSelects(const ArraysSite &site, const SourceEditor &editor) {
  std::vector<const IndexedArray *> arrays;
  for (const IndexedArray &array : site.arrays)
    if (site.arrays.size() > 1 && proposeSelects(array, editor))
      arrays.push_back(&array);
  return arrays.size() > 1 ? selectsFor(arrays, editor) : std::nullopt;
}

} // namespace cuspill
