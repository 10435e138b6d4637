// Where a kernel comes from in the author's code: the lambda or functor that it runs, and the call
// that instantiates it. Start at KernelOrigin.
#pragma once

#include "model/Location.h"

namespace cuspill {

/// The lambda, functor or function that a generic kernel is instantiated with, and runs.
struct Callable {
  /// The start of the lambda, or the name of the functor's operator. Unknown if there is none.
  Location location;
  /// The lines under which line information lists its code.
  unsigned firstLine = 0;
  unsigned lastLine = 0;
  /// The function that has the lambda or launches the functor: "Solver<float>::step".
  std::string function;
  /// With its template arguments and its tag: "Force<3>/Half". Empty for a lambda.
  std::string functor;
  /// The string that the launching call has among its arguments.
  std::string loop;
  /// The kernel is the project's own and does work of its own, so this is only a part of it.
  bool incidental = false;
  /// Other names that select it: its qualified function, and the function and the string of each
  /// launch.
  Strings aliases;
  /// How many calls launch it in this kernel.
  unsigned launches = 0;

  bool known() const { return location.known(); }
  bool operator==(const Callable &) const = default;
};
inline auto fields(Callable &v) {
  return std::tie(v.location, v.firstLine, v.lastLine, v.function, v.functor, v.loop, v.incidental,
                  v.aliases, v.launches);
}

/// What a mangled name leaves out of its template arguments.
struct TemplateNames {
  struct Template {
    /// Unqualified.
    std::string name;
    /// They end before a pack.
    Strings parameters;

    auto operator<=>(const Template &) const = default;
  };
  struct Enumerator {
    /// As a demangled name has it, but unqualified: "(Mode)1".
    std::string value;
    std::string name;

    auto operator<=>(const Enumerator &) const = default;
  };
  std::vector<Template> templates;
  std::vector<Enumerator> enumerators;

  bool operator==(const TemplateNames &) const = default;
};
inline auto fields(TemplateNames::Template &v) { return std::tie(v.name, v.parameters); }
inline auto fields(TemplateNames::Enumerator &v) { return std::tie(v.value, v.name); }
inline auto fields(TemplateNames &v) { return std::tie(v.templates, v.enumerators); }

/// It is empty for a kernel that is not a template.
struct KernelOrigin {
  Callable callable;
  /// The project's call that leads to the instantiation.
  Location call;
  /// The template argument in the project that sets the kernel's bounds.
  Location boundsArgument;
  TemplateNames names;

  bool operator==(const KernelOrigin &) const = default;
};
inline auto fields(KernelOrigin &v) {
  return std::tie(v.callable, v.call, v.boundsArgument, v.names);
}

} // namespace cuspill
