// The fixture for tests of the gate: a git repository in which one edit is judged in every way.
#pragma once

#include "tests/support/Snippets.h"

namespace cuspill::test {

/// A kernel that keeps `size` floats live under a cap of 32 registers: 8 fit, and 34 or more spill.
/// It needs churn.cuh.
std::string kernel(StringRef name, StringRef size, StringRef prefix = "");
/// The same after an #include of churn.cuh.
std::string source(StringRef name, StringRef size, StringRef prefix = "");

class Repository : public testing::Test {
protected:
  void SetUp() override;

  /// Each entry is a source and its flags. It writes FOLDER/compile_commands.json.
  void writeDatabase(const Strings &entries, StringRef folder = "build") const;
  /// Commits everything, and records a baseline outside the repository.
  void accept(StringRef arguments = "") const;

  /// These three stage everything first.
  Result hook(StringRef arguments = "") const;
  Result against(StringRef arguments = "") const;
  Result baseline(StringRef arguments = "") const;
  /// The exit statuses of the three.
  std::vector<int> statuses(StringRef arguments = "") const;
  static auto allBlock() { return ElementsAre(1, 1, 1); }
  static auto allPass() { return ElementsAre(0, 0, 0); }

  /// "status kernel" for each change.
  static Strings changesIn(const Result &result);
  /// "reason source" for each omission.
  static Strings omissionsIn(const Result &result);

  Sandbox sandbox;
  /// For every command. Without Clang a run takes half the time.
  std::string options = "--measure-only --arch sm_90";
};

} // namespace cuspill::test
