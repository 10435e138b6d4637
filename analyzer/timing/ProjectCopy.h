// A whole copy of a project, in which the user's command can build and run while the original stays
// as it is. Start at ProjectCopy::of().
#pragma once

#include "support/Files.h"
#include "support/Process.h"

#include <filesystem>

namespace cuspill {

class ProjectCopy {
public:
  /// The files keep their times, so a build there is incremental. Links and text files that name
  /// the root, such as a build folder's, name the copy instead.
  static Expected<ProjectCopy> of(const std::string &root);

  /// Writes a file, given from the root, with today's time. Returns its path in the copy.
  Expected<std::string> write(const std::string &file, StringRef text) const;

  /// The process as it runs in the copy: its folder, arguments and variables name that.
  Process adopt(Process process) const;

private:
  ProjectCopy(const std::string &root, ScratchFolder folder);

  std::string redirected(StringRef text) const;
  Error copyFolder(const std::string &folder) const;
  Error copyFile(const std::string &path) const;
  Error copyEntry(const std::string &path, std::filesystem::file_type type) const;
  Error copyLink(const std::string &path) const;

  std::string root;
  /// The root, and the path through links by which the user's shell has come there.
  Strings spellings;
  ScratchFolder scratch;
  std::string copy;
};

} // namespace cuspill
