#include "support/Progress.h"

#include "support/Text.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

namespace cuspill {
namespace {

constexpr const char *clearLine = "\r\x1b[K";

} // namespace

void Progress::clear() {
  if (enabled && std::exchange(lineOpen, false))
    llvm::errs() << clearLine;
}

void Progress::update(size_t done, size_t total, const std::string &step) {
  using namespace std::chrono_literals;
  if (!enabled)
    return;
  const bool terminal = llvm::sys::Process::StandardErrHasColors();
  const auto now = std::chrono::steady_clock::now();
  if (!lineOpen && now - last < (terminal ? 1s : 30s))
    return;
  last = now;
  const std::string line = printable(formatted("[{0}/{1}] {2}", done, total, step));
  if (!terminal) {
    llvm::errs() << "cuspill: " << line << "\n";
    return;
  }
  // A line that wraps could not be rewritten.
  const unsigned columns = llvm::sys::Process::StandardErrColumns();
  llvm::errs() << clearLine << StringRef(line).take_front(columns == 0 ? 79 : columns - 1);
  lineOpen = true;
}

} // namespace cuspill
