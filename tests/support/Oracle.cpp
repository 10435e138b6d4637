#include "tests/support/Oracle.h"

#include <llvm/Support/Regex.h>

namespace cuspill::test {
namespace {

int numberBefore(StringRef line, StringRef words) {
  llvm::SmallVector<StringRef> match;
  return llvm::Regex("(-?[0-9]+) " + words.str()).match(line, &match) ? std::stoi(match[1].str())
                                                                      : 0;
}

} // namespace

std::vector<Row> ptxasRows(const Sandbox &sandbox, StringRef arguments, StringRef nvcc) {
  const std::string log = sandbox.shell(
      formatted(R"("{0}" -cubin -Xptxas -v -o "$TMPDIR/oracle.cubin" {1})", nvcc, arguments));
  std::vector<Row> rows;
  bool own = false;
  for (const StringRef line : linesOf(log)) {
    if (line.contains("Compiling entry function")) {
      rows.emplace_back();
      own = true;
    }
    if (rows.empty())
      continue;
    Row &row = rows.back();
    row[0] += line.contains("Used") ? numberBefore(line, "registers") : 0;
    if (line.contains("stack frame") && std::exchange(own, false))
      row[1] = numberBefore(line, "bytes stack frame");
    row[2] += numberBefore(line, "bytes spill stores");
    row[3] += numberBefore(line, "bytes spill loads");
    row[4] += numberBefore(line, "bytes smem");
  }
  if (rows.empty())
    throw std::runtime_error("ptxas named no kernel: " + log);
  llvm::sort(rows);
  return rows;
}

Row rowOf(const Json &measured) {
  return {measured["registers"].number(), measured["stack_bytes"].number(),
          measured["spill_store_bytes"].number(), measured["spill_load_bytes"].number(),
          measured["shared_bytes"].number()};
}

std::vector<Row> reportedRows(const Result &result, StringRef arch, StringRef toolkit) {
  std::vector<Row> rows;
  for (const Json &kernel : result.json()["kernels"].items())
    for (const Json &target : kernel["targets"].all("arch", arch))
      if (toolkit.empty() || target["toolkit"].text() == toolkit)
        rows.push_back(rowOf(target["measured"]));
  llvm::sort(rows);
  return rows;
}

} // namespace cuspill::test
