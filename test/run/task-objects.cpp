// Tasks copy objects once, when they are created, and destroy each copy.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// THREADS: 2 64
// FLAGS: -std=c++11

#include "Inputs/check.h"
#include "Inputs/tasks.h"

static int alive, copies;

struct Job {
  int id;
  const Job *self = this;
  char padding[300];

  explicit Job(int id = 0) : id(id) { raise_flag(&alive); }
  Job(const Job &other) : Job(other.id) { raise_flag(&copies); }
  Job &operator=(const Job &other) { return id = other.id, *this; }
  ~Job() { __atomic_fetch_sub(&alive, 1, __ATOMIC_RELAXED), id = -1; }
  int value() const { return self == this ? id : -1; }
};
#pragma omp declare reduction(+ : Job : omp_out.id += omp_in.id)

static int seen[600];

template <class Type> static void submit(const Type &given, int slot) {
  Type several[2] = {Type(1), Type(2)};
#pragma omp task
  seen[slot] = given.value() + several[1].value();
  several[1].id = -9;
}

struct Tree {
  long visits = 0;

  template <class Count> Count size(Count depth) {
    Count left = 0, right = 0;
    if (depth == 0)
      return 1;
#pragma omp task shared(left)
    left = size(depth - 1);
#pragma omp task shared(right) depend(out : right)
    {
      right = size(depth - 1);
#pragma omp atomic
      visits++;
    }
#pragma omp taskwait
    return left + right;
  }
};

int main() {
  Tree tree;
  int arrived = 0, bins[4] = {0}, *some = bins;
#pragma omp parallel
#pragma omp single
  {
    auto meet = [&] {
#pragma omp task
      {
        note_thread();
        raise_flag(&arrived);
        await(&arrived, 2);
      }
    };
    meet();
    meet();
#pragma omp taskwait
    for (int i = 0; i < 600; i++)
      submit(Job(i), i);
#pragma omp taskwait
    CHECK_EQ(copies, 3 * 600);
    CHECK_EQ(tree.size(10L) + tree.visits, 1024 + 1023);

    Job start(3), sum(1);
#pragma omp taskloop firstprivate(start) lastprivate(start) num_tasks(10)      \
    reduction(+ : sum, some[1 : 2])
    for (int i = 0; i < 100; i++) {
      sum.id += start.id++;
      some[1 + i % 2]++;
    }
    CHECK_EQ(start.value(), 13);
    CHECK_EQ(sum.value() + bins[2], 1 + 10 * 75 + 50);
  }
  CHECK_TEAM();
  for (int i = 0; i < 600; i++)
    CHECK_EQ(seen[i], i + 2);
  CHECK_EQ(alive, 0);
  return finish();
}
