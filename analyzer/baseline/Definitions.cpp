#include "baseline/Definitions.h"

namespace cuspill {
namespace {

using Tokens = llvm::ArrayRef<SourceToken>;

bool hasAny(Tokens tokens, llvm::ArrayRef<StringRef> words) {
  return llvm::any_of(tokens, [&](auto &token) { return llvm::is_contained(words, token.text); });
}

class Finder {
public:
  explicit Finder(FileDefinitions &file) : file(file) {}

  void run() {
    for (Tokens rest = file.tokens; !rest.empty();) {
      size_t count = 1;
      if (rest.front().startsLine && rest.front().text == "#") {
        count += rest.drop_front().take_until(std::mem_fn(&SourceToken::startsLine)).size();
        if (count > 2 && rest[1].text == "define")
          file.definitions.push_back({rest[2], {rest.front().line, rest[count - 1].line}});
      } else {
        read(rest.front());
      }
      rest = rest.drop_front(count);
    }
  }

private:
  struct Block {
    enum class Kind : uint8_t { Declarations, Enumerators, Code };
    Kind kind = Kind::Declarations;
    unsigned firstLine = 0;
    size_t firstDefinition = 0;
  };

  bool isIn(Block::Kind kind) const { return !blocks.empty() && blocks.back().kind == kind; }

  void read(const SourceToken &token) {
    if (token.text != ";" && token.text != "{" && token.text != "}") {
      statement.push_back(token);
      return;
    }
    if (token.text == "{")
      open(token);
    else
      addDefinitions();
    if (token.text == "}" && !blocks.empty())
      close(token);
    statement.clear();
  }

  void open(const SourceToken &brace) {
    Block block{.firstLine = statement.empty() ? brace.line : statement.front().line};
    const bool hasParameters = hasAny(statement, {")"});
    if (hasAny(statement, {"enum"}) && !hasParameters)
      block.kind = Block::Kind::Enumerators;
    else if (hasParameters || isIn(Block::Kind::Code))
      block.kind = Block::Kind::Code;
    // As in `constexpr int size{4};`.
    if (!hasParameters && hasAny(statement, {"constexpr", "const"}) && statement.back().isWord)
      file.definitions.push_back({statement.back(), {block.firstLine, brace.line}});
    block.firstDefinition = file.definitions.size();
    blocks.push_back(block);
  }

  void close(const SourceToken &brace) {
    const Block block = blocks.back();
    blocks.pop_back();
    if (block.kind != Block::Kind::Code)
      return;
    const LineRange lines{block.firstLine, brace.line};
    for (NamedDefinition &each : llvm::drop_begin(file.definitions, block.firstDefinition))
      each.scope = each.scope.value_or(lines);
    if (!isIn(Block::Kind::Code))
      file.functions.push_back(lines);
  }

  /// A definition reaches to the next one in its statement.
  void addDefinitions() {
    if (statement.empty())
      return;
    const unsigned end = statement.back().line;
    if (hasAny(statement, {"typedef"}) && statement.back().isWord)
      file.definitions.push_back({statement.back(), {statement.front().line, end}});
    const size_t first = file.definitions.size();
    int parentheses = 0;
    for (size_t at = 0; at + 1 < statement.size(); ++at) {
      const SourceToken &token = statement[at];
      parentheses += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
      if (parentheses != 0 || !token.isWord || statement[at + 1].text != "=" ||
          !(isIn(Block::Kind::Enumerators) ||
            hasAny(Tokens(statement).take_front(at), {"constexpr", "const", "using"})))
        continue;
      if (file.definitions.size() > first)
        file.definitions.back().lines.last = statement[at - 1].line;
      file.definitions.push_back({token, {token.line, end}});
    }
  }

  FileDefinitions &file;
  std::vector<Block> blocks;
  /// The tokens since the last semicolon or brace.
  std::vector<SourceToken> statement;
};

} // namespace

llvm::ArrayRef<SourceToken> FileDefinitions::tokensOn(LineRange lines) const {
  const auto first = std::ranges::lower_bound(tokens, lines.first, {}, &SourceToken::line);
  return Tokens(tokens).drop_front(first - tokens.begin()).take_while([&](auto &token) {
    return token.line <= lines.last;
  });
}

FileDefinitions definitionsIn(StringRef text) {
  FileDefinitions file{tokensOf(text)};
  Finder(file).run();
  return file;
}

} // namespace cuspill
