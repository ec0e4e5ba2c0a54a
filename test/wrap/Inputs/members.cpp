// Members of `*this` and captures, named in every way, across statements.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "expect.h"

struct Cursor {
  int *first, *current, steps = 0;
  void move(int *to) { first = to; }
  void step(int *to) {
    {
      move(to);
      current = first;
    }
    {
      current++;
      steps += distance();
    }
  }
  int distance() const { return current - first; }
};

template <class T> struct Layer {
  T depth = 1;
  template <int Step> void dig() { depth += Step; }
  void digTwice() {
    dig<1>();
    this->template dig<2>();
    Layer::dig<3>();
  }
  static T shared;
  operator T() const { return depth; }
};
template <class T> T Layer<T>::shared = 5;

struct Stack : Layer<int>, protected Layer<long> {
  using Layer<int>::shared;
  int depth = 100;
  int operator()(int n) { return depth + n; }
  int operator[](int n) const { return n * 2; }
  int total(int depth) {
    Layer<long>::digTwice();
    Layer<int>::depth += depth;
    this->depth += Layer<long>::depth;
    shared += (*this)[1] + operator()(1);
    depth += static_cast<Layer<int> &>(*this) + sizeof(*this) / sizeof(Stack);
    (*this).depth += this->*(&Stack::depth) - Stack::depth;
    return depth + shared;
  }
};

struct Captures {
  int value = 4;
  Captures *self() { return this; }
  int run() {
    int sum = 0;
    [this] { value += 1; }();
    sum += [*this]() mutable { return value += 10; }();
    sum += [&, that = this] { return that == self(); }();
    sum += [value = value + 1] { return value; }();
    {
      struct Inner {
        int value = 7;
        int get() { return this->value + value; }
      };
      sum += Inner().get() + value;
    }
    return sum;
  }
};

union Word {
  unsigned whole;
  struct { unsigned char low; } parts;
  void fill() {
    whole = 0x01010101;
    parts.low += whole & 0xff;
  }
};

struct Aliases {
  int count = 0, &same = count, *to = &count;
  void bump(int &given) {
    {
      count++;
      same++;
      ++*to;
      given += count;
    }
  }
};

int global;
int peek() { return global; }
void poke() { global += 10; }

int copies(int start) {
  static int kept = 1;
  const int base = start;
  int sum = 0, *through = &start;
  auto frozen = [=] {
    int seen = 0;
    seen += start + base + kept;
    return seen;
  };
  auto counting = [=]() mutable {
    start++;
    [&] { start += 10; }();
    [=]() mutable { start += 100; }();
    return start;
  };
  {
    *through += 1;
    sum += start;
    kept++;
    sum += frozen();
  }
  {
    global++;
    sum += peek();
    poke();
    sum += global;
  }
  counting();
  sum += counting();
  sum += [] { return kept + global; }();
  return sum;
}

int main() {
  int row[3];
  Cursor cursor{row, row};
  Word word;
  Aliases aliases;
  cursor.step(row + 1);
  EXPECT((cursor.current - row) * 10 + cursor.steps, 21);
  EXPECT(Stack().total(2), 121);
  EXPECT(Captures().run(), 41);
  word.fill();
  EXPECT(word.parts.low, 2);
  aliases.bump(aliases.count);
  EXPECT(aliases.count, 6);
  EXPECT(copies(1), 54);
  return failures;
}
