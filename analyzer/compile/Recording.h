// Records the build's own compile (`cuspill launch`), so that a later check need not compile again.
// recordCompile() stores it, and recordedCompile() looks it up.
#pragma once

#include "compile/Compile.h"

namespace cuspill {

/// Whether nvcc's intermediate files for the command would be what a check compiles.
bool isRecordable(const CompileCommand &command);

/// The flags that make nvcc keep those files in the folder, and print ptxas's figures.
Strings recordingFlags(const std::string &folder);

/// The compiler's messages without those figures.
std::string withoutFigures(StringRef messages);

/// `start` is a changeTimeOf from before the compile.
void recordCompile(const CompileCommand &command, const std::string &folder, StringRef messages,
                   int64_t start, const Cache &cache);

struct RecordedCompile {
  DeviceCode code;
  Strings files;
};

/// Returns nothing unless the build has compiled exactly this job, and no file that it read has
/// changed.
std::optional<RecordedCompile> recordedCompile(const Job &job, const Cache &cache);

} // namespace cuspill
