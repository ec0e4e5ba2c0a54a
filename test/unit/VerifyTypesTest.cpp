//===- VerifyTypesTest.cpp - Planted faults of typing and of lost state ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "VerifySupport.h"

using namespace depragma;

TEST_CASE("the verifier sees a copy whose type's name is shadowed") {
  Planted P("a.cpp", R"(using real = double;
void f(real first, double *a) {
#pragma omp parallel firstprivate(first)
  { if (a) { *a = first; } }
})");
  CHECK_THAT(P.insert("*a = ", "using real = int; real first = 0; ").verdict(),
             faultAt(4, "'first' would have type 'int' in place of 'double'"));
}

TEST_CASE("the verifier sees 'decltype(x)' become a reference") {
  Planted P("a.cpp", R"(void f(int x) {
#pragma omp parallel
  { if (x++) { decltype(x) y = x; y++; } }
})");
  P.replace("decltype(x)", P.original("decltype(x)"))
      .insert("decltype(x)", "int dp_outer, &x = dp_outer; ");
  CHECK_THAT(P.verdict(),
             faultAt(3, "'y' would have type 'int &' in place of 'int'"));
}

TEST_CASE("the verifier sees a fault in only one instantiation") {
  Planted P("a.cpp", R"(template <class T> void f(T x, T *a) {
#pragma omp parallel firstprivate(x)
  { if (a) { *a = x; } }
}
template void f(int, int *);
template void f(long, long *);
template void f(unsigned, unsigned *);
template void f(short, short *);)");
  const std::string Messages =
      P.insert("*a = ", "decltype(+T()) x = 0; ").verdict();
  CHECK_THAT(Messages, faultAt(3, "'x' would have type 'int' in place of "
                                  "'short', in 'f<short>'"));
  CHECK_THAT(Messages, hasSubstring("1 error generated"));
}

TEST_CASE("the verifier looks into a generic lambda's instantiations") {
  Planted P("a.cpp", R"(void f(float *a) {
  [&](auto x) {
#pragma omp parallel firstprivate(x)
    { if (a) { *a = x; } }
  }(1.5f);
})");
  CHECK_THAT(P.insert("*a = ", "int x = 0; ").verdict(),
             faultAt(4, "'x' would have type 'int' in place of 'float', in"));
}

TEST_CASE("the verifier sees another value category") {
  Planted P("a.cpp", R"(struct S { int m; };
S make();
void f(int *a) {
#pragma omp parallel
  { S s; *a = (make()).m; }
})");
  CHECK_THAT(P.replace("(@make()@)", "s").verdict(),
             hasSubstring("would be an lvalue in place of an xvalue"));
}

TEST_CASE("the verifier sees an array's size become a pointer's") {
  Planted P("a.c", R"(void f(unsigned long *size) {
  int table[10];
#pragma omp parallel private(table)
  { if (size) { *size = sizeof table; } }
})");
  CHECK_THAT(
      P.insert("*size = ", "int *table; ").verdict(),
      faultAt(4, "'sizeof table' would have the value 8 in place of 40"));
}

TEST_CASE("the verifier sees a private copy lose its alignment") {
  Planted P("a.cpp", R"(void use(void *);
void f(bool go) {
  alignas(128) float buffer[2];
#pragma omp parallel private(buffer)
  { if (go) { use(buffer); } }
})");
  CHECK_THAT(P.insert("use(buffer)", "float buffer[2]; ").verdict(),
             faultAt(5, "'buffer' would have alignment 4 in place of 128"));
}

TEST_CASE("the verifier sees a typedef lose its attributes") {
  Planted P("a.c", R"(typedef int __attribute__((may_alias)) any_int;
typedef double __attribute__((aligned(1))) unaligned;
void f(void *p) {
#pragma omp parallel
  {
    *(any_int *)p = 1;
    *(unaligned *)p = 2;
  }
})");
  SECTION("may_alias") {
    CHECK_THAT(P.insert("*(any_int", "typedef int any_int; ").verdict(),
               faultAt(6, "'*(any_int *)p' would lose the attribute "
                          "'may_alias'"));
  }
  SECTION("aligned") {
    CHECK_THAT(P.insert("*(any_int", "typedef double unaligned; ").verdict(),
               faultAt(7, "'*(unaligned *)p' would have alignment 8 in place "
                          "of 1"));
  }
}

