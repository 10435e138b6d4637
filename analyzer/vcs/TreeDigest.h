// Tells whether two checkouts have the same code.
#pragma once

#include <string>

namespace cuspill {

/// A hash of the files under the root that a compile might read. It leaves out what git ignores, or
/// without git the build folders, since generated files differ from machine to machine.
std::string digestOfCode(const std::string &root);

} // namespace cuspill
