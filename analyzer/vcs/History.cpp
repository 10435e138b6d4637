#include "vcs/History.h"

#include "vcs/Git.h"

#include <map>

namespace cuspill {

Expected<std::vector<Commit>> lineOfDescent(const std::string &root, const std::string &from,
                                            const std::string &to) {
  auto records =
      gitRecords(root, {"log", "--ancestry-path", "--diff-merges=separate", "--no-renames",
                        "--no-show-signature", "--no-relative", "--name-only", "-z",
                        "--format=%x01%H %P%x01%s", from + ".." + to, "--"});
  if (!records)
    return records.takeError();
  std::map<std::string, Commit> commits;
  Commit *commit = nullptr;
  for (StringRef record : *records) {
    if (record = record.ltrim('\n'); record.consume_front("\1")) {
      const Strings hashes = wordsOf(record.split('\1').first);
      commit = &commits[hashes.front()];
      commit->hash = hashes.front();
      commit->parents = {hashes.begin() + 1, hashes.end()};
      commit->subject = record.split('\1').second;
    } else if (commit != nullptr) {
      commit->paths.push_back(record.str());
    }
  }
  std::vector<Commit> line;
  for (auto at = commits.find(to); at != commits.end();) {
    line.push_back(at->second);
    const auto parent = llvm::find_if(line.back().parents, [&](const std::string &hash) {
      return hash == from || commits.contains(hash);
    });
    at = parent == line.back().parents.end() ? commits.end() : commits.find(*parent);
  }
  std::ranges::reverse(line);
  return line;
}

Expected<std::string> diffOf(const std::string &root, const std::string &from,
                             const std::string &to, const Strings &paths) {
  Strings arguments{"--literal-pathspecs",
                    "-c",
                    "core.quotePath=false",
                    "diff-tree",
                    "-r",
                    "-p",
                    "-M",
                    "--unified=1",
                    from,
                    to,
                    "--"};
  llvm::append_range(arguments, paths);
  auto output = runToSuccess(git(root, arguments));
  if (!output)
    return output.takeError();
  return std::move(output->out);
}

} // namespace cuspill