TEST_CASE("the verifier sees a lost '#pragma pack'") {
  Planted P("a.c", R"(#pragma pack(1)
void f(int *size) {
#pragma omp parallel
  { struct record { char c; int v; }; *size = 1; }
})");
  CHECK_THAT(P.insert("struct record", "\n#pragma pack()\n").verdict(),
             faultAt(4, "'record' would have size 8 in place of 5"));
}

TEST_CASE("the verifier sees a lost '#pragma scalar_storage_order'") {
  Planted P("a.c", R"(#pragma scalar_storage_order big-endian
void f(int *size) {
#pragma omp parallel
  { struct record { int v; }; *size = 1; }
})");
  CHECK_THAT(
      P.insert("struct record", "\n#pragma scalar_storage_order default\n")
          .verdict(),
      faultAt(4, "this code would be compiled without '#pragma "
                 "scalar_storage_order big-endian'"));
}

TEST_CASE("the verifier sees a lost state of FP_CONTRACT") {
  Planted P("a.c", R"(#pragma STDC FP_CONTRACT OFF
void f(float *a) {
#pragma omp parallel
  { if (a) { a[0] = a[1] * a[2] + a[3]; } }
})");
  CHECK_THAT(P.insert("a[0]", "\n#pragma STDC FP_CONTRACT ON\n").verdict(),
             hasSubstring("under another state of FP_CONTRACT"));
}

TEST_CASE("the verifier sees a moved body lose its function's attribute") {
  const auto [Path, Name, Arguments] =
      GENERATE(table<std::string, std::string, std::string>(
          {{"a.c", "target", "(\"avx2\")"},
           {"a.c", "optimize", "(\"no-fast-math\")"},
           {"a.c", "target_clones", "(\"default\", \"fma\")"},
           {"a.cpp", "target", "(\"avx2\")"},
           {"a.cpp", "optimize", "(\"no-fast-math\")"}}));
  Planted P(Path,
            "__attribute__((" + Name + Arguments + R"()) void f(float *a) {
#pragma omp parallel
  a[0] += 1;
})");
  CHECK_THAT(P.replaceGenerated("_*" + Name + "_*\\([^)]*\\)", "").verdict(),
             faultAt(3, "this code would be compiled without the attribute '" +
                            Name + Arguments + "'"));
}

TEST_CASE("the verifier sees a constant become a variable") {
  Planted P(GENERATE("a.c", "a.cpp"), R"(void f(int *a) {
  const int TILE = 8;
#pragma omp parallel
  { if (a) { a[0] = TILE; } }
})");
  SECTION("of the same value") {
    CHECK_THAT(P.insert("a[0]", "const int TILE = a[1]; ").verdict(),
               faultAt(4, "'TILE' would no longer be a constant"));
  }
  SECTION("or another constant") {
    CHECK_THAT(P.insert("a[0]", "const int TILE = 4; ").verdict(),
               faultAt(4, "'TILE' would have the value 4 in place of 8"));
  }
}

TEST_CASE("the verifier sees lambdas renumbered") {
  Planted P("a.cpp", R"(inline int work(int *a) {
#pragma omp atomic
  a[0] += 1;
  int first = [](int x) { return x + 1; }(0);
  return first + [](int x) { return x + 2; }(0);
})");
  const auto Fault = [](unsigned Line) {
    return faultAt(Line, "another lambda would take this one's mangled name");
  };
  SECTION("among those with the same parameters") {
    CHECK_THAT(P.insert("int first", "[](int x) { return x; }(0); ").verdict(),
               Fault(4));
  }
  SECTION("among all, as GCC 12 counts") {
    CHECK_THAT(P.insert("int first", "[&] { a[1] = 0; }(); ").verdict(),
               Fault(5));
  }
  SECTION("but accepts numbers that nothing had") {
    CHECK(P.insert("int first", "[&] { a[1] = 0; }(); (void)[] {}; ")
              .verdict()
              .empty());
  }
}
