#include "bench/Speed.h"
#include "bench/Timing.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace cuspill::bench {
namespace {

std::string kernels(unsigned count, unsigned first = 0) {
  std::string text;
  for (unsigned number = first; number < first + count; ++number)
    text += formatted(R"(__global__ void k{0}(float *data, int rounds) {{
  float held[{1}];
  for (int i = 0; i < {1}; ++i) held[i] = data[i * 256 + threadIdx.x];
  for (int r = 0; r < rounds; ++r)
    for (int i = 0; i < {1}; ++i) held[i] = held[i] * held[(i + 1) % {1}] + {0}.f;
  for (int i = 0; i < {1}; ++i) data[i * 256 + threadIdx.x] = held[i];
}
)",
                      number, 8 + number % 10);
  return text;
}

} // namespace

Expected<std::string> scalingTable(const Context &context, const CheckRequest &request) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  Stopwatch watch(context.settings, scratch->file("cache"));
  const auto coldCheck = [&](unsigned files, unsigned each) {
    const std::string folder = scratch->file(formatted("{0}x{1}", files, each));
    std::filesystem::create_directory(folder);
    for (unsigned file = 0; file < files; ++file)
      watch.expect(
          writeAtomically(joinPath(folder, formatted("{0}.cu", file)), kernels(each, file * each)));
    return watch.check(folder, folder + "/.cache", {"--arch=sm_90"});
  };
  watch.addRow("40 files", "4 files", coldCheck(40, 4), coldCheck(4, 4));
  watch.addRow("1,000 kernels in a file", "100 kernels", coldCheck(1, 1000), coldCheck(1, 100));

  CheckRequest editor = request;
  editor.selection.overrides.archs = {Arch{90}};
  const std::string file = scratch->file("4x4/0.cu");
  const std::string text = kernels(4);
  const Location body{.line = 2, .column = 1};
  double early = 0;
  for (unsigned edit = 1; edit <= 500; ++edit) {
    watch.estimate(editor, file, withEdit(text, body, edit), file);
    early = edit == 50 ? megabytesOf("self") : early;
  }
  watch.addRow("memory after 500 edits", "after 50", megabytesOf("self"), early, "MB");
  return watch.table();
}

} // namespace cuspill::bench
