// Checks private copies whose type depends on a template parameter, in a member using private state of its class.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <cstdio>
#include <omp.h>
#include <string>
#include <vector>
template <class Box> class Doubler {
  using Item = typename Box::value_type;
  Box items;
  static Item twice(const Item &x) { return x + x; }

public:
  int team = 0;
  explicit Doubler(const Box &b) : items(b) {}
  Box apply(Item tail);
};
template <class Box> Box Doubler<Box>::apply(Item tail) {
  Item scratch{};
  typename Box::size_type at;
#pragma omp parallel for num_threads(3) private(scratch) firstprivate(tail)
  for (at = 0; at < items.size(); ++at) {
    if (at == 0) team = omp_get_num_threads();
    scratch = twice(items[at]);
    items[at] = scratch + tail;
  }
  return scratch == Item{} ? items : Box{};
}
template <class Box> static int check(const char *name, Box in, typename Box::value_type tail, Box want) {
  Doubler<Box> d(in);
  bool same = d.apply(tail) == want;
  if (!same || d.team < 2) std::printf("%s: values %s, %d threads\n", name, same ? "right" : "wrong", d.team);
  return !same || d.team < 2;
}
int main() {
  return check<std::vector<double>>("double", {0.25, 1.5, 3}, 0.5, {1, 3.5, 6.5}) |
         check<std::vector<std::string>>("string", {"a", "bc", ""}, "!", {"aa!", "bcbc!", "!"});
}
