// Reads a cubin's ELF sections: its functions, their spill marks and its two line tables. Start at
// Cubin::read().
#pragma once

#include "support/Text.h"

#include <map>
#include <memory>
#include <optional>

namespace cuspill {

/// One of a cubin's DWARF line tables.
class CubinLines {
public:
  struct Row {
    unsigned file = 0;
    unsigned line = 0;
  };

  /// Absent if the table does not cover that offset of the function's section.
  std::optional<Row> at(const std::string &function, uint32_t offset) const;
  /// Empty if the table has no such file.
  std::string pathOf(unsigned file) const;
  Strings paths() const;

private:
  friend class Cubin;
  struct Table;
  std::shared_ptr<const Table> table;
};

class Cubin {
public:
  /// A function that has a code section of its own.
  struct Function {
    /// Its position in the symbol table, which is how nvdisasm selects it.
    unsigned index = 0;
    bool kernel = false;
    /// The offsets of its spill instructions. From CUDA 12.8 the cubin marks them, in an
    /// undocumented format. Empty if the marks are absent or not understood.
    std::vector<uint32_t> spills;
    /// From each kernel parameter's offset in constant bank 0 to its position, from 1. The offset
    /// after the last has zero.
    std::map<unsigned, unsigned> parameters;
  };

  /// A damaged part is logged and left out. The result refers to the bytes.
  static Cubin read(StringRef bytes);

  /// nvdisasm refuses to give live ranges for a function of 255 registers. In this copy of the
  /// bytes each such function says 254, which still covers R252, the last that code may use.
  std::string forNvdisasm() const;

  std::map<std::string, Function> functions;

  /// From code offsets to source lines, and to lines of the PTX.
  std::optional<CubinLines> sourceLines() const { return linesIn(".debug_line"); }
  std::optional<CubinLines> ptxLines() const { return linesIn(".nv_debug_line_sass"); }

private:
  std::optional<CubinLines> linesIn(StringRef section) const;

  StringRef bytes;
};

} // namespace cuspill
