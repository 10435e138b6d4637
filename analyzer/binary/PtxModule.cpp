#include "binary/PtxModule.h"

#include "binary/PtxBudgets.h"
#include "binary/PtxFrame.h"
#include "model/KernelName.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <deque>
#include <llvm/ADT/MapVector.h>

namespace cuspill {
namespace {

bool isSymbolCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || c == '%'; }

/// The symbol at the start of the text, after a list of results in parentheses if there is one.
StringRef leadingSymbol(StringRef text) {
  text = text.ltrim();
  for (; text.consume_front(".attribute"); text = text.ltrim())
    text = text.split("))").second;
  if (text.starts_with("("))
    text = text.split(')').second;
  return text.ltrim(", \t\n").take_while(isSymbolCharacter);
}

unsigned takeNumber(StringRef &text) {
  unsigned number = 0;
  text = text.ltrim(", \t");
  return text.consumeInteger(10, number) ? 0 : number;
}

/// The size in `.b8 name[132]`; zero for anything else.
unsigned arraySize(StringRef declaration) {
  StringRef size = declaration.split('[').second;
  return takeNumber(size);
}

class PtxReader {
public:
  PtxReader(StringRef ptx, const PathContext &paths, PtxVisitor visitor)
      : lines(linesOf(ptx)), visitor(visitor), keepsAll(visitor || ptx.contains("setmaxnreg")) {
    for (const auto [at, line] : llvm::enumerate(lines)) {
      StringRef rest = line.ltrim();
      if (rest.starts_with("$L__info_string") && rest.consume_back(":"))
        strings[rest] = at + 1;
      if (!rest.consume_front(".file"))
        continue;
      const unsigned index = takeNumber(rest); // .file 1 "path"  or  .file 1 "folder" "name"
      const StringRef quoted = rest.slice(rest.find('"') + 1, rest.rfind('"'));
      module.fileSpellings.push_back(replaceAll(quoted, "\" \"", "/"));
      files[index] = paths.locate(unescaped(module.fileSpellings.back()));
    }
  }

  PtxModule read() {
    std::string header;
    while (next < lines.size()) {
      const StringRef line = nextLine();
      if (header.empty() && !line.contains(".entry ") && !line.contains(".func ")) {
        noteVariable(line);
      } else if (line.starts_with("{")) {
        readFunction(std::exchange(header, ""));
      } else if (header += (line + "\n").str();
                 line.ends_with(";") && !line.starts_with(".pragma")) {
        if (header.starts_with(".extern"))
          module.imports.insert(symbolOf(header).str());
        header.clear();
      }
    }
    return std::move(module);
  }

private:
  using Position = std::array<unsigned, 3>; // file, line, column

  StringRef nextLine() {
    const StringRef line = lines[next++];
    return line.substr(0, line.find("//")).trim();
  }

  static StringRef symbolOf(StringRef header) {
    return leadingSymbol(header.split(header.contains(".entry ") ? ".entry " : ".func ").second);
  }

  void noteVariable(StringRef line) {
    const bool imported = line.starts_with(".extern");
    if (!imported && !line.starts_with(".visible"))
      return;
    const StringRef declaration = line.substr(0, line.find_first_of("[=;")).rtrim();
    const StringRef symbol = declaration.substr(declaration.find_last_of(" \t") + 1);
    if (line.contains(".shared") && line.contains("[]"))
      dynamicSharedArrays.push_back(symbol);
    else
      (imported ? module.imports : module.exports).insert(symbol.str());
  }

  static void readHeader(StringRef header, PtxFunction &function, PtxFrameInput &frame) {
    function.symbol = symbolOf(header);
    function.kernel = header.contains(".entry ");
    function.weak = header.starts_with(".weak");
    function.exported = header.starts_with(".visible") || function.weak;
    for (StringRef line : linesOf(header)) {
      if (line.consume_front(".maxntid") || line.consume_front(".reqntid")) {
        function.bounds.maxThreads = takeNumber(line);
        while (const unsigned factor = takeNumber(line))
          function.bounds.maxThreads *= factor;
      } else if (line.consume_front(".minnctapersm")) {
        function.bounds.minBlocks = takeNumber(line);
      } else if (line.consume_front(".maxnreg")) {
        function.bounds.maxRegisters = takeNumber(line);
      } else if (line.consume_front(".local_maxnreg")) {
        function.localCap = takeNumber(line);
      } else if (function.kernel && line.starts_with(".param")) {
        frame.parameterBytes.push_back(arraySize(line));
      }
    }
  }

