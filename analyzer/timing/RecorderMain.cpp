// The library that the CUDA driver loads into the user's program through CUDA_INJECTION64_PATH. It
// has CUPTI report each kernel's duration, and writes those to a file of its process.
#include "timing/Cupti.h"

#include <array>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <unistd.h>

namespace cuspill::cupti {
namespace {

using Request = void (*)(uint8_t **buffer, size_t *size, size_t *mostRecords);
using Complete = void (*)(void *context, uint32_t stream, uint8_t *buffer, size_t size,
                          size_t used);

struct Recorder {
  FILE *log = nullptr;
  pid_t process = 0;
  int (*nextRecord)(uint8_t *buffer, size_t used, KernelActivity **record) = nullptr;
  int (*flushAll)(uint32_t flags) = nullptr;
};
Recorder recorder;

template <class Function> Function *find(void *library, const char *name) {
  return reinterpret_cast<Function *>(dlsym(library, name));
}

void giveBuffer(uint8_t **buffer, size_t *size, size_t *mostRecords) {
  constexpr size_t bytes = 4 << 20;
  *buffer = static_cast<uint8_t *>(std::calloc(1, bytes));
  *size = *buffer == nullptr ? 0 : bytes;
  *mostRecords = 0;
}

void takeBuffer(void * /*context*/, uint32_t /*stream*/, uint8_t *buffer, size_t /*size*/,
                size_t used) {
  for (KernelActivity *record = nullptr;
       used > 0 && recorder.nextRecord(buffer, used, &record) == success;)
    // A kernel that had not ended when the program did has no times.
    if (record->kind == concurrentKernel && record->start != 0 && record->end > record->start &&
        record->symbol != nullptr)
      std::fprintf(recorder.log, "%c %" PRIu64 " %d <<<(%d,%d,%d),(%d,%d,%d),%d>>> %s\n",
                   kernelMark, record->end - record->start, record->registers, record->grid[0],
                   record->grid[1], record->grid[2], record->block[0], record->block[1],
                   record->block[2], record->dynamicSharedBytes, record->symbol);
  std::fflush(recorder.log);
  std::free(buffer);
}

/// Returns null, or else why this CUPTI cannot record.
const char *startWith(void *library) {
  auto *setCallbacks = find<int(Request, Complete)>(library, "cuptiActivityRegisterCallbacks");
  auto *enable = find<int(int)>(library, "cuptiActivityEnable");
  recorder.nextRecord =
      find<int(uint8_t *, size_t, KernelActivity **)>(library, "cuptiActivityGetNextRecord");
  recorder.flushAll = find<int(uint32_t)>(library, "cuptiActivityFlushAll");
  if (!setCallbacks || !enable || !recorder.nextRecord || !recorder.flushAll)
    return "it lacks the activity interface";
  int status = setCallbacks(giveBuffer, takeBuffer);
  if (status == success)
    status = enable(concurrentKernel);
  if (status != success) {
    const char *text = "it refused to start";
    if (auto *describe = find<int(int, const char **)>(library, "cuptiGetResultString"))
      describe(status, &text);
    return text;
  }
  std::atexit([] {
    if (getpid() == recorder.process) // A forked child has no CUDA context.
      recorder.flushAll(flushForced);
  });
  return nullptr;
}

/// A process can have only one CUPTI at work, so one that it has loaded itself comes first.
void start(const char *libraries) {
  std::array<char, PATH_MAX> name{};
  std::array<char, PATH_MAX + 256> failure{"no libcupti was found"};
  for (const int mode : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW})
    for (const char *rest = libraries; *rest != 0;) {
      const size_t length = std::strcspn(rest, ":");
      std::snprintf(name.data(), name.size(), "%.*s", static_cast<int>(length), rest);
      rest += length + (rest[length] == 0 ? 0 : 1);
      void *library = dlopen(name.data(), mode);
      if (library == nullptr)
        continue;
      const char *reason = startWith(library);
      if (reason == nullptr)
        return;
      std::snprintf(failure.data(), failure.size(), "%s: %s", name.data(), reason);
    }
  std::fprintf(recorder.log, "%c %s\n", failureMark, failure.data());
  std::fflush(recorder.log);
}

} // namespace
} // namespace cuspill::cupti

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  using namespace cuspill::cupti;
  const char *folder = std::getenv(logVariable);
  const char *libraries = std::getenv(librariesVariable);
  if (folder == nullptr || libraries == nullptr || recorder.process == getpid())
    return 1;
  recorder.process = getpid();
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%s/%d", folder, recorder.process);
  recorder.log = std::fopen(path.data(), "ae");
  if (recorder.log != nullptr)
    start(libraries);
  return 1;
}
