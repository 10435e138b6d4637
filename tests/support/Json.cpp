#include "tests/support/Json.h"

#include <stdexcept>

namespace cuspill::test {

Json Json::parse(StringRef text) {
  auto value = llvm::json::parse(text);
  if (!value)
    throw std::runtime_error(llvm::toString(value.takeError()) + " in: " + text.str());
  return Json(std::move(*value));
}

void Json::fail(const std::string &expected) const {
  throw std::runtime_error(formatted("expected {0} in {1}", expected, value).substr(0, 4000));
}

Json Json::operator[](StringRef key) const {
  const llvm::json::Object *object = value.getAsObject();
  if (object == nullptr || object->get(key) == nullptr)
    fail("the key " + key.str());
  return Json(*object->get(key));
}

Json Json::operator[](size_t position) const {
  if (position >= items().size())
    fail(formatted("an element {0}", position));
  return items()[position];
}

std::vector<Json> Json::items() const {
  if (value.getAsArray() == nullptr)
    fail("a list");
  std::vector<Json> elements;
  for (const llvm::json::Value &element : *value.getAsArray())
    elements.push_back(Json(element));
  return elements;
}

std::vector<Json> Json::all(StringRef key, StringRef text) const {
  std::vector<Json> elements = items();
  llvm::erase_if(elements, [&](const Json &element) { return element[key].text() != text; });
  return elements;
}

Json Json::the(StringRef key, StringRef text) const {
  const std::vector<Json> matching = all(key, text);
  if (matching.size() != 1)
    fail(formatted("exactly one element with {0} {1}", key, text));
  return matching.front();
}

Strings Json::texts(StringRef key) const {
  Strings result;
  for (const Json &element : items())
    result.push_back((key.empty() ? element : element[key]).text());
  return result;
}

std::string Json::text() const {
  if (const auto text = value.getAsString())
    return text->str();
  fail("a string");
}

int Json::number() const {
  if (const auto number = value.getAsInteger())
    return static_cast<int>(*number);
  fail("a number");
}

bool Json::boolean() const {
  if (const auto flag = value.getAsBoolean())
    return *flag;
  fail("true or false");
}

} // namespace cuspill::test
