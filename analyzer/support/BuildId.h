// The identity of this build of cuspill, which every cache key includes.
#pragma once

namespace cuspill {

/// A hash of cuspill's sources and of LLVM's version. Two builds of one commit have the same id
/// whatever their time and folder, so they share a cache; any other build has another.
const char *buildId();

} // namespace cuspill
