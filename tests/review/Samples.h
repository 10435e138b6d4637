// Sample kernels, reports and repositories for the tests of the code review formats.
#pragma once

#include "tests/support/Snippets.h"

namespace cuspill::test {

/// A measured kernel on sm_90 that is launched with 256 threads.
Kernel kernelAt(StringRef name, const Location &location,
                const ResourceUsage &figures = {.registers = 32});

/// A measured warning about the kernel, at its name.
Finding spillOf(const Kernel &kernel);

/// The kernel, and that finding.
Report reportOn(const Kernel &kernel);

/// The same as Clang alone would give it.
Report estimated(Report report);

std::string printed(StringRef format, Report report);

/// A repository whose kernel `fits` has its tile in a header, and whose kernel `old` spills.
void commitProject(const Sandbox &sandbox);

/// Commits a change to the header alone that makes `fits` spill.
void commitSpill(const Sandbox &sandbox);

} // namespace cuspill::test