  void readFunction(const std::string &header) {
    PtxFunction function;
    PtxFrameInput frame;
    readHeader(header, function, frame);
    origins.assign(1, {});
    inlinedChains.clear();
    std::string statement;
    for (int depth = 1; depth > 0 && next < lines.size();) {
      StringRef line = nextLine();
      depth += static_cast<int>(line.count('{')) - static_cast<int>(line.count('}'));
      if (line.consume_front(".loc\t") || line.consume_front(".loc ")) {
        readLocation(line, function);
        continue;
      }
      if (line.ends_with(":"))
        upcoming.labels.push_back(line.drop_back());
      for (; !line.empty() && !line.ends_with(":"); line = line.split(';').second) {
        if (statement.find_first_not_of("{} \t") == std::string::npos) {
          const StringRef start = line.ltrim("{} \t");
          upcoming.guard =
              start.starts_with("@") ? start.drop_front().take_until(llvm::isSpace) : "";
          upcoming.firstLine = next;
        }
        statement += (line.split(';').first + " ").str();
        if (line.contains(';'))
          addStatement(std::exchange(statement, ""), function, frame);
      }
    }
    frame.symbol = function.symbol;
    function.callOperators = takeCallOperators();
    frame.libraryCallOf = [&](const InlineChain &origin) { return libraryCallOf(origin); };
    function.frame = readFrame(frame);
    if (function.kernel && !function.budgets.empty())
      function.warpgroupBudgets = warpgroupBudgets(frame.instructions);
    if (visitor)
      visitor(function, frame.instructions);
    if (function.exported)
      module.exports.insert(function.symbol);
    module.functions[frame.symbol] = std::move(function);
  }

  void addStatement(StringRef text, PtxFunction &function, PtxFrameInput &frame) {
    text = text.ltrim("{} \t").rtrim();
    if (text.starts_with("@"))
      text = text.drop_until(llvm::isSpace).ltrim();
    if (text.starts_with(".local") && text.contains("__local_depot"))
      frame.bytes = arraySize(text);
    if (text.empty() || text.starts_with(".") || text.contains(".callprototype"))
      return;
    ++function.instructions;
    for (const StringRef array : dynamicSharedArrays)
      if (const size_t at = text.rfind(array); at != StringRef::npos && at > 0)
        function.dynamicShared |= !isSymbolCharacter(text[at - 1]) &&
                                  leadingSymbol(text.substr(at)) == array &&
                                  at >= text.find_first_of(" \t");
    noteInstruction(text, function);
    PtxInstruction instruction = std::exchange(upcoming, {});
    if (frame.bytes == 0 && !keepsAll)
      return;
    instruction.text = text;
    instruction.origin = &origins.back();
    instruction.lastLine = next;
    frame.instructions.push_back(std::move(instruction));
  }

  void noteInstruction(StringRef text, PtxFunction &function) const {
    const InlineChain &origin = origins.back();
    // A wrapper of one instruction says less than the line of the function that calls it.
    const auto outermost = [&] { return origin.empty() ? Location{} : origin.back(); };
    if (text.starts_with("call")) {
      const StringRef callee = calleeOf(text);
      if (callee.starts_with("%"))
        function.callsIndirectly = true;
      else
        function.callees.insert(callee.str());
      function.calls.push_back(
          {callee.starts_with("%") ? "" : callee.str(), innermostInProject(origin)});
    } else if (text.starts_with("alloca")) {
      function.allocas.push_back(innermostInProject(origin));
    } else if (text.starts_with("wgmma.mma_async") && !function.wgmma) {
      function.wgmma = outermost();
    } else if (text.starts_with("setmaxnreg")) {
      unsigned count = 0;
      if (llvm::to_integer(text.drop_until(llvm::isSpace).trim(), count) &&
          std::ranges::count(function.budgets, count, &RegisterBudget::registers) == 0)
        function.budgets.push_back({count, outermost()});
    }
  }

