#include "binary/Sass.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// The columns of one register file in the table beside the code. Each register has one.
struct Columns {
  size_t first = 0;
  size_t count = 0;
  unsigned firstRegister = 0;
};

/// Finds `(.L_x_1) and `(function), and the labels in an annotation such as
/// (*"BRANCH_TARGETS .L_x_2,.L_x_3"*).
Strings targetsIn(StringRef text) {
  const auto [code, annotation] = text.split("(*\"");
  Strings targets;
  if (code.contains("`("))
    targets.push_back(code.split("`(").second.split(')').first.str());
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(annotation, words, " ,=\"*)");
  for (const StringRef word : words)
    if (word.starts_with(".L"))
      targets.push_back(word.str());
  return targets;
}

class SassReader {
public:
  Expected<std::vector<SassFunction>> read(StringRef listing) {
    for (const StringRef line : linesOf(listing)) {
      const size_t bar = line.find("// |");
      const StringRef row = bar == StringRef::npos ? "" : line.substr(bar + 3);
      StringRef code = line.substr(0, line.find("// ")).trim();
      if (code.consume_front(".section") && code.ltrim().starts_with(".text.")) {
        section = code.split(".text.").second.split(',').first;
        columns.clear();
      } else if (code.starts_with("/*") && !functions.empty()) {
        if (columns.empty())
          return failure("nvdisasm printed no live ranges for {0}", section);
        addInstruction(code, row);
      } else if (code.consume_back(":")) {
        addLabel(code, row);
      } else if (code.empty()) {
        readHeading(row);
      }
    }
    llvm::erase_if(functions, [](const SassFunction &each) { return each.instructions.empty(); });
    if (functions.empty())
      return failure("nvdisasm printed no code");
    return std::move(functions);
  }

private:
  /// One row names the register files, and a later one has "# 0123…" under each name.
  void readHeading(StringRef row) {
    if (row.contains("GPR"))
      names = row;
    for (size_t mark = row.find('#'); mark != StringRef::npos; mark = row.find('#', mark + 1)) {
      const StringRef name = names.slice(row.rfind('|', mark) + 1, row.find('|', mark)).trim();
      const size_t count = row.substr(mark + 2).take_while(llvm::isDigit).size();
      if (name == "GPR")
        columns.push_back({mark + 2, std::min<size_t>(count, firstUniformRegister), 0});
      else if (name == "UGPR")
        columns.push_back({mark + 2,
                           std::min<size_t>(count, sassRegisterCount - firstUniformRegister),
                           firstUniformRegister});
    }
  }

  void addLabel(StringRef label, StringRef row) {
    if (label.starts_with(".L"))
      labels.push_back(label.str());
    else if (!label.starts_with(".text."))
      functions.push_back({.symbol = label.str(), .section = section.str()});
    SassInstruction none;
    readMarks(row, none);
  }

  void addInstruction(StringRef code, StringRef row) {
    const auto [offset, rest] = code.drop_front(2).split("*/");
    // Before Volta, braces enclose two instructions that issue together.
    const StringRef text = rest.trim(" \t{};");
    SassInstruction instruction{.text = text.str(),
                                .predicated = text.starts_with("@"),
                                .targets = targetsIn(text),
                                .liveAbove = live};
    if (text.empty() || !llvm::to_integer(offset, instruction.offset, 16))
      return;
    instruction.labels = std::exchange(labels, {});
    instruction.opcode =
        (instruction.predicated ? text.split(' ').second.ltrim() : text).split(' ').first;
    readMarks(row, instruction);
    functions.back().instructions.push_back(std::move(instruction));
  }

  /// ^ is a write, v a read, x both, and : a register that is live and untouched.
  void readMarks(StringRef row, SassInstruction &instruction) {
    live.reset();
    for (const Columns &file : columns)
      for (const auto [at, mark] : llvm::enumerate(row.substr(file.first, file.count))) {
        const unsigned number = file.firstRegister + at;
        live[number] = mark != ' ';
        if (mark == '^' || mark == 'x')
          instruction.writes.push_back(number);
        if (mark == 'v' || mark == 'x')
          instruction.reads.push_back(number);
      }
  }

  std::vector<SassFunction> functions;
  StringRef section;
  StringRef names;
  std::vector<Columns> columns;
  Strings labels;
  std::bitset<sassRegisterCount> live;
};

} // namespace

Expected<std::vector<SassFunction>> readSass(StringRef listing) {
  return SassReader().read(listing);
}

} // namespace cuspill
