#include "engine/DeviceLink.h"

#include "compile/Nvlink.h"
#include "model/KernelName.h"
#include "support/Files.h"
#include "support/Identifiers.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// Supplied by the driver or by the device runtime library.
bool isRuntimeSymbol(StringRef symbol) {
  return llvm::is_contained({"vprintf", "malloc", "free", "__assertfail"}, symbol) ||
         symbol.starts_with("__cuda") || symbol.starts_with("__nv") ||
         (symbol.starts_with("cuda") && symbol.size() > 4 && llvm::isUpper(symbol[4]));
}

bool sameBuildTarget(const Linkable &a, const Linkable &b) {
  return buildTargetOf(a.job->command) == buildTargetOf(b.job->command);
}

Expected<Linkable> supplierOf(const std::string &symbol, const Linkable &user,
                              llvm::ArrayRef<Linkable> candidates) {
  std::vector<Linkable> suppliers;
  llvm::copy_if(candidates, std::back_inserter(suppliers), [&](const Linkable &candidate) {
    return candidate.object->module.exports.contains(symbol);
  });
  const auto isNear = [&](const Linkable &supplier) { return sameBuildTarget(supplier, user); };
  if (llvm::any_of(suppliers, isNear))
    llvm::erase_if(suppliers, std::not_fn(isNear));
  const std::string name = KernelName::ofSymbol(symbol).name;
  if (suppliers.empty())
    return failure("no file of this run defines '{0}'", name);
  const auto isRival = [&](const Linkable &other) {
    const CompileCommand &first = suppliers.front().job->command;
    return other.job->command.file != first.file || other.job->command.codeFlags != first.codeFlags;
  };
  if (llvm::any_of(suppliers, isRival))
    return failure("several files define '{0}'", name);
  return suppliers.front();
}

Expected<std::vector<Linkable>> membersFor(const Linkable &subject,
                                           llvm::ArrayRef<Linkable> candidates) {
  std::vector<Linkable> members{subject};
  const auto add = [&](const Linkable &member) {
    if (!llvm::is_contained(llvm::map_range(members, [](auto &m) { return m.object; }),
                            member.object))
      members.push_back(member);
  };
  for (size_t at = 0; at < members.size(); ++at) {
    const Linkable user = members[at];
    for (const std::string &symbol : user.object->module.imports) {
      const auto supplies = [&](const Linkable &m) {
        return m.object->module.exports.contains(symbol);
      };
      if (isRuntimeSymbol(symbol) || llvm::any_of(members, supplies))
        continue;
      auto supplier = supplierOf(symbol, user, candidates);
      if (!supplier)
        return supplier.takeError();
      add(*supplier);
    }
    // A function pointer may lead to any file of the program.
    if (callsIndirectly(user.object->module))
      for (const Linkable &candidate : candidates)
        if (sameBuildTarget(candidate, subject))
          add(candidate);
  }
  return members;
}

} // namespace

// CMake keeps a target's objects under <name>.dir and Meson under <name>.p.
std::string buildTargetOf(const CompileCommand &command) {
  for (const StringRef suffix : {".dir/", ".p/"})
    if (const size_t end = command.output.rfind(suffix); end != std::string::npos)
      return command.output.substr(0, end);
  return parentOf(command.output);
}

bool callsIndirectly(const PtxModule &module) {
  return llvm::any_of(module.functions, [](auto &f) { return f.second.callsIndirectly; });
}

std::set<std::string> importsOf(const DeviceObject &object) {
  std::set<std::string> imports = object.module.imports;
  std::erase_if(imports, isRuntimeSymbol);
  return imports;
}

std::string identifierOf(const std::string &symbol) {
  const std::string name = KernelName::ofSymbol(symbol).name;
  if (mentionsIdentifier(name, "operator"))
    return "operator";
  return StringRef(unqualifiedName(name)).ltrim('~').take_while(isIdentifierCharacter).str();
}

bool mentionsIdentifier(StringRef text, StringRef identifier) {
  for (size_t at = text.find(identifier); at != StringRef::npos; at = text.find(identifier, at + 1))
    if (const size_t end = at + identifier.size();
        (at == 0 || !isIdentifierCharacter(text[at - 1])) &&
        (end == text.size() || !isIdentifierCharacter(text[end])))
      return true;
  return false;
}

Expected<LinkResult> deviceLink(const Linkable &subject, llvm::ArrayRef<Linkable> candidates) {
  auto members = membersFor(subject, candidates);
  if (!members)
    return members.takeError();
  const Job &job = *subject.job;
  LinkResult result;
  std::vector<StringRef> cubins;
  for (const Linkable &member : *members) {
    cubins.emplace_back(member.object->cubin);
    result.others.push_back(member.object);
  }
  auto log = runNvlink(job, cubins);
  if (!log)
    return log.takeError();
  auto figures = readNvlinkLog(*log);
  if (!figures)
    return figures.takeError();
  result.figures = std::move(*figures);
  // On sm_90 nvlink, unlike ptxas and the runtime, counts the driver's own KiB of shared memory.
  constexpr unsigned reservedBytes = 1024;
  for (auto &[symbol, linked] : result.figures)
    if (job.target.arch.number == 90 && linked.sharedBytes >= reservedBytes)
      linked.sharedBytes -= reservedBytes;
  return result;
}

} // namespace cuspill
