#include "model/Target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace cuspill {
namespace {

std::string spell(StringRef prefix, const Arch &arch) {
  return formatted("{0}{1}{2}", prefix, arch.number, StringRef(&arch.suffix, arch.suffix ? 1 : 0));
}

} // namespace

Expected<Arch> Arch::parse(StringRef text) {
  const llvm::Regex spelling(
      R"(^(sm|compute|lto)?[-_]?([1-9][0-9]?)\.?([0-9])([af]?)(-real|-virtual|\+ptx)?$)");
  const std::string lower = text.trim().lower();
  llvm::SmallVector<StringRef> parts;
  Arch arch;
  if (!spelling.match(lower, &parts) || !llvm::to_integer((parts[2] + parts[3]).str(), arch.number))
    return failure("'{0}' is not a GPU architecture; write it as sm_90, 90 or 9.0", text);
  arch.suffix = parts[4].empty() ? '\0' : parts[4].front();
  return arch;
}

Expected<std::vector<Arch>> Arch::parseList(StringRef text) {
  llvm::SmallVector<StringRef> names;
  llvm::SplitString(text, names, ",; \t");
  if (names.empty())
    names.push_back(text);
  std::vector<Arch> archs;
  for (const StringRef name : names) {
    auto arch = parse(name);
    if (!arch)
      return arch.takeError();
    archs.push_back(*arch);
  }
  return archs;
}

std::string Arch::name() const { return spell("sm_", *this); }
std::string Arch::virtualName() const { return spell("compute_", *this); }

Strings namesOf(llvm::ArrayRef<Arch> archs) {
  Strings names;
  for (const Arch &arch : archs)
    names.push_back(arch.name());
  return names;
}

std::string Target::release() const {
  return toolkit.substr(0, toolkit.find('.', toolkit.find('.') + 1));
}

std::string Target::label() const {
  if (!jit && ptx == arch)
    return arch.name();
  return formatted("{0} ({1}from {2})", arch.name(), jit ? "JIT " : "", ptx.virtualName());
}

} // namespace cuspill
