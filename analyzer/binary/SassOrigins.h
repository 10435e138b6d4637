// Finds the PTX instruction that each SASS instruction comes from. ptxas's line table is right for
// most, but an instruction that it makes late has the line of the one before it.
#pragma once

#include "binary/Cubin.h"
#include "binary/PtxDefinitions.h"
#include "binary/Sass.h"

namespace cuspill {

/// The PTX line of each instruction, or zero. `ptx` is null for a routine that ptxas supplies.
std::vector<unsigned> ptxLinesOf(const SassFunction &function,
                                 const std::optional<CubinLines> &table, const PtxDefinitions *ptx);

/// It sets a register to a constant or to a kernel parameter, which ptxas does wherever it needs
/// one.
bool isRematerialised(const SassInstruction &instruction);

/// The position, from 1, of the kernel parameter that the instruction only copies; else zero.
unsigned parameterReadBy(const SassInstruction &instruction, const Cubin::Function &kernel);

/// If the instruction cannot compute the value of the PTX on its line, what is left to say of it.
std::optional<Definition> correctedDefinition(const SassInstruction &instruction,
                                              const Definition &onItsLine);

} // namespace cuspill
