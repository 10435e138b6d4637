// Parses PTX for its functions, calls, launch bounds and source lines. Start at readPtx().
#pragma once

#include "binary/PtxInstruction.h"
#include "model/Measurement.h"

#include <set>

namespace cuspill {

struct PtxCall {
  /// Empty for an indirect call.
  std::string callee;
  Location location;
};

struct PtxFunction {
  std::string symbol;
  bool kernel = false;
  /// Other files can call it.
  bool exported = false;
  /// It is inline, or an instantiation of a template.
  bool weak = false;
  Location location;
  LaunchBounds bounds;
  unsigned instructions = 0;
  std::set<std::string> callees;
  bool callsIndirectly = false;
  /// In the order of the code.
  std::vector<PtxCall> calls;
  std::vector<Location> allocas;
  /// From __local_maxnreg__, or zero.
  unsigned localCap = 0;
  /// As in Measurement.
  std::vector<RegisterBudget> budgets;
  std::vector<unsigned> warpgroupBudgets;
  /// Its first wgmma instruction, if it has one.
  std::optional<Location> wgmma;
  bool dynamicShared = false;
  std::vector<FrameSlot> frame;
  std::map<std::string, std::set<unsigned>> sourceLines;
  /// As in MeasuredKernel, but only those that are inlined here.
  std::vector<CallOperator> callOperators;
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

/// The instructions are valid only during the call.
using PtxVisitor = llvm::function_ref<void(const PtxFunction &, llvm::ArrayRef<PtxInstruction>)>;

/// If there is a visitor, it is given each function that has a body.
PtxModule readPtx(StringRef ptx, const PathContext &paths, PtxVisitor visitor = nullptr);

/// The function that a call instruction names, or its register.
StringRef calleeOf(StringRef call);

} // namespace cuspill
