// Tells whether two checkouts have the same code.
#pragma once

#include "model/CodeTree.h"

#include <optional>

namespace cuspill {

/// The files under the root that a compile might read. It leaves out what git ignores, or without
/// git the build folders, since generated files differ from machine to machine.
CodeTree codeTreeOf(const std::string &root);

/// The tree's files as they are under another root.
CodeTree asFoundUnder(const std::string &root, CodeTree tree);

/// A file that shows the two to be different commits.
std::optional<std::string> firstDifference(const CodeTree &a, const CodeTree &b);

} // namespace cuspill
