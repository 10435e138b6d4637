// The parsers for nvcc's and Clang's arguments, and the helpers that they share. Other code calls
// parseCommand() in CompileCommand.h.
#pragma once

#include "project/CompileCommand.h"

namespace cuspill {

/// A run of arguments that came from one place.
struct ArgumentLayer {
  Strings arguments;
  std::string folder;
  Strings removed;

  bool removes(StringRef spelling) const;
};

/// Each adds a layer's options to the command, and gives the architectures that the layer names.
Expected<CodeRequest> parseNvccArguments(const ArgumentLayer &layer, CompileCommand &command);
Expected<CodeRequest> parseClangArguments(const ArgumentLayer &layer, CompileCommand &command);

/// Replaces each @FILE with the file's words.
Expected<Strings> expandResponseFiles(const Strings &arguments, StringRef folder);

void addPath(CompileCommand &command, StringRef flag, StringRef path, StringRef folder);

/// Notes a -D or -U for Clang in process and for the comparison of builds.
void addMacro(CompileCommand &command, StringRef flag, StringRef definition);

/// Notes ptxas options that shape the code, and any register limit among them.
Error addPtxasOptions(CompileCommand &command, const Strings &options);

/// The value of -maxrregcount.
Expected<unsigned> parseRegisterLimit(StringRef value);

/// Whether a GCC or Clang flag changes what the source means, and Clang takes it as it is.
bool isLanguageFlag(StringRef flag);

} // namespace cuspill
