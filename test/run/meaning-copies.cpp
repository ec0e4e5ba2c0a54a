// Copies keep alignment, packs and aliases, and are made only where that is safe.
// FLAGS: -fopenmp -std=c++20
// THREADS: 3
#include <cassert>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <omp.h>
#include <source_location>
#include <type_traits>
#include <vector>

[[gnu::noinline]] static bool aligned(void *given) {
  void *volatile p = given;
  return reinterpret_cast<std::uintptr_t>(p) % 128 == 0;
}

template <class T, int Bytes> void alignment() {
  alignas(128) T buffer[4] = {};
  alignas(Bytes) T scalar = 1;
  alignas(128) int plain = 0, bins[64] = {};
#pragma omp parallel private(buffer) firstprivate(scalar, plain) num_threads(3)
  assert(aligned(buffer) && aligned(&scalar) && aligned(&plain));
#pragma omp parallel num_threads(2)
  for (int k = 0; k < 300; k++) {
#pragma omp task firstprivate(buffer, plain)
    assert(aligned(buffer) && aligned(&plain) && __alignof__(plain) == 128);
  }
#pragma omp parallel num_threads(3) reduction(+ : plain, bins[3 : 40])
  {
    assert(aligned(&plain) && aligned(&bins[32]));
    plain++, bins[32]++;
  }
  assert(plain == 3 && bins[32] == 3);
}

template <class F, class... A> int launch(int n, F &&f, A &&...args) {
  int top = 0;
#pragma omp parallel for num_threads(3) reduction(max : top)
  for (int i = 0; i < n; i++) {
    f(i, std::forward<A>(args)...);
    top = omp_get_thread_num();
  }
  return top;
}

template <class... A> long packs(A... a) {
  long got = 0;
#pragma omp task shared(got)
  {
    ((a *= 2), ...);
    static_assert((!std::is_reference_v<decltype(a)> && ...));
    got = (a + ... + 0);
  }
#pragma omp taskwait
#pragma omp taskloop shared(got) num_tasks(2)
  for (int i = 0; i < 2; i++) {
    ((a += 1), ...);
#pragma omp atomic
    got += 100 * (a + ... + 0);
  }
#pragma omp target map(tofrom : got)
  { ((a = 0), ...); got += (a + ... + 0); }
#pragma omp parallel default(firstprivate) num_threads(2)
  { ((a = 0), ...); }
#pragma omp target defaultmap(tofrom)
  { ((a *= 3), ...); }
  return got * 100 + (a + ... + 0);
}

template <class T> int through_wrapper() {
  T other = 0;
  int n = 1, seen = 0;
  std::reference_wrapper<T> alias = other;
  alias = n;
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    alias.get() = 5;
#pragma omp single
    seen = n;
  }
  return seen;
}

static int through_cast() {
  int n = 1, seen = 0;
  const int &alias = n;
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    const_cast<int &>(alias) = 5;
#pragma omp single
    seen = n;
  }
  return seen;
}

[[gnu::noinline]] void derived(double *__restrict a, int column, int rows) {
  double *picked = a + column;
#pragma omp parallel for
  for (int r = 0; r < rows; r++) {
    a[2 * r] = 1;
    picked[2 * r] += 10;
    a[2 * r] *= 2;
  }
}

static void bump(int &from, int &to, std::vector<int> &v) {
#pragma omp taskloop
  for (int *at = &from; at < &to; at++)
    *at += 3;
#pragma omp taskloop
  for (int &e : v)
    e++;
#pragma omp taskloop
  for (auto it = v.begin(); it < v.end(); it += 2)
    *it += 10;
}

static void loops() {
  static int row[40], grid[6][8];
  std::vector<int> v(12, 1);
#pragma omp parallel
#pragma omp single
  bump(row[10], row[30], v);
  assert(row[9] == 0 && row[10] == 3 && row[29] == 3 && row[30] == 0);
  assert(v[0] == 12 && v[11] == 2);
#pragma omp loop bind(thread)
  for (auto it = v.begin(); it < v.end(); ++it) *it += 1;
#pragma omp loop bind(thread)
  for (int &e : v) e *= 3;
  assert(v[11] == 9);
  using Grid = decltype(grid);
#pragma omp parallel for collapse(2) if (std::is_same_v<int, int>) schedule(static, std::extent_v<Grid, 0>)
  for (size_t r = 0; r < std::extent_v<Grid, 0>; r++)
    for (size_t c = 0; c < std::extent_v<Grid, 1>; c++) grid[r][c] = r * c;
#pragma omp task depend(inout : grid[std::extent<Grid, 0>::value - 1][0])
  grid[5][0] = 9;
#pragma omp taskwait
#pragma omp target map(tofrom : grid[0 : std::extent_v<Grid, 0>])
  grid[1][1]++;
  assert(grid[5][7] == 35 && grid[5][0] == 9 && grid[1][1] == 2);
}

struct Bag { int *next; int cell[2]; };
static void combine(Bag &into, const Bag &from) { into.cell[0] += from.cell[0]; }
static void initial(Bag *made) { *made = {made->cell, {}}; }
#pragma omp declare reduction(join : Bag : combine(omp_out, omp_in)) initializer(omp_priv = {omp_priv.cell, {0}})
#pragma omp declare reduction(call : Bag : combine(omp_out, omp_in)) initializer(initial(&omp_priv))

static void self_pointers() {
  Bag a{}, b{};
#pragma omp parallel num_threads(3) reduction(join : a) reduction(call : b)
  {
    assert(a.next == a.cell && b.next == b.cell);
    *a.next = 5, *b.next = 2;
  }
  assert(a.cell[0] == 15 && b.cell[0] == 6);
}

static const char *caller(int = 0, const char *name = __builtin_FUNCTION()) { return name; }
#if __cpp_lib_source_location
using Location = std::source_location;
static Location where(Location at = Location::current()) { return at; }
struct Message {
  Message(const char *, Location at = Location::current()) : at(at) {}
  Location at;
};
static Location said(Message m) { return m.at; }
#endif

static void locations() {
#if __cpp_lib_source_location
  const Location outside = Location::current();
#pragma omp parallel num_threads(2)
  {
    assert(Location::current().line() == outside.line() + 3);
    for (Location each : {Location::current(), where(), said("text")}) {
      assert(!std::strcmp(each.function_name(), outside.function_name()));
      assert(each.line() == outside.line() + 4);
    }
  }
#endif
  const char *direct, *by_default;
#pragma omp parallel num_threads(1)
  { direct = __builtin_FUNCTION(); by_default = caller(); }
  assert(!std::strcmp(direct, "locations") && !std::strcmp(by_default, "locations"));
}

int main() {
  alignment<float, 128>();
  std::vector<int> a(90);
  assert(launch(90, [](int i, std::vector<int> &v, std::unique_ptr<int> &&p) { v[i] = *p + i; }, a, std::make_unique<int>(4)) > 0);
  assert(a[89] == 93);
  assert(packs(1, 2L) == 100609 && packs() == 0);
  assert(through_wrapper<int>() == 5 && through_cast() == 5);
  static double pairs[2000];
  derived(pairs, 0, 1000);
  assert(pairs[10] == 22);
  loops();
  self_pointers();
  locations();
}
