// A container that keeps itself on the device, through `this`.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// FLAGS: -fopenacc
// DEVICES: host separate

#include "Inputs/device.h"

template <class T> class Field {
public:
  explicit Field(int count) : count(count), values(new T[count]()) {
#pragma acc enter data copyin(this[0 : 1], values[0 : count])
  }
  Field(const Field &) = delete;
  ~Field() {
#pragma acc exit data delete(values[0 : count], this[0 : 1])
    delete[] values;
  }
#pragma acc routine seq
  T &operator[](int i) const { return values[i]; }
  void fetch() {
#pragma acc update self(values[0 : count])
  }
  void shift(T);
  void ramp() {
#pragma acc parallel loop present(this[0 : 1])
    for (int i = 0; i < count; i++)
      (*this)[i] = step() * i, who[i] = thread_id();
  }
  T sum() const {
    T total = 0;
#pragma acc parallel loop reduction(+ : total) present(values[0 : count])
    for (int i = 0; i < count; i++)
      total += this->values[i];
    return total;
  }

private:
  T step() const { return count / 48; }
  int count;
  T *values;
};

template <class U> void Field<U>::shift(U amount) {
#pragma acc parallel loop present(values[0 : count])
  for (int i = 0; i < count; i++)
    values[i] += amount;
}

template <class T> void add(Field<T> &to, const Field<T> &from) {
#pragma acc parallel loop present(to, from)
  for (int i = 0; i < N; i++)
    to[i] += from[i];
}

struct Counter {
  int hits[N] = {}, step = 2, launches = 0;
  void run();
};

void Counter::run() {
#pragma acc kernels
  {
    launches++;
    for (int i = 0; i < N; i++)
      hits[i] += step, who[i] = thread_id();
  }
}

int main() {
  Field<double> a(N), b(N);
  a.ramp();
  CHECK_SPREAD();
  add(b, a);
  add(b, a);
  CHECK_HEAP_BY_DEVICE(b[3], 12, 0);
  CHECK_EQ(b.sum(), 2 * N * (N - 1));
  b.fetch();
  CHECK_EACH(b, N, 4 * at);
  b.shift(2);
  CHECK_EQ(b.sum(), 2 * N * N);

  Counter counter;
  counter.run();
  CHECK_SPREAD();
  CHECK(counter.launches == 1 && counter.hits[N - 1] == 2);
  return finish();
}
