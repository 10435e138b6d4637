#include "support/Yaml.h"

#include "support/Files.h"

#include <set>

namespace cuspill::yaml {
namespace {

/// A hint if the line has a tab indent or a no-break space. Neither is visible in an editor, and
/// the parser's message mentions neither.
std::string hintFor(StringRef contents, size_t line) {
  const std::vector<StringRef> lines = linesOf(contents);
  for (const size_t at : {line, line - 1}) { // it may notice only on the next line
    const StringRef text = at < lines.size() ? lines[at] : "";
    if (text.ltrim(' ').starts_with("\t"))
      return formatted("; indent line {0} with spaces, not tabs", at + 1);
    if (text.contains("\u00A0"))
      return formatted("; line {0} has a no-break space", at + 1);
  }
  return "";
}

/// An empty value has the position of the next token, so the error must take its line from the key.
struct EmptyValue : YAML::Exception {
  using YAML::Exception::Exception;
};

void rejectKeyOf(const EmptyValue &empty, const YAML::Node &document) {
  std::set<int> seen; // an alias can lead back to its own anchor
  for (std::vector<YAML::Node> open{document}; !open.empty();) {
    const YAML::Node node = open.back();
    open.pop_back();
    if (node.size() == 0 || !seen.insert(node.Mark().pos).second)
      continue;
    for (const auto &entry : node) {
      const YAML::Node &value =
          node.IsMap() ? entry.second : static_cast<const YAML::Node &>(entry);
      if (node.IsMap() && value.IsNull() && value.Mark().pos == empty.mark.pos)
        reject(entry.first, formatted("the key '{0}' has no value", entry.first.Scalar()));
      open.push_back(value);
    }
  }
}

} // namespace

Error read(const std::string &path, llvm::function_ref<void(const YAML::Node &)> reader) {
  auto contents = readBytes(path);
  return contents ? parse(*contents, path, reader) : contents.takeError();
}

Error parse(const std::string &text, const std::string &path,
            llvm::function_ref<void(const YAML::Node &)> reader) {
  try {
    const YAML::Node document = YAML::Load(text);
    try {
      reader(document);
    } catch (const EmptyValue &empty) {
      rejectKeyOf(empty, document);
      throw;
    }
  } catch (const YAML::Exception &error) {
    return failure("{0}:{1}: {2}{3}", path, std::max(error.mark.line + 1, 1), error.msg,
                   hintFor(text, error.mark.line));
  }
  return Error::success();
}

void reject(const YAML::Node &node, const std::string &reason) {
  throw YAML::Exception(node.Mark(), reason);
}

void expectKeys(const YAML::Node &node, const Strings &keys) {
  if (node.IsNull())
    return;
  if (!node.IsMap())
    reject(node, "expected 'key: value' lines here, with keys among " + listed(keys));
  std::set<std::string> seen;
  for (const auto &entry : node) {
    const std::string key = text(entry.first);
    if (!llvm::is_contained(keys, key))
      reject(entry.first, formatted("unknown key '{0}'{1}", key, suggestion(key, keys)));
    if (!seen.insert(key).second)
      reject(entry.first, formatted("the key '{0}' is given twice", key));
  }
}

YAML::Node required(const YAML::Node &mapping, const char *key) {
  if (!mapping.IsMap() || !mapping[key])
    reject(mapping, formatted("the key '{0}' is missing", key));
  return mapping[key];
}

std::vector<YAML::Node> elements(const YAML::Node &node) {
  if (!node || node.IsNull())
    return {};
  if (node.IsSequence())
    return {node.begin(), node.end()};
  return {node};
}

std::string text(const YAML::Node &node) {
  if (node.IsNull())
    throw EmptyValue(node.Mark(), "a value is missing");
  if (!node.IsScalar())
    reject(node, "expected a single value here");
  return node.Scalar();
}

Strings texts(const YAML::Node &node) {
  Strings result;
  for (const YAML::Node &element : elements(node))
    result.push_back(text(element));
  return result;
}

int integer(const YAML::Node &node) {
  int value = 0;
  if (StringRef(text(node)).getAsInteger(10, value))
    reject(node, formatted("expected a whole number, not '{0}'", text(node)));
  return value;
}

unsigned natural(const YAML::Node &node) {
  const int value = integer(node);
  if (value < 0)
    reject(node, formatted("expected a number that is not negative, not {0}", value));
  return value;
}

} // namespace cuspill::yaml
