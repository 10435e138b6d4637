#include "artifacts/TritonMetadata.h"

#include "support/ParseJson.h"

namespace cuspill {

Expected<std::optional<TritonMetadata>> parseTritonMetadata(StringRef text) {
  constexpr int64_t mostWarps = 32;
  constexpr int64_t mostSharedBytes = 1 << 30;

  if (!text.contains("num_warps"))
    return std::nullopt;
  text.consume_front(byteOrderMark);
  auto json = parseJson(text);
  if (!json)
    return json.takeError();
  const llvm::json::Object *fields = json->getAsObject();
  if (fields == nullptr)
    return std::nullopt;
  const int64_t warps = fields->getInteger("num_warps").value_or(0);
  const int64_t shared = fields->getInteger("shared").value_or(-1);
  if (warps < 1 || warps > mostWarps || shared < 0 || shared > mostSharedBytes)
    return failure("'num_warps' or 'shared' is missing or out of range");
  TritonMetadata metadata{static_cast<unsigned>(warps), static_cast<unsigned>(shared),
                          formatted("num_warps={0}", warps)};
  for (const char *option : {"num_stages", "maxnreg", "shared"})
    if (const auto value = fields->getInteger(option))
      metadata.variant += formatted(", {0}={1}", option, *value);
  return metadata;
}

} // namespace cuspill
