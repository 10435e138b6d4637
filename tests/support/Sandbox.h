// A temporary project in which tests write files and run cuspill. Start at Sandbox.
#pragma once

#include "support/Files.h"
#include "support/Process.h"
#include "tests/support/Json.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

namespace cuspill::test {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

/// The value, or an exception that fails the test with the error's message.
template <class Value> Value must(Expected<Value> value) {
  if (!value)
    throw std::runtime_error(llvm::toString(value.takeError()));
  return std::move(*value);
}

template <class Value> std::string errorOf(Expected<Value> value) {
  return value ? "no error" : llvm::toString(value.takeError());
}

std::string executable();
/// A path in the source tree.
std::string sourcePath(StringRef relative);
/// The text of a file in tests/cases.
std::string caseText(StringRef name);
/// A tool that ./dev test names in the environment. A missing one fails the test.
std::string toolFrom(const char *variable);

struct Result : ProcessOutput {
  Json json() const { return Json::parse(out); }
  Strings checks() const { return json()["findings"].texts("check"); }
  Json finding(StringRef check) const { return json()["findings"].the("check", check); }
  Json target(StringRef kernel, StringRef arch = "sm_90") const {
    return json()["kernels"].the("name", kernel)["targets"].the("arch", arch);
  }
};

/// A project in a temporary folder, with a cache and a temporary folder of its own beside it.
class Sandbox {
public:
  explicit Sandbox(StringRef name = "project");

  std::string path(StringRef relative = "") const;
  std::string cacheFolder() const { return scratch.file("cache/cuspill"); }
  std::string temporaryFolder() const { return scratch.file("tmp"); }

  void write(StringRef file, StringRef text) const;
  std::string read(StringRef file) const { return must(readBytes(path(file))); }
  void edit(StringRef file, StringRef from, StringRef to) const;
  /// Writes a shell script that stands in for nvcc, runs the lines, and then the real one.
  std::string wrapNvcc(StringRef lines) const;

  /// Runs cuspill in the project, or in a folder of it.
  Result cuspill(StringRef arguments, StringRef folder = "") const;
  /// Runs `cuspill check --format json`.
  Result check(StringRef arguments, StringRef folder = "") const;
  /// Like check(), but file permissions apply even if the tests run as root.
  Result checkAsUser(StringRef arguments) const;
  /// Runs a shell command that must succeed, and returns its output.
  std::string shell(StringRef command) const;
  /// Commits everything, making the repository first if need be.
  void commit() const;
  /// Every file's name and hash.
  std::string listing() const;

  std::map<std::string, std::optional<std::string>> environment;

private:
  ScratchFolder scratch;
  std::string folder;
};

/// A path in the folder of tests/tools, which ./dev test installs.
std::string testTool(StringRef relative);

/// Runs a program in the sandbox, with any status.
ProcessOutput runIn(const Sandbox &sandbox, const Strings &arguments,
                    const std::map<std::string, std::string> &variables = {});

} // namespace cuspill::test
