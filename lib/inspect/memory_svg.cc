// A MemoryCurve as a stacked plot.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "lib/inspect/amounts.h"
#include "lib/inspect/markup.h"
#include "lib/inspect/memory_curve.h"

namespace hlo {
namespace {

class MemoryPlot {
 public:
  MemoryPlot(const MemoryCurve& curve, Output& out)
      : curve_(curve), out_(out), top_bytes_(std::max(curve.peak_bytes, 1.0) * 1.08) {}

  void Draw() {
    out_ << R"(<svg xmlns="http://www.w3.org/2000/svg" width="980" height="430" )"
         << R"(viewBox="0 0 980 430" font-family="Helvetica,Arial,sans-serif" font-size="12">)"
         << "\n<rect width=\"980\" height=\"430\" fill=\"white\"/>\n";
    Text(kLeft, 26, R"(font-size="15" font-weight="bold")",
         StrCat(curve_.module_name.substr(0, 40), ": live memory, ", InWords(curve_.view),
                curve_.is_estimate ? " (an estimate)" : ""));
    DrawAxes();
    DrawBands();
    DrawLoops();
    DrawPeak();
    DrawLegend();
    out_ << "</svg>\n";
  }

 private:
  static constexpr double kLeft = 84;
  static constexpr double kRight = 690;
  static constexpr double kTop = 44;
  static constexpr double kBottom = 370;

  static double Tenths(double coordinate) { return std::round(coordinate * 10) / 10; }
  double X(double time) const { return Tenths(kLeft + (kRight - kLeft) * time / curve_.duration); }
  double Y(double bytes) const { return Tenths(kBottom - (kBottom - kTop) * bytes / top_bytes_); }
  double EndOf(size_t sample) const {
    return sample + 1 < curve_.samples.size() ? curve_.samples[sample + 1].time : curve_.duration;
  }

  std::string_view ColorOf(size_t band) const {
    constexpr std::string_view kColors[] = {"#4477aa", "#ee7733", "#44aa99", "#cc6677",
                                            "#ddcc77", "#aa4499", "#88ccee", "#117733"};
    if (band == 0) return "#cfd8dc";
    return band + 1 == curve_.bands.size() ? "#90a4ae" : kColors[(band - 1) % std::size(kColors)];
  }

  void Text(double x, double y, std::string_view attributes, std::string_view text) {
    out_ << "<text x=\"" << x << "\" y=\"" << y << "\" " << attributes << '>' << XmlText{text}
         << "</text>\n";
  }

  void DrawAxes() {
    const double step = std::max(std::exp2(std::ceil(std::log2(top_bytes_ / 8))), 1.0);
    for (int i = 0; i * step <= top_bytes_; ++i) {
      out_ << "<path d=\"M" << kLeft << ' ' << Y(i * step) << 'H' << kRight
           << "\" stroke=\"#e0e0e0\"/>\n";
      Text(kLeft - 8, Y(i * step) + 4, R"(text-anchor="end" fill="#555")", InBytes(i * step));
    }
    Text((kLeft + kRight) / 2, kBottom + 48, R"(text-anchor="middle" fill="#555")",
         StrCat(InFull(curve_.duration), " instructions in the order of the run",
                curve_.loops.empty() ? "" : ", with one trip of each loop"));
  }

  // Each band reaches down to the axis, and is painted before those below it.
  void DrawBands() {
    for (size_t band = curve_.bands.size(); band-- > 0;) {
      out_ << "<path fill=\"" << ColorOf(band) << "\" d=\"M" << kLeft << ' ' << kBottom;
      double height = kBottom;
      for (const MemoryCurve::Sample& sample : curve_.samples) {
        double bytes = 0;
        for (size_t below = 0; below <= band; ++below) bytes += sample.bytes[below];
        if (Y(bytes) == height) continue;
        height = Y(bytes);
        out_ << 'H' << X(sample.time) << 'V' << height;
      }
      out_ << 'H' << kRight << 'V' << kBottom << "Z\"><title>" << XmlText{curve_.bands[band]}
           << "</title></path>\n";
    }
  }

  void DrawLoops() {
    for (const MemoryCurve::Loop& loop : curve_.loops) {
      const double width = X(loop.end) - X(loop.start);
      if (width < 4) continue;
      out_ << "<path d=\"M" << X(loop.start) << ' ' << kBottom + 4 << "v6H" << X(loop.end)
           << "v-6\" fill=\"none\" stroke=\"#555\"><title>"
           << XmlText{StrCat('%', loop.name, ' ', loop.place.source())} << "</title></path>\n";
      if (width < 80) continue;
      Text(X(loop.start) + width / 2, kBottom + 25, R"(text-anchor="middle" fill="#555")",
           StrCat(NameOf(loop.place.phase), " loop"));
    }
  }

  void DrawPeak() {
    const double x = X((curve_.samples[curve_.peak_sample].time + EndOf(curve_.peak_sample)) / 2);
    out_ << "<path d=\"M" << x << ' ' << kBottom << 'V' << Y(curve_.peak_bytes) - 5
         << "\" stroke=\"#222\" stroke-dasharray=\"3 3\"/>\n";
    Text(std::clamp(x, kLeft + 50, kRight - 50), Y(curve_.peak_bytes) - 9,
         R"(text-anchor="middle" font-weight="bold")", "peak " + InBytes(curve_.peak_bytes));
  }

  void DrawLegend() {
    constexpr double kLegendRight = 965;
    constexpr size_t kMaxName = 26;
    double y = kTop + 14;
    Text(kLegendRight, y, R"(text-anchor="end" fill="#555")", "at the peak");
    for (size_t band = curve_.bands.size(); band-- > 0;) {
      y += 22;
      out_ << "<rect x=\"" << kRight + 20 << "\" y=\"" << y - 11
           << R"(" width="13" height="13" fill=")" << ColorOf(band) << "\"/>\n";
      // The end of a scope says most.
      const std::string_view name = curve_.bands[band];
      Text(kRight + 39, y, R"(fill="#222")",
           name.size() > kMaxName ? StrCat("...", name.substr(name.size() - kMaxName + 2))
                                  : std::string(name));
      Text(kLegendRight, y, R"(text-anchor="end")",
           InBytes(curve_.samples[curve_.peak_sample].bytes[band]));
    }
  }

  const MemoryCurve& curve_;
  Output& out_;
  double top_bytes_;
};

}  // namespace

void PrintMemorySvg(const MemoryCurve& curve, Output& out) { MemoryPlot(curve, out).Draw(); }

}  // namespace hlo
