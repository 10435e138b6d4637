// Parses PTX for its functions, calls, launch bounds and source lines. Start at readPtx().
#pragma once

#include "model/Measurement.h"

#include <set>

namespace cuspill {

/// An instruction, with the source that it comes from.
struct PtxInstruction {
  /// Without its predicate and its semicolon.
  std::string text;
  /// The innermost line first, then the calls through which it was inlined.
  const std::vector<Location> *origin = nullptr;
};

struct PtxFunction {
  std::string symbol;
  bool kernel = false;
  /// Other files can call it.
  bool exported = false;
  Location location;
  LaunchBounds bounds;
  unsigned instructions = 0;
  std::set<std::string> callees;
  bool callsIndirectly = false;
  bool dynamicShared = false;
  std::vector<FrameSlot> frame;
  std::map<std::string, std::set<unsigned>> sourceLines;
};

/// What cuspill needs from the compiler's PTX.
struct PtxModule {
  /// The functions that have a body.
  std::map<std::string, PtxFunction> functions;
  /// The functions and variables that the file exports to a device link, and imports from one.
  std::set<std::string> exports;
  std::set<std::string> imports;
  /// The source files' paths as the PTX spells them, with escapes.
  Strings fileSpellings;
};

PtxModule readPtx(StringRef ptx, const PathContext &paths);

/// The function that a call instruction names, or its register.
StringRef calleeOf(StringRef call);

} // namespace cuspill
