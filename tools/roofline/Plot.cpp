//===- Plot.cpp - Roofs and regions on logarithmic axes -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The picture has its own styles, so it can be saved apart from the page.
//
//===----------------------------------------------------------------------===//

#include "Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <cmath>
#include <numbers>

using namespace llvm;

namespace depragma::roofline {

std::string escaped(StringRef Text) {
  std::string Result;
  raw_string_ostream OS(Result);
  printHTMLEscaped(Text, OS);
  return Result;
}

static constexpr StringRef PlotStyle = R"(<style>
.roofline text { font: 12px system-ui, sans-serif; fill: #444 }
.roofline .grid { stroke: #e6e6e6 }
.roofline .roof { stroke: #9a9a9a; stroke-dasharray: 5 3 }
.roofline .roof.main { stroke: #222; stroke-width: 2; stroke-dasharray: none }
.roofline .roof.gpu { stroke: #3a8a3a }
.roofline .ridge { stroke: #222; stroke-dasharray: 1 3 }
.roofline .moved { stroke: #888 }
.roofline .earlier { stroke: #888; fill: white }
.roofline circle.memory { fill: #1f6fb5 }
.roofline circle.compute { fill: #d9730d }
.roofline circle.neither { fill: #777 }
.roofline .point { fill-opacity: 0.75; stroke: white; outline: none }
.roofline .point:is(:hover, :focus, .chosen) { stroke: black; stroke-width: 2 }
.roofline .name { fill: #111; pointer-events: none }
</style>
)";

namespace {

/// Whole decades, from `Low` to `High`, on the pixels from `From` to `To`.
struct Axis {
  double From, To;
  double Low = HUGE_VAL, High = -HUGE_VAL;

  void include(double Number) {
    Low = std::min(Low, std::floor(std::log10(Number)));
    High = std::max(High, std::ceil(std::log10(Number)));
  }
  double least() const { return std::pow(10, Low); }
  double most() const { return std::pow(10, High); }
  double decade() const { return (To - From) / (High - Low); }
  /// The pixel for `Number`, clamped to the axis.
  double operator()(double Number) const {
    return From +
           (std::log10(std::clamp(Number, least(), most())) - Low) * decade();
  }
};

class Plotter {
public:
  explicit Plotter(const Report &Whole);
  std::string run();

private:
  static constexpr double Width = 860, Height = 540;
  struct Box {
    double Left, Top, Right, Bottom;
  };

  void line(StringRef Class, double X1, double Y1, double X2, double Y2);
  void text(double Left, double Base, const Twine &Words, StringRef More = "");
  void grid();
  void slope(StringRef Class, const Twine &Name, double Bandwidth, double Peak,
             double Indent = 10);
  void level(StringRef Class, const Twine &Name, double Peak, double Bandwidth);
  void roofs();
  double radius(const Region &R) const;
  void point(size_t Index);
  void name(const Region &R);

  const Report &Whole;
  const Processor &Machine = Whole.Machine;
  const bool HasKernels = any_of(Whole.Regions, std::mem_fn(&Region::IsKernel));
  /// The regions that have a time and do arithmetic, the longest first.
  std::vector<size_t> Shown;
  double TopPeak = Machine.Double.All;
  Axis X{60, Width - 16}, Y{Height - 46, 14};
  /// The areas that a label must not cover.
  std::vector<Box> Taken;
  std::string Text;
  raw_string_ostream OS{Text};
};

} // namespace

Plotter::Plotter(const Report &Whole) : Whole(Whole) {
  X.include(Machine.ridge() / 30);
  X.include(Machine.ridge() * 10);
  for (const auto [Index, R] : enumerate(Whole.Regions)) {
    if (!R.isPlaced() || R.Flops == 0)
      continue;
    Shown.push_back(Index);
    X.include(std::clamp(R.intensity(), 1e-3, 1e3));
    Y.include(std::clamp(R.gflops(), 1e-3, 1e6));
    if (R.Counted["fp32"] > 0)
      TopPeak = std::max(TopPeak, Machine.Single.All);
  }
  Y.include(Machine.Memory.All * X.least());
  Y.include(1.3 * TopPeak);
  if (HasKernels) {
    const double Peak = Whole.Device.peak(Whole.Device.SingleLanes);
    Y.include(1.3 * Peak);
    X.include(3 * Peak / Whole.Device.Bandwidth);
  }
}

void Plotter::line(StringRef Class, double X1, double Y1, double X2,
                   double Y2) {
  OS << formatv(
            R"(<line class="{0}" x1="{1:f1}" y1="{2:f1}" x2="{3:f1}" y2="{4:f1}"/>)",
            Class, X1, Y1, X2, Y2)
     << '\n';
}

void Plotter::text(double Left, double Base, const Twine &Words,
                   StringRef More) {
  OS << formatv(R"(<text x="{0:f1}" y="{1:f1}" {2}>{3}</text>)", Left, Base,
                More, escaped(Words.str()))
     << '\n';
}

static constexpr StringRef Centred = R"(text-anchor="middle")";
static constexpr StringRef FromRight = R"(text-anchor="end")";

void Plotter::grid() {
  for (int Power = X.Low; Power <= X.High; ++Power) {
    const double Number = std::pow(10, Power);
    line("grid", X(Number), Y.From, X(Number), Y.To);
    text(X(Number), Y.From + 16, figure(Number), Centred);
  }
  for (int Power = Y.Low; Power <= Y.High; ++Power) {
    const double Number = std::pow(10, Power);
    line("grid", X.From, Y(Number), X.To, Y(Number));
    text(X.From - 6, Y(Number) + 4, figure(Number), FromRight);
  }
  text((X.From + X.To) / 2, Height - 8,
       "Operations for each byte from memory (FLOP/B, estimated)", Centred);
  text(-(Y.From + Y.To) / 2, 14, "GFLOP/s",
       (Centred + R"x( transform="rotate(-90)")x").str());
  double Top = Y.From - 48;
  for (const StringRef Bound : {"memory", "compute", "neither"}) {
    OS << formatv(R"(<circle class="{0}" cx="{1}" cy="{2}" r="5"/>)", Bound,
                  X.To - 130, Top - 4);
    text(X.To - 120, Top, "bound by " + Bound);
    Top += 18;
  }
}

void Plotter::slope(StringRef Class, const Twine &Name, double Bandwidth,
                    double Peak, double Indent) {
  const double First = std::max(X.least(), Y.least() / Bandwidth);
  if (First * Bandwidth >= Peak)
    return;
  const double Left = X(First), Base = Y(First * Bandwidth);
  line(Class, Left, Base, X(Peak / Bandwidth), Y(Peak));
  const double Degrees =
      std::atan2(Y.decade(), X.decade()) * 180 / std::numbers::pi;
  text(Left + Indent, Base - 4, Name + " " + figure(Bandwidth) + " GB/s",
       formatv(R"x(transform="rotate({0:f1} {1:f1} {2:f1})")x", Degrees, Left,
               Base)
           .str());
}

void Plotter::level(StringRef Class, const Twine &Name, double Peak,
                    double Bandwidth) {
  line(Class, X(Peak / Bandwidth), Y(Peak), X.To, Y(Peak));
  text(X.To - 4, Y(Peak) - 5, Name + " " + figure(Peak) + " GFLOP/s",
       FromRight);
  Taken.push_back({X.To - 170, Y(Peak) - 17, X.To, Y(Peak)});
}

void Plotter::roofs() {
  const double Peak = Machine.Double.All, Bandwidth = Machine.Memory.All;
  double Fastest = Bandwidth;
  for (const auto [Index, Level] : enumerate(Machine.Caches)) {
    slope("roof", "L" + Twine(Index + 1), Level.Bandwidth.All, TopPeak,
          10 + 90. * Index);
    Fastest = std::max(Fastest, Level.Bandwidth.All);
  }
  if (TopPeak > Peak)
    level("roof", "FP32", TopPeak, Fastest);
  if (Machine.ScalarDouble.All > 0)
    level("roof", "FP64 scalar", Machine.ScalarDouble.All, Bandwidth);
  line("roof", X(Peak / Fastest), Y(Peak), X(Machine.ridge()), Y(Peak));
  slope("roof main", "Memory", Bandwidth, Peak);
  level("roof main", "FP64", Peak, Bandwidth);
  line("ridge", X(Machine.ridge()), Y(Peak), X(Machine.ridge()), Y.From);
  text(X(Machine.ridge()) + 5, Y.From - 6, "ridge " + figure(Machine.ridge()));
  if (!HasKernels)
    return;
  const Gpu &Device = Whole.Device;
  const double Single = Device.peak(Device.SingleLanes);
  slope("roof gpu", "GPU memory", Device.Bandwidth, Single);
  level("roof gpu", "GPU FP32", Single, Device.Bandwidth);
  level("roof gpu", "GPU FP64", Device.peak(Device.DoubleLanes),
        Device.Bandwidth);
}

/// A point's area grows with its time.
double Plotter::radius(const Region &R) const {
  return 4 + 10 * std::sqrt(*R.Seconds / Whole.seconds());
}

void Plotter::point(size_t Index) {
  const Region &R = Whole.Regions[Index];
  const double Left = X(R.intensity()), Top = Y(R.gflops()), Size = radius(R);
  if (const std::optional<BaselineRegion> &Old = R.Before;
      Old && Old->Flops > 0 && Old->Memory > 0 && Old->Seconds > 0) {
    const double OldLeft = X(*Old->Flops / *Old->Memory);
    const double OldTop = Y(*Old->Flops / *Old->Seconds / 1e9);
    line("moved", OldLeft, OldTop, Left, Top);
    OS << formatv(R"(<circle class="earlier" cx="{0:f1}" cy="{1:f1}" r="3"/>)",
                  OldLeft, OldTop);
  }
  OS << formatv(
            R"(<circle class="point {0}" data-region="{1}" tabindex="0" )"
            R"(cx="{2:f1}" cy="{3:f1}" r="{4:f1}"><title>{5}</title></circle>)",
            R.limit(), Index, Left, Top, Size, escaped(R.place()))
     << '\n';
  Taken.push_back({Left - Size, Top - Size, Left + Size, Top + Size});
}

/// Writes a region's name beside its point, if there is room.
void Plotter::name(const Region &R) {
  const std::string Name = sys::path::filename(R.place()).str();
  const double Long = 6.5 * static_cast<double>(Name.size()), Tall = 13;
  const double Left = X(R.intensity()), Top = Y(R.gflops()),
               Gap = radius(R) + 2;
  for (const auto &[Across, Down] : {std::pair(Gap, -Tall / 2),
                                     {-Gap - Long, -Tall / 2},
                                     {-Long / 2, Gap},
                                     {-Long / 2, -Gap - Tall}}) {
    const Box Own{Left + Across, Top + Down, Left + Across + Long,
                  Top + Down + Tall};
    if (Own.Left < X.From || Own.Right > X.To ||
        any_of(Taken, [&](const Box &Other) {
          return Own.Left < Other.Right && Other.Left < Own.Right &&
                 Own.Top < Other.Bottom && Other.Top < Own.Bottom;
        }))
      continue;
    Taken.push_back(Own);
    return text(Own.Left, Own.Bottom - 2, Name, R"(class="name")");
  }
}

std::string Plotter::run() {
  static constexpr size_t MostNames = 8;
  OS << formatv(R"(<svg xmlns="http://www.w3.org/2000/svg" class="roofline" )"
                R"(viewBox="0 0 {0:f0} {1:f0}" aria-label="Roofline plot">)",
                Width, Height)
     << '\n'
     << PlotStyle << R"(<rect width="100%" height="100%" fill="white"/>)"
     << '\n';
  grid();
  roofs();
  // Small points go on top.
  for (const size_t Index : Shown)
    point(Index);
  for (const size_t Index : ArrayRef(Shown).take_front(MostNames))
    name(Whole.Regions[Index]);
  OS << "</svg>\n";
  return Text;
}

std::string plot(const Report &Whole) { return Plotter(Whole).run(); }

} // namespace depragma::roofline
