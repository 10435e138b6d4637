#include "vcs/DiskMirror.h"

#include "support/Log.h"
#include "support/PathResolver.h"
#include "support/SourceSummary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace cuspill {

namespace fs = llvm::sys::fs;

std::optional<std::string> DiskMirror::walk(StringRef path, Reach reach, unsigned links) {
  if (path.empty() || path == "/" || !path.contains('/'))
    return "/";
  const auto [above, name] = path.rsplit('/');
  const auto folder = walk(above, reach, links);
  if (!folder || (*folder != "/" && nodes[*folder].kind != Kind::Folder))
    return std::nullopt;
  if (name.empty() || name == "." || name == "..")
    return name == ".." && *folder != "/" ? parentOf(*folder) : *folder;

  std::string real = joinPath(*folder, name);
  const auto [entry, added] = nodes.try_emplace(real);
  Node &node = entry->second;
  if (added)
    node = classify(real);
  if (!node.kind || node.reach > reach)
    return std::nullopt;
  if (!std::exchange(node.written, true))
    if (Error error = write(real, node)) {
      node.kind.reset();
      vlog("cannot provide {0}: {1}", real, failed[real] = llvm::toString(std::move(error)));
      return std::nullopt;
    }
  if (node.kind != Kind::Link)
    return real;
  return links < mostLinks ? walk(joinPath(*folder, node.target), reach, links + 1) : std::nullopt;
}

DiskMirror::Node DiskMirror::classify(const std::string &path) {
  fs::file_status status;
  if (fs::status(path, status, /*follow=*/false))
    return {};
  if (fs::is_directory(status))
    return {Kind::Folder};
  if (fs::is_symlink_file(status))
    return {Kind::Link};
  return fs::is_regular_file(status) ? Node{Kind::File} : Node();
}

Expected<std::string> DiskMirror::contentsOf(const std::string &path, const Node &node) {
  return node.kind == Kind::Link ? linkTargetOf(path).value_or("") : readBytes(path);
}

Error DiskMirror::write(const std::string &path, Node &node) {
  const std::string copy = prefix() + path;
  // provideAll() may have left a link here, and a write must never go through it.
  if (const std::error_code error = fs::remove(copy))
    return llvm::createFileError(copy, error);
  if (node.kind == Kind::Folder) {
    if (Error error = llvm::errorCodeToError(fs::create_directory(copy)))
      return error;
    return enter(path, node);
  }
  auto contents = contentsOf(path, node);
  if (!contents)
    return contents.takeError();
  if (node.kind == Kind::Link) {
    node.target = *contents;
    return llvm::errorCodeToError(
        fs::create_link(contents->starts_with("/") ? prefix() + *contents : *contents, copy));
  }
  if (Error error = writeAtomically(copy, withIncludesRedirected(*contents, path, node.tracked)))
    return error;
  // GCC's `#pragma once` takes two files for one only if their times are equal too.
  std::error_code gone;
  if (const auto time = std::filesystem::last_write_time(path, gone); !gone)
    std::filesystem::last_write_time(copy, time, gone);
  return Error::success();
}

/// An absolute #include would lead out of the mirror, so it becomes a relative one. A generated
/// file, such as a unity build's, also loses its includes of the files that this state lacks.
std::string DiskMirror::withIncludesRedirected(const std::string &text, const std::string &path,
                                               bool tracked) {
  if (tracked && !StringRef(text).contains("\"/") && !StringRef(text).contains("</"))
    return text;
  const auto split = llvm::split(text, '\n');
  Strings lines(split.begin(), split.end());
  const std::string folder = parentOf(path);
  for (const IncludeLine &include : includeLinesIn(text)) {
    const bool absolute = include.name.starts_with("/");
    std::string &line = lines[include.line - 1];
    const std::string spelt = formatted(include.quoted ? "\"{0}\"" : "<{0}>", include.name);
    if (include.name.empty() || (!absolute && !include.quoted) || !StringRef(line).contains(spelt))
      continue;
    if (!tracked && isNew(resolveFolderOf(include.name, folder)))
      line.clear();
    else if (absolute)
      line = replaceAll(
          line, spelt,
          formatted("\"{0}\"",
                    std::filesystem::path(include.name).lexically_relative(folder).string()));
  }
  return llvm::join(lines, "\n");
}

void DiskMirror::linkToDisk(const std::string &path) const {
  if (const std::error_code error = fs::create_link(path, prefix() + path);
      error != std::errc::file_exists)
    logIfError(error, "cannot link to " + path);
}

void DiskMirror::linkTheRest(llvm::function_ref<bool(const std::string &)> wanted) const {
  for (const auto &[folder, node] : nodes) {
    if (node.kind != Kind::Folder || !node.written)
      continue;
    std::error_code end;
    for (fs::directory_iterator entry(folder, end, /*follow_symlinks=*/false), last;
         !end && entry != last; entry.increment(end))
      if (wanted(entry->path()))
        linkToDisk(entry->path());
  }
}

} // namespace cuspill
