// Reads and writes JSON objects through one mapKeys() function for each type. See JsonCodec.
#pragma once

#include "support/Error.h"

#include <llvm/Support/JSON.h>

#include <optional>

namespace cuspill {

/// A type's mapKeys() spells out each key, for both reading and writing:
///
///     void mapKeys(JsonCodec &io, Point &v) {
///       io.key("x", v.x);
///       io.key("y", v.y);
///     }
///
/// An enum is stored as its position in the list that `storedOrder(Enum)` returns. Neither a
/// member's name nor an enumerator's value reaches the file, so both can change.
class JsonCodec {
public:
  template <class T> static llvm::json::Value write(T &value) {
    if constexpr (std::is_same_v<T, bool>) {
      return value;
    } else if constexpr (std::is_same_v<T, std::string>) {
      return validUtf8(value);
    } else if constexpr (std::is_enum_v<T>) {
      const auto order = storedOrder(value);
      return llvm::find(order, value) - order.begin();
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<int64_t>(value);
    } else if constexpr (requires { value.emplace_back(); }) {
      llvm::json::Array array;
      for (auto &element : value)
        array.push_back(write(element));
      return array;
    } else if constexpr (requires { value.has_value(); }) {
      return value ? write(*value) : nullptr;
    } else {
      JsonCodec io;
      mapKeys(io, value);
      return std::move(io.written);
    }
  }

  /// The error names the key that is missing or wrong. Unknown keys are ignored.
  template <class T> static Error read(const llvm::json::Value &stored, T &value, StringRef name) {
    llvm::json::Path::Root root(name);
    return read(stored, value, root) ? Error::success() : root.getError();
  }

  /// A key that every file has.
  template <class T> void key(llvm::StringLiteral name, T &member) {
    if (source == nullptr)
      written[name] = write(member);
    else if (const llvm::json::Value *stored = source->get(name))
      sound = sound && read(*stored, member, path->field(name));
    else if (std::exchange(sound, false))
      path->field(name).report("missing value");
  }

  /// A key that is left out when it has no value.
  template <class T> void optionalKey(llvm::StringLiteral name, std::optional<T> &member) {
    if (source == nullptr ? member.has_value() : source->get(name) != nullptr)
      key(name, member);
  }

  /// A key that earlier releases did not write. It is left out when the member has its default.
  template <class T> void laterKey(llvm::StringLiteral name, T &member) {
    if (T initial{};
        source == nullptr ? write(member) != write(initial) : source->get(name) != nullptr)
      key(name, member);
  }

  /// Rejects the object that was just read unless the condition holds.
  void require(bool condition, llvm::StringLiteral complaint) {
    if (source != nullptr && !condition && std::exchange(sound, false))
      path->report(complaint);
  }

private:
  template <class T>
  static bool read(const llvm::json::Value &stored, T &value, llvm::json::Path path) {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
      return fromJSON(stored, value, path);
    } else if constexpr (std::is_enum_v<T>) {
      const auto order = storedOrder(value);
      const auto number = static_cast<uint64_t>(stored.getAsInteger().value_or(-1));
      value = number < order.size() ? order[number] : value;
      return expect(number < order.size(), path, "unknown enumerator");
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(stored.getAsInteger().value_or(0));
      return expect(stored.getAsInteger() == static_cast<int64_t>(value), path,
                    "expected an integer in range");
    } else if constexpr (requires { value.emplace_back(); }) {
      const llvm::json::Array *array = stored.getAsArray();
      return expect(array != nullptr, path, "expected a list") &&
             llvm::all_of(*array, [&](const llvm::json::Value &element) {
               const llvm::json::Path inner = path.index(value.size());
               return read(element, value.emplace_back(), inner);
             });
    } else if constexpr (requires { value.has_value(); }) {
      return stored.getAsNull() || read(stored, value.emplace(), path);
    } else {
      JsonCodec io;
      io.source = stored.getAsObject();
      io.path = &path;
      if (io.source != nullptr)
        mapKeys(io, value);
      return expect(io.source != nullptr, path, "expected an object") && io.sound;
    }
  }

  static bool expect(bool condition, llvm::json::Path path, llvm::StringLiteral complaint) {
    if (!condition)
      path.report(complaint);
    return condition;
  }

  llvm::json::Object written;
  /// Null while writing.
  const llvm::json::Object *source = nullptr;
  llvm::json::Path *path = nullptr;
  bool sound = true;
};

} // namespace cuspill
