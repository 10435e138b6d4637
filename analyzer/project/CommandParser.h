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
  const ReadOptionsFile &read;

  bool removes(StringRef spelling) const;
};

/// Each adds a layer's options to the command, and returns the architectures that the layer names.
Expected<CodeRequest> parseNvccArguments(const ArgumentLayer &layer, CompileCommand &command);
Expected<CodeRequest> parseClangArguments(const ArgumentLayer &layer, CompileCommand &command);

/// Replaces each @FILE with the file's words, and notes the file in the command.
Expected<Strings> expandResponseFiles(const Strings &arguments, const ArgumentLayer &layer,
                                      CompileCommand &command, unsigned depth = 0);

constexpr unsigned deepestOptionsFile = 16;

void addPath(CompileCommand &command, StringRef flag, StringRef path, StringRef folder);

/// Records a -D or -U for the in-process Clang, and for comparing builds.
void addMacro(CompileCommand &command, StringRef flag, StringRef definition);

/// The value of -maxrregcount.
Expected<unsigned> parseRegisterLimit(StringRef value);

/// Replaces -Wp,A,B and -Xpreprocessor A with the flags that they pass, which the driver takes too.
Strings withPreprocessorFlagsInline(const Strings &flags);

/// Whether a GCC or Clang flag changes what the source means, and Clang accepts it unchanged.
bool isLanguageFlag(StringRef flag);

} // namespace cuspill
