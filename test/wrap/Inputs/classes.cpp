// C++'s awkward classes and objects, used across statements.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "expect.h"

namespace {

int alive;

struct Counted {
  int value;
  explicit Counted(int v) : value(v) { alive++; }
  Counted(const Counted &other) : value(other.value + 1000) { alive++; }
  ~Counted() { alive--; }
  void operator&() const = delete;
};

struct Base {
  virtual int kind() const { return 1; }
  virtual ~Base() { alive += kind(); }
  static inline int made = 0;

protected:
  int guarded = 2;
};
struct Left : virtual Base { int left = 3; };
struct Right : virtual Base { int right = 4; };

class Both : public Left, public Right {
  unsigned bits : 4;
  mutable int reads = 0;
  int &outside;
  union { int whole; unsigned char bytes[4]; };
  enum class Mode : char { Off, On } mode = Mode::Off;

public:
  Both(int start, int &target) : bits(start), outside(target), whole(0) {
    bits += 15;
    made++;
    guarded += kind();
  }
  int kind() const override {
    int sum = 0;
    reads++;
    sum = Base::kind() + left + Right::right;
    return sum;
  }
  Both &operator+=(int step) & {
    bytes[0] = bytes[1] = bytes[2] = bytes[3] = step;
    outside += bits;
    mode = Mode::On;
    return *this;
  }
  friend int sum(const Both &b) {
    int total = 0;
    total += b.guarded + b.reads + int(b.mode);
    total += b.whole & 0xff;
    return total;
  }
};

void inheritance() {
  int target = 1;
  {
    Both both(3, target);
    const Base &base = both;
    int Left::*member = &Left::left;
    int (Base::*method)() const = &Base::kind;
    both += 7;
    both.*member += 10;
    target += (base.*method)();
    EXPECT(sum(both) + both.made, 21);
    EXPECT(dynamic_cast<const Right *>(&base)->right, 4);
  }
  EXPECT(target, 21);
  EXPECT(alive--, 1);
}

void lifetimes(Counted given, Counted &&moved) {
  const Counted &extended = Counted(5);
  Counted row[2] = {Counted(1), Counted(2)};
  int (&&numbers)[2] = {8, 9};
  given.value += extended.value;
  for (Counted &c : row)
    c.value += moved.value;
  {
    Counted copy = given;
    numbers[0] += copy.value;
    EXPECT(alive, 6);
  }
  EXPECT(row[1].value + numbers[0], 1036);
  EXPECT(alive, 5);
}

void local_classes() {
  static int total;
  enum { Step = 3 };
  union { int word; float real; };
  struct Adder {
    int by;
    void operator()(int &to) const {
      to += by * Step;
      total++;
    }
  } add{2};
  word = 1;
  add(word);
  if (int twice = word * 2; twice > 10)
    word += twice;
  else
    word = twice;
  EXPECT(word + total, 22);
}

int risky(int n) {
  if (n > 1)
    throw Counted(n);
  return n;
}

void exceptions() {
  int log = 0;
  try {
    log += risky(1);
    log += risky(2);
    log = -1;
  } catch (Counted &c) {
    log += c.value * 10;
  }
  try {
    log += 100;
    risky(3);
  } catch (...) {
    log += alive;
  }
  EXPECT(log, 122);
}

} // namespace

int main() {
  inheritance();
  lifetimes(Counted(10), Counted(11));
  local_classes();
  exceptions();
  return failures;
}
