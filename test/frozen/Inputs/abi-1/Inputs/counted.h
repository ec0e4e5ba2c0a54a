/* A class that counts its constructions and assignments.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

#ifndef COUNTED_H
#define COUNTED_H

struct Counts {
  int made, copied, assigned, destroyed;
};
static Counts counts;

struct Counted {
  int value;
  const Counted *self; // Wrong in a copy that was made byte by byte.

  Counted() : value(-1), self(this) { bump(counts.made); }
  explicit Counted(int start) : value(start), self(this) { bump(counts.made); }
  Counted(const Counted &from) : value(from.value), self(this) {
    bump(counts.copied);
  }
  Counted &operator=(const Counted &from) {
    value = from.value;
    bump(counts.assigned);
    return *this;
  }
  ~Counted() { bump(counts.destroyed); }

  bool holds(int wanted) const { return value == wanted && self == this; }
  static void bump(int &count) {
    __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
  }
};

/* Compares the counts, and starts them afresh. */
#define CHECK_COUNTS(want_made, want_copied, want_assigned, want_destroyed)    \
  (CHECK_EQ(counts.made, want_made), CHECK_EQ(counts.copied, want_copied),     \
   CHECK_EQ(counts.assigned, want_assigned),                                   \
   CHECK_EQ(counts.destroyed, want_destroyed), counts = Counts())

#endif
