// A number in an object keeps its value on a device, even if it is an address.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -std=c++17 -fopenacc -fopenmp
// DEVICES: host separate

#include "Inputs/device.h"
#include <stdint.h>
#include <vector>

typedef unsigned long word;

struct Table {
  word ids[40];
  double *cells;
  unsigned halves[2];
  char bytes[sizeof(word)];

  explicit Table(double *y) : cells(y) {
    for (word &id : ids)
      id = (word)y;
    memcpy(halves, &y, sizeof y);
    memcpy(bytes, &y, sizeof y);
  }
  bool has(word id) const {
    return ids[0] == id && ids[39] == id && !memcmp(halves, &id, sizeof id) &&
           !memcmp(bytes, &id, sizeof id);
  }
  void count(word id) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      cells[i] += has(id), who[i] = thread_id();
    CHECK_SPREAD();
  }
};

struct Row {
  word id;
  double *cells;
};

struct Rows {
  int count;
  Row each[20];
};

struct Borrower {
  const Table &table;
};

template <class Body> static void forall(Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++)
    body(i);
}

template <class Type> struct Tagged {
  Type id;
  double *cells;
  void count(word wanted) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      this->add(i, wanted);
  }
  void add(int i, word wanted) { cells[i] += id == wanted; }
};

struct Numbers {
  word id;
};

template <class Type> static void count_mapped(Type *one, double *y, word id) {
#pragma omp target teams distribute parallel for map(to : one[ : 1])
  for (int i = 0; i < N; i++)
    y[i] += one->id == id;
}

static void numbers(double *y) {
  const word id = (word)y;
  Table table(y), *on_heap = new Table(y);
  Row row[20];
  Rows rows = {};
  for (int i = 0; i < 20; i++)
    row[i] = rows.each[i] = {id, y};
  const Borrower borrower{table};
  Tagged<word> tagged{id, y};
  Numbers alone{id};
#pragma omp target data map(from : y[ : N])
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      table.cells[i] = table.has(id);
#pragma acc parallel loop firstprivate(table)
    for (int i = 0; i < N; i++)
      table.cells[i] += table.has(id);
#pragma omp target teams distribute parallel for map(to : on_heap[ : 1])
    for (int i = 0; i < N; i++)
      on_heap->cells[i] += on_heap->has(id);
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      row[19].cells[i] += row[i % 20].id == id;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      rows.each[19].cells[i] += rows.each[i % 20].id == id;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      borrower.table.cells[i] += borrower.table.has(id);
    table.count(id);
    tagged.count(id);
    count_mapped(&alone, y, id);
    forall([table](int i) { table.cells[i] += table.ids[30] == table.ids[0]; });
    forall([&table](int i) {
      table.cells[i] += table.ids[30] != (word)table.cells;
    });
  }
  CHECK_EACH(y, N, 10 + (is_separate() && !is_unified()));
  CHECK(table.has(id) && table.cells == y);
  delete on_heap;
}

template <class Body> static void for_private(const Body &body) {
#pragma omp target teams distribute parallel for firstprivate(body)
  for (int i = 0; i < N; i++)
    body(i);
}

// One closure has a pointer where another of its size has an integer.
static void same_sizes(double *y) {
  const long step = N;
  double *x = y;
#pragma omp target data map(from : y[ : N])
  {
    for_private([size = step, y](int i) { y[i] = double(size); });
    for_private([x, y](int i) { y[i] += x[i]; });
  }
  CHECK_EACH(y, N, 2 * N);
}

template <class Body, class... Values>
static void spread(Body body, Values... values) {
  for_private([&](int i) { body(i, values...); });
}

static void captures(double *y) {
#pragma omp target data map(from : y[ : N])
  {
    spread([](int i, double *to, int value) { to[i] = value; }, y, 3);
    for_private([&cells = y](int i) { cells[i] += 1; });
  }
  CHECK_EACH(y, N, 4);
}

int main() {
  std::vector<double> on_heap(N);
  numbers(on_heap.data());
  same_sizes(on_heap.data());
  captures(on_heap.data());
  return finish();
}
