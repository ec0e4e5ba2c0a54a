// A C region keeps its constants, attributes, pragmas, types and macros.
// FLAGS: -fopenmp -fopenacc -Wno-unknown-pragmas -Wno-attributes
// THREADS: 3
#include <assert.h>
#include <omp.h>

#define WIDTH 4
static const double half = 0.5;

static void constants(void) {
  const int tile = 2 * WIDTH, area = tile * tile;
  const float ratio = 1.5f;
  int known = 1, team = 0;
#pragma omp parallel for reduction(& : known) reduction(max : team) num_threads(3)
  for (int i = 0; i < 64; i += tile) {
    known &= __builtin_constant_p(area) && __builtin_constant_p(ratio) && area == 64;
    team = omp_get_num_threads();
  }
#pragma omp task shared(known)
  known &= __builtin_constant_p(area);
#pragma omp taskwait
#pragma acc serial copy(known)
  known &= __builtin_constant_p(tile) && __builtin_constant_p(half);
  assert(known && team == 3);
}

static void packing(void) {
  int packed = 0, plain = 0, later = 0;
#pragma pack(push, 1)
  struct moved { char c; int v; } outer = {0, 7};
#pragma omp parallel num_threads(1)
  { struct record { char c; int v; }; packed = sizeof(struct record) + sizeof outer; }
#pragma pack(pop)
#pragma omp parallel num_threads(1)
  {
    plain = sizeof(struct { char c; int v; });
#pragma pack(2)
  }
  later = sizeof(struct { char c; int v; });
#pragma pack()
  assert(packed == 10 && plain == 8 && later == 6 && outer.v == 7);
}
struct after_function { char c; int v; };
_Static_assert(sizeof(struct after_function) == 8, "the packing has ended");

__attribute__((noinline)) float pun(float *x, void *same) {
  typedef int __attribute__((may_alias)) any_int;
  float r;
#pragma omp parallel num_threads(1)
  { *x = 1; *(any_int *)same = 0x40000000; r = *x; }
  return r;
}

__attribute__((noinline)) void add_one(float *x, int n) {
  typedef float unaligned4 __attribute__((vector_size(16), aligned(4)));
  unaligned4 *p = (unaligned4 *)x;
#pragma omp parallel for
  for (int i = 0; i < n; i++) p[i] += 1.0f;
}

struct shape { double side; };
static struct { int v; } table[] = {{1}, {2}};

static void types(int n) {
  static float b[404] __attribute__((aligned(16)));
  float x;
  assert(pun(&x, &x) == 2);
  add_one(b + 1, 100);
  assert(b[7] == 1);
  struct shape square = {1.5};
  int wide __attribute__((aligned(128))) = 1;
  __extension__ __auto_type rows = (int (*)[n])0;
  unsigned long seen = 0;
  {
    struct shape { char tag; } other = {1};
#pragma omp single firstprivate(square)
    seen = sizeof square + (square.side == 1.5) + other.tag;
  }
  assert(seen == 10);
#pragma omp parallel num_threads(1)
  seen = __alignof__(wide) + sizeof *rows + wide;
  assert(seen == 128 + n * sizeof(int) + 1);
#pragma omp target map(tofrom : seen, table)
  {
    static const int *second = &table[1].v;
    seen = table[0].v + *second;
  }
  assert(seen == 3);
}

struct bag { int *next; int cell[4]; };
#pragma omp declare reduction(join : struct bag : omp_out.cell[0] += omp_in.cell[0]) initializer(omp_priv = {omp_priv.cell, {0}})

static struct { int begin, end; } block;

static void evaluation(void) {
  static int done[400];
  struct bag all = {0, {0}};
#pragma omp parallel num_threads(3) reduction(join : all)
  *all.next = 5;
  assert(all.cell[0] == 15);
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int b = 0; b < 4; b++) {
    block.begin = b * 100, block.end = b * 100 + 100;
#pragma omp taskloop nogroup
    for (int i = block.begin; i < block.end; i++) {
#pragma omp atomic
      done[i]++;
    }
  }
  for (int i = 0; i < 400; i++) assert(done[i] == 1);
  // A clause's expression means the original of what the construct makes private.
  int n = 2, bins[4] = {0}, j = 3, first = 0;
#pragma omp parallel num_threads(3)
  {
#pragma omp for private(n) reduction(+ : bins[0 : n])
    for (int i = 0; i < 6; i++) { n = i % 2; bins[n]++; }
#pragma omp for linear(j) reduction(+ : first)
    for (int i = j; i < 9; i++) { first += i == j; j++; }
  }
  assert(bins[0] == 3 && bins[1] == 3 && first == 6 && j == 9);
  char *cursor = 0;
#pragma omp target data map(tofrom : cursor)
#pragma omp target data use_device_addr(cursor)
#pragma omp target has_device_addr(cursor)
  cursor = (char *)64;
  assert(cursor == (char *)64);
}

static struct { int w; } img = {100};
static int step(int by) { return by; }
#define w (img.w)
#define step(by) step(2 * (by))
#define EACH(i) _Pragma("omp parallel for") for (int i = 0; i < w; i++)

static void macros(void) {
  int a[100] = {0}, rate = 1;
#define rate (rate + 1)
#define end 100
#define index 1
#pragma omp parallel for schedule(dynamic, w / 50) collapse(2)
  for (int i = 0; i < w; i += step(1))
    for (int k = 0; k < 2; k++) a[i + k] = rate + end + index;
  EACH(i) a[i] += w;
  assert(a[0] == 203 && a[99] == 203 && rate == 2 && end == w);
}

static void identity(void) {
  const char *name = 0;
  int inside = 0, before = __COUNTER__;
#pragma omp parallel num_threads(1)
#pragma omp task
  { name = __func__; inside = __COUNTER__; }
  assert(name == __func__ && inside == before + 1 && __COUNTER__ == before + 2);
}
_Static_assert(__COUNTER__ == 3, "each number is given once");

int main(void) {
  identity();
  constants();
  packing();
  types(3);
  evaluation();
  macros();
  return 0;
}
