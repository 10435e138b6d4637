#include "artifacts/Packages.h"

#include "artifacts/Formats.h"
#include "support/Process.h"

#include <archive.h>
#include <archive_entry.h>

namespace cuspill {
namespace {

Error damageIn(archive *reader) {
  const char *reason = archive_error_string(reader);
  return failure("the package is damaged or cut off: {0}",
                 reason == nullptr ? "it cannot be unpacked" : reason);
}

Error open(archive *reader, StringRef package) {
  if (formatOf(package) == BinaryFormat::Zip) {
    // The streaming reader would take a file that is cut off between two members for a whole one.
    archive_read_support_format_zip_seekable(reader);
  } else {
    // A libarchive that was built without one of these would run a program in its place.
    for (auto *support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                          archive_read_support_filter_xz, archive_read_support_filter_zstd})
      if (support(reader) != ARCHIVE_OK)
        return failure("this libarchive was built without gzip, bzip2, xz or zstd");
    archive_read_support_format_tar(reader);
    archive_read_support_format_raw(reader);
  }
  return archive_read_open_memory(reader, package.begin(), package.size()) == ARCHIVE_OK
             ? Error::success()
             : damageIn(reader);
}

/// The member's bytes if it is a compiled file, and otherwise none.
Expected<std::string> contentsIfCompiled(archive *reader, UnpackBudget &budget) {
  const int format = archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK;
  std::string bytes;
  std::string block(sniffedBytes, '\0');
  bool wanted = true;
  for (uint64_t total = 0; !interrupted();) {
    const la_ssize_t size = archive_read_data(reader, block.data(), block.size());
    if (size < 0)
      return damageIn(reader);
    total += size;
    if (Error error = budget.spend(size, wanted ? total : 0))
      return error;
    if (wanted) {
      const bool undecided = bytes.size() < sniffedBytes;
      bytes.append(block.data(), size);
      if (undecided && (size == 0 || bytes.size() >= sniffedBytes))
        wanted = formatOf(bytes) != BinaryFormat::None;
    }
    // The way to a tar file's next member leads through this one, and counts towards the limit.
    if (size == 0 || (!wanted && format != ARCHIVE_FORMAT_TAR))
      return wanted ? std::move(bytes) : std::string();
  }
  return failure("interrupted");
}

} // namespace

Error forEachCompiledMember(StringRef package, UnpackBudget &budget, MemberVisitor visit) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  if (Error error = open(reader.get(), package))
    return error;
  while (!budget.exhausted()) {
    archive_entry *entry = nullptr;
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF)
      break;
    // It warns of a name that it cannot convert.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
      return damageIn(reader.get());
    auto bytes = contentsIfCompiled(reader.get(), budget);
    if (!bytes)
      return bytes.takeError();
    const bool raw = archive_format(reader.get()) == ARCHIVE_FORMAT_RAW;
    const char *name = raw ? nullptr : archive_entry_pathname(entry);
    if (!bytes->empty())
      visit(name == nullptr ? "" : name, *bytes);
    if (raw)
      break;
  }
  return Error::success();
}

} // namespace cuspill
