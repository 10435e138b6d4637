#include "timing/ProjectCopy.h"

#include "support/Identifiers.h"
#include "support/Log.h"

#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace cuspill {
namespace {

namespace fs = std::filesystem;

Error cannotCopy(const std::string &path, std::error_code error) {
  return error ? failure("cannot copy {0}: {1}; TMPDIR chooses where the copies go", path,
                         error.message())
               : Error::success();
}

bool isText(const std::string &path) {
  constexpr uintmax_t largest = 256 << 20;
  std::string start(4096, ' ');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  std::error_code unknown;
  return !StringRef(start).contains('\0') && fs::file_size(path, unknown) <= largest;
}

/// Git's objects never change, so the copy can borrow them.
bool isObjectStore(const fs::path &folder) {
  return folder.filename() == "objects" && llvm::is_contained(folder, ".git") &&
         exists(folder / "info");
}

} // namespace

ProjectCopy::ProjectCopy(const std::string &root, ScratchFolder folder)
    : root(root), spellings{root}, scratch(std::move(folder)),
      copy(scratch.file(fileNameOf(root))) {
  for (std::string path = StringRef(std::getenv("PWD")).str(); !path.empty(); path = parentOf(path))
    if (path != root && resolvePath(path) == root)
      spellings.push_back(path);
  if (const std::string home = StringRef(std::getenv("HOME")).str(); !home.empty())
    for (const std::string &path : Strings(spellings))
      for (const char *name : {"~", "$HOME", "${HOME}"})
        if (path != home && isWithin(path, home))
          spellings.push_back(name + path.substr(StringRef(home).rtrim('/').size()));
}

Expected<ProjectCopy> ProjectCopy::of(const std::string &root) {
  if (root == "/")
    return failure(
        "the project's root is /, which cannot be copied; run this in the project's folder");
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const PhaseTimer timer("copying " + root);
  ProjectCopy project(root, std::move(*scratch));
  if (Error error = project.copyFolder(root))
    return error;
  return project;
}

std::string ProjectCopy::redirected(StringRef text) const {
  std::string result;
  while (true) {
    const std::string &spelling =
        *std::ranges::min_element(spellings, {}, [&](StringRef each) { return text.find(each); });
    const size_t at = text.find(spelling);
    if (at == StringRef::npos)
      return result + text.str();
    result += text.take_front(at);
    text = text.drop_front(at + spelling.size());
    const bool nameGoesOn =
        !text.empty() && (isIdentifierCharacter(text[0]) || text[0] == '-' || text[0] == '.');
    result += nameGoesOn ? spelling : copy;
  }
}

Error ProjectCopy::copyFolder(const std::string &folder) const {
  const std::string target = rebased(folder, root, copy);
  std::error_code error;
  if (fs::create_directories(isObjectStore(folder) ? joinPath(target, "info") : target, error);
      error)
    return cannotCopy(folder, error);
  if (isObjectStore(folder))
    return writeAtomically(joinPath(target, "info/alternates"), folder + "\n");
  for (fs::directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const std::string path = entry->path();
    if (interrupted())
      return failure("interrupted");
    // The folder for temporary files may lie in the project, and has the other copies.
    if (parentOf(path) == parentOf(scratch.path()) && fileNameOf(path).starts_with("cuspill-"))
      continue;
    const fs::file_type type = entry->symlink_status(error).type();
    if (Error failed = copyEntry(path, type))
      return failed;
  }
  return cannotCopy(folder, error);
}

Error ProjectCopy::copyFile(const std::string &path) const {
  const std::string target = rebased(path, root, copy);
  std::error_code error;
  if (!fs::is_regular_file(path, error) || access(path.c_str(), R_OK) != 0) {
    vlog("{0} is not copied, since it is no readable file", path);
    return Error::success();
  }
  if (fs::copy_file(path, target, error); error)
    return cannotCopy(path, error);
  if (const std::string text = isText(path) ? readIfPresent(path).value_or("") : "";
      llvm::any_of(spellings, [&](StringRef each) { return StringRef(text).contains(each); }))
    if (Error failed = writeAtomically(target, redirected(text)))
      return failed;
  fs::last_write_time(target, fs::last_write_time(path, error), error);
  return cannotCopy(path, error);
}

Error ProjectCopy::copyEntry(const std::string &path, fs::file_type type) const {
  if (type == fs::file_type::symlink)
    return copyLink(path);
  return type == fs::file_type::directory ? copyFolder(path) : copyFile(path);
}

Error ProjectCopy::copyLink(const std::string &path) const {
  std::error_code error;
  const fs::path written = fs::read_symlink(path, error);
  const std::string next = (fs::path(parentOf(path)) / written).lexically_normal();
  const bool staysInside = written.is_relative() && isWithin(next, root);
  const std::string resolved = resolvePath(path);
  const std::string absolute = isWithin(resolved, root) ? rebased(resolved, root, copy) : next;
  if (!error)
    fs::create_symlink(staysInside ? written.string() : absolute, rebased(path, root, copy), error);
  return cannotCopy(path, error);
}

Expected<std::string> ProjectCopy::write(const std::string &file, StringRef text) const {
  const std::string path = resolvePath(file, copy);
  if (!isWithin(path, copy))
    return failure("{0} is a link to a file outside the project, so a copy of it cannot be changed",
                   file);
  if (Error error = writeAtomically(path, redirected(text)))
    return error;
  return path;
}

Process ProjectCopy::adopt(Process process) const {
  process.folder = isWithin(process.folder, root) ? rebased(process.folder, root, copy) : copy;
  for (std::string &argument : process.arguments)
    argument = redirected(argument);
  for (char **entry = environ; *entry != nullptr; ++entry)
    if (const auto [name, value] = StringRef(*entry).split('=');
        redirected(value) != value && name != "TMPDIR")
      process.environment.try_emplace(name.str(), redirected(value));
  process.environment["PWD"] = process.folder;
  return process;
}

} // namespace cuspill
