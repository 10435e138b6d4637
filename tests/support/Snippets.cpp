#include "tests/support/Snippets.h"

#include "cli/Arguments.h"
#include "commands/Check.h"

namespace cuspill::test {

std::string Snippet::placeOf(const Location &location) const {
  for (const auto [at, marker] : llvm::enumerate(markers))
    if (marker.sameLine(location) && (location.column == 0 || marker.column == location.column))
      return formatted("marker {0}", at + 1);
  return formatted("{0}:{1}", location.line, location.column);
}

Strings Snippet::findings(StringRef check) const {
  Strings found;
  for (const Finding &finding : report.findings)
    if (check.empty() || finding.check == check)
      found.push_back(finding.check + " at " + placeOf(finding.location));
  return found;
}

const Finding &Snippet::finding(StringRef check) const {
  if (findings(check).size() != 1)
    throw std::runtime_error(formatted("expected one {0} among: {1}", check, listed(findings())));
  return *llvm::find_if(report.findings, [&](const Finding &f) { return f.check == check; });
}

Strings Snippet::notes(StringRef check) const {
  Strings notes;
  for (const Note &note : finding(check).notes)
    notes.push_back(placeOf(note.location) + ": " + note.message);
  return notes;
}

const TargetFacts &Snippet::facts(StringRef kernel) const {
  for (const Kernel &candidate : report.kernels)
    if (candidate.id.name == kernel)
      return candidate.targets.front();
  throw std::runtime_error("no kernel " + kernel.str());
}

Snippet analysed(StringRef source, StringRef arguments, StringRef config) {
  Snippet snippet;
  Location at{.file = "k.cu", .line = 1, .column = 1};
  for (const char c : source) {
    if (c == '^')
      snippet.markers.push_back(at);
    else
      at = {.file = at.file,
            .line = at.line + (c == '\n' ? 1 : 0),
            .column = c == '\n' ? 1 : at.column + 1};
  }
  const Sandbox sandbox;
  sandbox.write("k.cu", replaceAll(source, "^", ""));
  sandbox.write(".cuspill.yaml", config);
  Strings words{"check", sandbox.path("k.cu"), "--no-cache"};
  if (!arguments.contains("--arch"))
    words.emplace_back("--arch=sm_90");
  llvm::append_range(words, wordsOf(arguments));
  const Arguments parsed = must(parseArguments(words, defaultSettings(executable())));
  snippet.report = check(Context(parsed.settings), parsed.request);
  for (const Problem &problem : snippet.report.problems)
    ADD_FAILURE() << problem.message;
  return snippet;
}

std::string withChurn(StringRef rest) {
  return "template <int N> __device__ __forceinline__ void churn(float *data, int rounds) { "
         "float held[N]; "
         "_Pragma(\"unroll\") for (int i = 0; i < N; ++i) held[i] = data[i * 1024 + threadIdx.x]; "
         "_Pragma(\"unroll 1\") for (int r = 0; r < rounds; ++r) { "
         "_Pragma(\"unroll\") for (int i = 0; i < N; ++i) held[i] = held[i] * held[(i + 1) % N] + "
         "1.f; } "
         "_Pragma(\"unroll\") for (int i = 0; i < N; ++i) data[i * 1024 + threadIdx.x] = held[i]; "
         "}\n" +
         rest.str();
}

} // namespace cuspill::test
