// Counts through templates, lambdas and the library. See kernels.c.
#include <algorithm>
#include <complex>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <vector>

enum { N = 3000 };

template <class Real>
void axpy(Real s, const std::vector<Real> &x, std::vector<Real> &y) {
  // counts: 2, 2 * 2 * N, (24 + 12) * N; fp32: 2 * N
#pragma omp parallel for
  for (std::size_t i = 0; i < x.size(); i++)
    y[i] += s * x[i];
}

template <class Body> void forEach(int n, Body body) {
  // counts: 1, 2 * N, 16 * N
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    body(i);
}

struct Point {
  double x, y;
  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
};

struct Shape {
  virtual ~Shape() = default;
  virtual double area(double side) const = 0;
};
struct Square : Shape {
  double area(double side) const override { return side * side; }
};

class Mesh {
public:
  void move(Point by) {
    // counts: 1, 2 * N, 32 * N
#pragma omp parallel for
    for (int i = 0; i < size; i++)
      points[i] = points[i] + by;
  }

private:
  int size = N;
  std::vector<Point> points = std::vector<Point>(N);
};

struct Scaled {
  const double &factor;
  const std::vector<double> &values;
  // A function that calls itself is never inlined.
  double at(int i) const { return i < 0 ? at(-i) : factor * values[i]; }
};

static double checked(double x) {
  x += 1;
  if (x > 0)
    throw std::exception();
  return x * 2;
}

int main() {
  std::vector<double> x(N, 1), y(N);
  std::vector<float> u(N), v(N);
  axpy(2., x, y);
  axpy(2.f, u, v);
  double shift = 1;
  forEach(N, [&](int i) { y[i] = shift + 2 * x[i]; });
  Mesh().move({1, 2});

  double sum = 0, most = 0;
  // counts: 1, N + 10, 8 * N
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 10; i++)
    sum += std::accumulate(x.begin() + i * N / 10, x.begin() + (i + 1) * N / 10,
                           0.);
  // counts: 1, N, 8 * N
#pragma omp parallel for reduction(max : most)
  for (double value : y)
    most = std::max(most, value + 1);

  std::vector<std::complex<double>> z(N);
  // counts: 1, 6 * N, 32 * N
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    const std::complex<double> old = z[i];
    z[i] = old * old;
  }
  const Shape &shape = Square();
  // counts: 1, 2 * N, 16 * N
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    y[i / 2] += shape.area(shift);
  }
  const std::function<double(double)> doubled = [shift](double value) {
    return value * (shift + 1);
  };
  // counts: 1, 3 * N, 16 * N
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    y[i] = doubled(Scaled{shift, x}.at(i));
  // The bytes are the exceptions' own.
  // counts: 1, 10, 80
#pragma omp parallel for
  for (int i = 0; i < 10; i++)
    try {
      checked(i);
    } catch (const std::exception &) {
    }
  return sum == N && most == 4 ? 0 : 1;
}
