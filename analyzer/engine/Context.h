// What outlives a run: the settings, the cache, and what is costly to find out or to start. A
// command makes one context, and so does a language server.
#pragma once

#include "project/ProjectContext.h"
#include "support/Cache.h"
#include "support/Progress.h"
#include "worker/WorkerPool.h"

namespace cuspill {

/// Several threads may use it at once, unless it shows progress.
struct Context : ProjectContext {
  explicit Context(Settings chosen)
      : ProjectContext{std::move(chosen)}, cache(settings.cacheFolder),
        workers(settings.installation, settings.jobs), progress(settings.showProgress) {}

  const Cache cache;
  mutable WorkerPool workers;
  mutable Progress progress;
};

} // namespace cuspill
