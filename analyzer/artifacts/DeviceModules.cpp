#include "artifacts/DeviceModules.h"

#include "artifacts/Formats.h"
#include "artifacts/Packages.h"

#include <llvm/Object/Archive.h>
#include <llvm/Object/ELF.h>

namespace cuspill {
namespace {

using Modules = std::vector<DeviceModule>;

Error damaged(StringRef what, Error error) {
  return failure("the {0} is damaged or cut off: {1}", what, llvm::toString(std::move(error)));
}

/// After a device link, the file still has the relocatable code that went into that link.
Expected<StringRef> fatbinSectionOf(StringRef bytes) {
  using llvm::object::ELF64LEFile;
  if (bytes.size() > llvm::ELF::EI_DATA &&
      llvm::object::getElfArchType(bytes) !=
          std::pair<unsigned char, unsigned char>(llvm::ELF::ELFCLASS64, llvm::ELF::ELFDATA2LSB) &&
      bytes.size() >= sizeof(llvm::ELF::Elf32_Ehdr))
    return StringRef(); // CUDA has no such host.
  auto elf = ELF64LEFile::create(bytes);
  auto sections = elf ? elf->sections() : elf.takeError();
  if (!sections)
    return sections.takeError();
  if (sections->empty())
    return failure("it has no section table");
  for (const StringRef wanted : {".nv_fatbin", "__nv_relfatbin"})
    for (const auto &section : *sections) {
      auto name = elf->getSectionName(section);
      if (!name)
        return name.takeError();
      if (*name != wanted || section.sh_type == llvm::ELF::SHT_NOBITS)
        continue;
      auto contents = elf->getSectionContents(section);
      return contents ? Expected<StringRef>(llvm::toStringRef(*contents)) : contents.takeError();
    }
  return StringRef();
}

std::string within(const std::string &outer, StringRef name) {
  name.consume_front("./");
  return outer.empty() || name.empty() ? outer + name.str() : formatted("{0}:{1}", outer, name);
}

class Walker {
public:
  Walker(UnpackBudget &budget, ModulesVisitor visit) : budget(budget), visit(visit) {}

  void walk(const std::string &member, StringRef bytes, unsigned depth) {
    Modules modules;
    collect(member, bytes, depth, modules);
    if (!modules.empty())
      visit(modules);
  }

  Strings problems;

private:
  void collect(const std::string &member, StringRef bytes, unsigned depth, Modules &modules) {
    if (Error error = add(member, bytes, depth, modules))
      problems.push_back(describeInMember(member, std::move(error)));
  }

  Error add(const std::string &member, StringRef bytes, unsigned depth, Modules &modules) {
    const BinaryFormat format = formatOf(bytes);
    const auto addAlone = [&](Image::Kind kind, StringRef contents) {
      modules.push_back({member, {{.kind = kind, .stored = contents}}});
      return Error::success();
    };
    if (format >= BinaryFormat::StaticLibrary && depth >= deepestNesting)
      return failure("its packages are nested more than the limit of {0} deep", deepestNesting);
    switch (format) {
    case BinaryFormat::Cubin:
      return addAlone(Image::Kind::Cubin, bytes);
    case BinaryFormat::CupyCubin:
      return addAlone(Image::Kind::Cubin, bytes.drop_front(cupyHashLength));
    case BinaryFormat::Ptx:
      bytes.consume_front(byteOrderMark);
      return addAlone(Image::Kind::Ptx, bytes);
    case BinaryFormat::LtoIr:
      return addAlone(Image::Kind::LtoIr, bytes);
    case BinaryFormat::Fatbin:
      return addFatbins(member, bytes, modules);
    case BinaryFormat::HostElf: {
      auto section = fatbinSectionOf(bytes);
      return section ? addFatbins(member, *section, modules)
                     : damaged("ELF file", section.takeError());
    }
    case BinaryFormat::StaticLibrary: {
      Error error = addObjects(member, bytes, depth, modules);
      return error ? damaged("static library", std::move(error)) : Error::success();
    }
    case BinaryFormat::ThinLibrary:
      return failure("a thin archive has only the paths of its objects; name those instead");
    case BinaryFormat::Zip:
    case BinaryFormat::Stream:
      return forEachCompiledMember(bytes, budget, [&](const std::string &name, StringRef contents) {
        walk(within(member, name), contents, depth + 1);
      });
    case BinaryFormat::None:
      break;
    }
    return Error::success();
  }

  static Error addFatbins(const std::string &member, StringRef bytes, Modules &modules) {
    auto found = readFatbins(bytes);
    if (!found)
      return found.takeError();
    for (DeviceModule &module : *found)
      modules.push_back({member, std::move(module.images)});
    return Error::success();
  }

  Error addObjects(const std::string &member, StringRef bytes, unsigned depth, Modules &modules) {
    auto library = llvm::object::Archive::create({bytes, ""});
    if (!library)
      return library.takeError();
    Error error = Error::success();
    for (const llvm::object::Archive::Child &object : (*library)->children(error)) {
      auto name = object.getName();
      auto contents = name ? object.getBuffer() : name.takeError();
      if (!contents)
        return llvm::joinErrors(std::move(error), contents.takeError());
      if (contents->begin() > bytes.end() ||
          std::cmp_greater(contents->size(), bytes.end() - contents->begin()))
        return llvm::joinErrors(std::move(error), failure("{0} runs past its end", *name));
      collect(within(member, *name), *contents, depth + 1, modules);
    }
    return error;
  }

  UnpackBudget &budget;
  ModulesVisitor visit;
};

} // namespace

Strings forEachDeviceModule(StringRef bytes, UnpackBudget &budget, ModulesVisitor visit) {
  Walker walker(budget, visit);
  walker.walk("", bytes, 0);
  return std::move(walker.problems);
}

std::string describeInMember(StringRef member, Error error) {
  return (member.empty() ? "" : formatted("in {0}: ", member)) + llvm::toString(std::move(error));
}

} // namespace cuspill
