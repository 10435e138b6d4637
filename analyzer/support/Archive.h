// Binary serialisation for the cache and for messages to a worker process: pack() and unpack().
// Only the build that wrote the bytes reads them. To make a struct serialisable, define a free
// function `fields(value)` that ties its members.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>

namespace cuspill {
namespace archive {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Sequence = requires(T value) { value.resize(0); };

template <class T> void write(std::string &out, T &value) {
  if constexpr (Scalar<T>) {
    out.append(reinterpret_cast<const char *>(&value), sizeof value);
  } else if constexpr (Sequence<T>) {
    uint64_t size = value.size();
    write(out, size);
    if constexpr (std::is_same_v<T, std::string>)
      out += value;
    else
      for (auto &element : value)
        write(out, element);
  } else {
    std::apply([&](auto &...field) { (write(out, field), ...); }, fields(value));
  }
}

template <class T> bool read(llvm::StringRef &in, T &value) {
  if constexpr (Scalar<T>) {
    if (in.size() < sizeof value)
      return false;
    std::memcpy(&value, in.begin(), sizeof value);
    in = in.drop_front(sizeof value);
    return true;
  } else if constexpr (Sequence<T>) {
    uint64_t size = 0;
    if (!read(in, size) || size > in.size())
      return false;
    if constexpr (std::is_same_v<T, std::string>) {
      value = in.take_front(size);
      in = in.drop_front(size);
    } else {
      value.resize(size);
      for (auto &element : value)
        if (!read(in, element))
          return false;
    }
    return true;
  } else {
    return std::apply([&](auto &...field) { return (read(in, field) && ...); }, fields(value));
  }
}

} // namespace archive

/// Calls the function on every Part within the value.
template <class Part, class T, class Function>
void forEachPart(T &value, const Function &function) {
  if constexpr (std::is_same_v<T, Part>)
    function(value);
  else if constexpr (archive::Scalar<T> || std::is_same_v<T, std::string>)
    return;
  else if constexpr (archive::Sequence<T>)
    for (auto &element : value)
      forEachPart<Part>(element, function);
  else
    std::apply([&](auto &...field) { (forEachPart<Part>(field, function), ...); }, fields(value));
}

template <class T> std::string pack(T value) {
  std::string out;
  archive::write(out, value);
  return out;
}

template <class T> std::optional<T> unpack(llvm::StringRef bytes) {
  T value{};
  if (!archive::read(bytes, value) || !bytes.empty())
    return std::nullopt;
  return value;
}

} // namespace cuspill
