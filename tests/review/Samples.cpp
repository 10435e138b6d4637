#include "tests/review/Samples.h"

#include "report/Formats.h"

namespace cuspill::test {

Kernel kernelAt(StringRef name, const Location &location, const ResourceUsage &figures) {
  const Arch arch{.number = 90};
  Measurement measured;
  static_cast<ResourceUsage &>(measured) = figures;
  return {.id = {location.file, name.str(), name.str() + "(float*)"},
          .location = location,

          .launches = {{.threads = 256}},
          .targets = {{.target = {.arch = arch, .ptx = arch, .toolkit = "13.0.88"},
                       .measured = measured,
                       .cap = {.registers = 255}}}};
}

Finding spillOf(const Kernel &kernel) {
  return {.check = "cuspill-register-spill",
          .level = Level::Warning,
          .message = "'" + kernel.id.name + "' spills",
          .location = kernel.location,
          .kernels = {kernel.id},
          .targets = {kernel.targets.front().target}};
}

Report reportOn(const Kernel &kernel) {
  return {.files = 1, .kernels = {kernel}, .findings = {spillOf(kernel)}};
}

Report estimated(Report report) {
  for (Kernel &kernel : report.kernels)
    for (TargetFacts &facts : kernel.targets) {
      facts.measured.reset();
      facts.estimate = {.registers = 88, .low = 80, .high = 96, .spill = true};
    }
  for (Finding &finding : report.findings)
    finding.evidence = Evidence::Estimated;
  return report;
}

std::string printed(StringRef format, Report report) {
  if (report.ofEachKernel.empty())
    report.ofEachKernel = report.findings;
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const Format &candidate : formats())
    if (candidate.name == format)
      candidate.print(report, out);
  return text;
}

void commitProject(const Sandbox &sandbox) {
  sandbox.write(".cuspill.yaml", "architectures: sm_90\n");
  sandbox.write("churn.cuh", withChurn("constexpr int tile = 16;\n"));
  sandbox.write("kernels.cu", "#include \"churn.cuh\"\n"
                              "__global__ void __launch_bounds__(1024, 2) fits(float *d, int n) {\n"
                              "  churn<tile>(d, n);\n"
                              "}\n"
                              "__global__ void __launch_bounds__(1024, 2) old(float *d, int n) {\n"
                              "  churn<36>(d, n);\n"
                              "}\n");
  sandbox.commit();
}

void commitSpill(const Sandbox &sandbox) {
  sandbox.edit("churn.cuh", "tile = 16", "tile = 40");
  sandbox.commit();
}

} // namespace cuspill::test
