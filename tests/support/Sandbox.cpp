#include "tests/support/Sandbox.h"

#include "project/Toolchain.h"

#include <cstdlib>
#include <filesystem>
#include <unistd.h>

namespace cuspill::test {

std::string executable() { return CUSPILL_EXECUTABLE; }
std::string sourcePath(StringRef relative) { return joinPath(CUSPILL_SOURCE_DIR, relative); }
std::string caseText(StringRef name) {
  return must(readBytes(sourcePath("tests/cases/" + name.str())));
}

std::string toolFrom(const char *variable) {
  const char *value = std::getenv(variable);
  if (value == nullptr || !exists(value))
    throw std::runtime_error(
        formatted("{0} must name an existing path; ./dev test sets it", variable));
  return value;
}

Sandbox::Sandbox(StringRef name)
    : scratch(must(ScratchFolder::create())), folder(scratch.file(name)) {
  std::filesystem::create_directories(folder);
  std::filesystem::create_directories(temporaryFolder());
  environment = {{"XDG_CACHE_HOME", scratch.file("cache")},
                 {"TMPDIR", temporaryFolder()},
                 {"NVCC", must(defaultNvcc())},
                 {"CUSPILL", executable()},
                 {"GIT_CONFIG_GLOBAL", "/dev/null"},
                 {"GIT_AUTHOR_NAME", "test"},
                 {"GIT_AUTHOR_EMAIL", "test@example.invalid"},
                 {"GIT_COMMITTER_NAME", "test"},
                 {"GIT_COMMITTER_EMAIL", "test@example.invalid"}};
}

std::string Sandbox::path(StringRef relative) const {
  return relative.empty() ? folder : joinPath(folder, relative);
}

void Sandbox::write(StringRef file, StringRef text) const {
  std::filesystem::create_directories(parentOf(path(file)));
  if (Error error = writeAtomically(path(file), text))
    throw std::runtime_error(llvm::toString(std::move(error)));
}

void Sandbox::edit(StringRef file, StringRef from, StringRef to) const {
  const std::string text = read(file);
  if (!StringRef(text).contains(from))
    throw std::runtime_error(formatted("{0} does not contain '{1}'", file, from));
  write(file, replaceAll(text, from, to));
}

std::string Sandbox::wrapNvcc(StringRef lines) const {
  std::string script = scratch.file("wrapper/nvcc");
  write(script, "#!/bin/sh\n" + lines.str() + "\nexec \"$NVCC\" \"$@\"\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  return script;
}

Result Sandbox::cuspill(StringRef arguments, StringRef folder) const {
  Process process{.arguments = {executable()}, .folder = path(folder), .environment = environment};
  llvm::append_range(process.arguments, wordsOf(arguments));
  return {must(run(process))};
}

Result Sandbox::check(StringRef arguments, StringRef folder) const {
  return cuspill("check --format json " + arguments.str(), folder);
}

Result Sandbox::checkAsUser(StringRef arguments) const {
  Strings command{executable(), "check", "--format=json"};
  if (geteuid() == 0)
    command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override,-dac_read_search"});
  llvm::append_range(command, wordsOf(arguments));
  return {runIn(*this, command)};
}

std::string Sandbox::shell(StringRef command) const {
  const ProcessOutput output = must(run({{"bash", "-ec", command.str()}, folder, environment}));
  if (output.status != 0)
    throw std::runtime_error(formatted("`{0}` failed:\n{1}{2}", command, output.out, output.err));
  return output.out + output.err;
}

void Sandbox::commit() const { shell("git init -q . && git add -A && git commit -qm change"); }

std::string Sandbox::listing() const {
  return shell("find . -type f -exec cksum {} + | sort; find . | sort");
}

std::string testTool(StringRef relative) {
  const std::string path = joinPath(toolFrom("CUSPILL_TEST_TOOLS"), relative);
  if (!exists(path))
    throw std::runtime_error(path + " is missing; ./dev test installs it");
  return path;
}

ProcessOutput runIn(const Sandbox &sandbox, const Strings &arguments,
                    const std::map<std::string, std::string> &variables) {
  Process process{arguments, sandbox.path(), sandbox.environment};
  for (const auto &[name, value] : variables)
    process.environment[name] = value;
  return must(run(process));
}

} // namespace cuspill::test
