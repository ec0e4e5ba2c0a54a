// The names in `declare variant` and `declare mapper` mean what they do there.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 3
// DEVICES: host separate

#include "Inputs/check.h"

namespace lib {
struct Tag {};
const int usual = 1;
bool enabled = true;
inline int fast(int x) { return 100 + x; }
inline int fast(double) { return 200; }
#pragma omp declare variant(fast) match(construct = {parallel})
inline int base(int x) { return x; }
#pragma omp declare variant(fast) match(construct = {parallel})
inline int rough(double) { return 0; }

inline int add_fast(int x, int y = 5) { return 100 + x + y; }
#pragma omp declare variant(add_fast) match(construct = {parallel})
inline int add(int x, int y = usual) { return x + y; }

inline int found_fast(Tag) { return 1; }
#pragma omp declare variant(found_fast) match(user = {condition(enabled)})
inline int found(Tag) { return 2; }

template <class T, int N> int scale_fast(T x) { return 100 + N * (int)x; }
#pragma omp declare variant(scale_fast) match(construct = {parallel})
template <class T, int N> int scale(T x) { return N * (int)x; }

struct Shape {
  int area_fast(int) { return 10; }
#pragma omp declare variant(area_fast) match(construct = {parallel})
  int area(int = 3) { return 1; }
  static int sides_fast() { return 20; }
#pragma omp declare variant(sides_fast) match(construct = {parallel})
  static int sides() { return 2; }
};
} // namespace lib

int fast(int x) { return -x; }

struct Square : lib::Shape {
  int area_fast(int) { return -1; }
  int inside() {
    int result = 0, sides_fast = 0;
#pragma omp parallel num_threads(1)
    result = area() + sides() + sides_fast;
    return result;
  }
};

template <class T> static int area_of(T &shape) {
  int result = 0;
#pragma omp parallel num_threads(1)
  result = shape.area();
  return result;
}

static void variants() {
  const int usual = 50;
  bool enabled = false;
  Square square;
  lib::Shape shape;
#pragma omp parallel
  {
    note_thread();
    CHECK_EQ(lib::base(1), 101);
    CHECK_EQ(lib::rough(1), 200);
    CHECK_EQ(enabled ? usual:lib::add(0), 101);
    CHECK_EQ((lib::scale<char, 3>(2)), 106);
    CHECK_EQ(square.area() + Square::sides(), 30);
  }
  CHECK_TEAM();
  CHECK_EQ(square.inside() + area_of(shape) + area_of(square), 50);
  CHECK_EQ(found(lib::Tag()), 1);
  lib::enabled = false;
  CHECK_EQ(found(lib::Tag()), 2);
}

struct {
  int w;
} image = {2};
#define w (image.w)
#define EXTRA 1

namespace store {
int length = 3;
struct Row {
  int *data;
};
#pragma omp declare mapper(Row r) map(r, r.data[0 : length + w + EXTRA])
} // namespace store
namespace elsewhere {
#pragma omp declare mapper(store::Row r) map(r)
} // namespace elsewhere
#undef EXTRA
#define EXTRA (-4)

static int picks;
static int pick() { return picks++; }

static void mappers() {
  int values[6] = {0}, length = 1;
  store::Row rows[2] = {{values}, {values}}, row = {values};
#pragma omp target map(row)
  row.data[5] = length;
  CHECK_EQ(values[5], 1);
#pragma omp target enter data map(to : rows[pick()])
  CHECK(omp_target_is_present(values + 5, omp_get_default_device()));
#pragma omp target exit data map(release : rows[0])
  struct {
    store::Row row;
  } holders[2] = {{{nullptr}}, {{values}}};
#pragma omp target data map(holders[0 + pick()].row)
  CHECK(omp_target_is_present(values + 5, omp_get_default_device()));
  CHECK_EQ(picks, 2);
}

int main() {
  variants();
  mappers();
  return finish();
}
