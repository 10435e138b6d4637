// Reads YAML strictly, with errors that name the file and the line. Start at read().
#pragma once

#include "support/Error.h"

#include <yaml-cpp/node/node.h>
#include <yaml-cpp/yaml.h>

namespace cuspill::yaml {

/// Parses the file and hands its document to the reader. A syntax error, or a rejection by one of
/// the functions below, becomes an error that names the file and the line.
Error read(const std::string &path, llvm::function_ref<void(const YAML::Node &)> reader);
/// The same for a text that has been read already.
Error parse(const std::string &text, const std::string &path,
            llvm::function_ref<void(const YAML::Node &)> reader);

// These may be called only from a reader.

[[noreturn]] void reject(const YAML::Node &node, const std::string &reason);

/// Rejects anything but a mapping whose keys are among those given, each at most once.
void expectKeys(const YAML::Node &node, const Strings &keys);

/// The value of a key that must be there.
YAML::Node required(const YAML::Node &mapping, const char *key);

/// The elements of a list. A single value is a list of one; no value is an empty list.
std::vector<YAML::Node> elements(const YAML::Node &node);

std::string text(const YAML::Node &node);
Strings texts(const YAML::Node &node);
int integer(const YAML::Node &node);
unsigned natural(const YAML::Node &node);

} // namespace cuspill::yaml