  /// Reads `.loc 1 14 73, function_name $L, inlined_at 1 16 2`. The call site's own inlining chain
  /// comes from an earlier .loc.
  void readLocation(StringRef text, PtxFunction &function) {
    const auto takePosition = [](StringRef from) {
      return Position{takeNumber(from), takeNumber(from), takeNumber(from)};
    };
    const Position position = takePosition(text);
    const auto file = files.find(position[0]);
    if (file == files.end() || position[1] == 0) { // merged or moved code belongs to no line
      origins.emplace_back();
      return;
    }
    Location location = file->second;
    location.line = position[1];
    location.column = position[2];
    std::vector<Location> chain{location};
    if (text.contains("inlined_at"))
      if (const auto call = inlinedChains.find(takePosition(text.split("inlined_at").second));
          call != inlinedChains.end())
        llvm::append_range(chain, llvm::ArrayRef(*call->second).take_front(deepestInlining));
    origins.push_back(std::move(chain));
    inlinedChains[position] = &origins.back();
    const StringRef inlined = text.split("function_name ").second.split(',').first;
    if (location.library && origins.back().size() > 1 && !origins.back()[1].library)
      libraryCalls[{location, origins.back()[1]}] = inlined;
    if (!location.library && !inlined.empty()) {
      Location &first = firstLines.try_emplace(inlined, location).first->second;
      first = std::min(first, location);
    }
    if (!function.location.known())
      function.location = location;
    if (!location.library)
      function.sourceLines[location.file].insert(location.line);
  }

  std::string libraryCallOf(const InlineChain &origin) const {
    const auto call = llvm::find_if(origin, [](const Location &at) { return !at.library; });
    const auto label = call == origin.begin() || call == origin.end()
                           ? libraryCalls.end()
                           : libraryCalls.find({*std::prev(call), *call});
    return label == libraryCalls.end() ? "" : KernelName::ofSymbol(stringAt(label->second)).name;
  }

  /// A .loc names an inlined function by the label of a string, which is spelt as `.b8 95,90,…`.
  std::string stringAt(StringRef label) const {
    std::string text;
    for (size_t at = strings.lookup_or(label, lines.size());
         at < lines.size() && lines[at].starts_with(".b8"); ++at)
      for (StringRef number : llvm::split(lines[at].drop_front(3), ','))
        if (const unsigned byte = takeNumber(number))
          text += static_cast<char>(byte);
    return text;
  }

  std::vector<CallOperator> takeCallOperators() {
    std::vector<CallOperator> found;
    for (const auto &[label, location] : firstLines.takeVector())
      if (std::string symbol = stringAt(label); mayBeCallOperator(symbol))
        found.push_back({std::move(symbol), location});
    return found;
  }

  static constexpr size_t deepestInlining = 64;

  std::vector<StringRef> lines;
  PtxVisitor visitor;
  /// Otherwise only the instructions of a function with a frame are kept.
  bool keepsAll;
  size_t next = 0;
  /// What is known of the instruction that is being read.
  PtxInstruction upcoming;
  std::map<unsigned, Location> files;
  std::vector<StringRef> dynamicSharedArrays;
  std::deque<std::vector<Location>> origins;
  std::map<Position, const std::vector<Location> *> inlinedChains;
  /// From a line of a library function and its call in the project, to the label of its name.
  std::map<std::pair<Location, Location>, StringRef> libraryCalls;
  /// The line after the label of each string.
  llvm::DenseMap<StringRef, size_t> strings;
  /// By the label of its name, the first line of each function that is inlined in the current one.
  llvm::MapVector<StringRef, Location> firstLines;
  PtxModule module;
};

} // namespace

StringRef calleeOf(StringRef call) { return leadingSymbol(call.drop_until(llvm::isSpace)); }

PtxModule readPtx(StringRef ptx, const PathContext &paths, PtxVisitor visitor) {
  return PtxReader(ptx, paths, visitor).read();
}

} // namespace cuspill
