// The tables of commands and options, which the parser, the help and shell completion share.
#pragma once

#include "cli/Arguments.h"

namespace cuspill {

struct CommandName {
  StringRef name;
  Command command;
  StringRef operands;
  StringRef help;
};

struct Option {
  StringRef name;
  /// Empty for an option without a value, and in brackets if it may be left out.
  StringRef value;
  StringRef help;
  Error (*apply)(Arguments &, StringRef);
  llvm::ArrayRef<Command> commands;

  bool needsValue() const { return !value.empty() && !value.starts_with("["); }
  /// An option with an empty `commands` list applies to every command.
  bool isOf(Command command) const {
    return commands.empty() || llvm::is_contained(commands, command);
  }
};

llvm::ArrayRef<CommandName> commandNames();
llvm::ArrayRef<Option> commandOptions();
Strings formatNames();

template <class Named> const Named *findNamed(llvm::ArrayRef<Named> table, StringRef name) {
  const Named *found = std::ranges::find(table, name, &Named::name);
  return found == table.end() ? nullptr : found;
}

} // namespace cuspill
