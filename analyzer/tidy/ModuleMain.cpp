#include "checks/Rules.h"
#include "tidy/Check.h"

#include <clang-tidy/ClangTidyModule.h>

namespace cuspill::tidy {
namespace {

class Module : public clang::tidy::ClangTidyModule {
public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories &factories) override {
    for (const Rule &rule : rules())
      factories.registerCheck<Check>(rule.name);
  }

  /// Loading the module enables its checks, unless the user's configuration disables them.
  clang::tidy::ClangTidyOptions getModuleOptions() override {
    clang::tidy::ClangTidyOptions options;
    options.Checks = "cuspill-*";
    return options;
  }
};

using Registration = clang::tidy::ClangTidyModuleRegistry::Add<Module>;
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it is how a module makes itself known
const Registration registration("cuspill", "Register spills and occupancy of CUDA kernels.");

} // namespace
} // namespace cuspill::tidy
