#include "bench/Score.h"

#include <cmath>

namespace cuspill::bench {

std::string plotOf(llvm::ArrayRef<Sample> samples) {
  constexpr double side = 440;
  constexpr double margin = 56;
  const auto x = [](double registers) {
    return margin + side * std::log2(std::max(registers, 4.0) / 4) / 6;
  };
  const auto y = [&](double registers) { return side + margin + 14 - x(registers); };
  std::string svg =
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="520" height="504" font-family="sans-serif" font-size="13" fill="#333">
<title>Estimated against measured registers</title>
<rect width="520" height="504" fill="#fff"/>
<text x="276" y="494" text-anchor="middle">registers, measured by ptxas</text>
<text transform="translate(16 234) rotate(-90)" text-anchor="middle">registers, estimated</text>
)svg";
  const auto line = [&](double fromX, double fromY, double toX, double toY, StringRef style) {
    svg += formatted("<path d=\"M{0:F0} {1:F0}L{2:F0} {3:F0}\" {4}/>\n", x(fromX), y(fromY), x(toX),
                     y(toY), style);
  };
  for (unsigned tick = 4; tick <= 256; tick *= 2) {
    line(tick, 4, tick, 256, R"(stroke="#e4e4e4")");
    line(4, tick, 256, tick, R"(stroke="#e4e4e4")");
    svg += formatted(
        R"(<text x="{0:F0}" y="472" text-anchor="middle">{2}</text><text x="48" y="{1:F0}" text-anchor="end">{2}</text>)",
        x(tick), y(tick) + 4, tick);
  }
  line(4, 4, 256, 256, R"(stroke="#555")");
  for (const double factor : {0.8, 1.2})
    line(std::max(4.0, 4 / factor), std::max(4.0, 4 * factor), std::min(256.0, 256 / factor),
         std::min(256.0, 256 * factor), R"(stroke="#999" stroke-dasharray="4")");

  std::map<std::pair<unsigned, unsigned>, double> cells;
  for (const auto [each, weight] : llvm::zip(samples, weightsOf(samples)))
    if (!each.capped)
      cells[{each.registers, each.estimate.registers}] += weight;
  svg += "\n<g fill=\"#1f63b4\" fill-opacity=\".45\">\n";
  for (const auto &[place, weight] : cells)
    svg += formatted("<circle cx=\"{0:F0}\" cy=\"{1:F0}\" r=\"{2:F1}\"/>\n", x(place.first),
                     y(place.second), 0.8 + 1.1 * std::sqrt(weight));
  return svg + "</g>\n</svg>\n";
}

} // namespace cuspill::bench
