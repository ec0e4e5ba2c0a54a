//===- VerifyNamesTest.cpp - Planted faults of naming ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "VerifySupport.h"

using namespace depragma;

TEST_CASE("the verifier sees a dropped 'this->'") {
  Planted P("a.cpp", R"(struct Filter {
  double w;
  void apply(double *a) {
#pragma omp parallel
    { double w = *a; *a = this->w * w; }
  }
};)");
  const std::string Messages = P.replace("this->w", "w").verdict();
  CHECK_THAT(Messages, faultAt(5, "'this->w' would name the local 'w' in place "
                                  "of the member 'Filter::w'"));
  CHECK_THAT(Messages, hasSubstring("note: this is a fault in depragma"));
}

TEST_CASE("the verifier sees a dropped '::'") {
  Planted P("a.cpp", R"(int scale;
void f(int *b) {
#pragma omp parallel
  { int scale = 10; *b = ::scale * scale; }
})");
  CHECK_THAT(P.replace("::scale", "scale").verdict(),
             faultAt(4, "'::scale' would name the local 'scale' in place of "
                        "the global 'scale'"));
}

TEST_CASE("the verifier sees generated code capture the wrong variable") {
  Planted P("a.cpp", R"(int scale;
void f(int *b, int scale) {
#pragma omp parallel
  { *b = ::scale; }
})");
  CHECK_THAT(P.insert("*b = ", "int dp_copy = scale; ").verdict(),
             faultAt(3, "the code for '::scale' would name the parameter "
                        "'scale' in place of the global 'scale'"));
}

TEST_CASE("the verifier sees one name for two members") {
  Planted P("a.cpp", R"(struct S {
  int m, n;
  int sum() {
    int r;
#pragma omp target map(from : r)
    r = this->m * 10 + this->n;
    return r;
  }
};)");
  CHECK_THAT(P.replace("this->n", P.translated("this->m")).verdict(),
             faultAt(6, "'this->n' and 'this->m' would both name"));
}

TEST_CASE("the verifier sees one name for a member that two bases have") {
  Planted P("a.cpp", R"(struct V { int n; };
struct L : V {};
struct R : V {};
struct S : L, R {
  void both(int *r) {
#pragma omp tile sizes(2)
    for (int i = 0; i < 4; i++) { *r = L::n * 10 + R::n; }
  }
};)");
  P.replace("L::n", "n").replace("R::n", "n").insert("*r = ", "int n = 0; ");
  CHECK_THAT(P.verdict(), faultAt(7, "'R::n' and 'L::n' would both name"));
}

TEST_CASE("the verifier sees a generated declaration capture a name") {
  Planted P("a.c", R"(int total;
void f(int *b) {
#pragma omp parallel
  { *b = total; }
})");
  CHECK_THAT(P.insert("*b = ", "int total = 0; ").verdict(),
             faultAt(4, "'total' would name the generated 'total' in place of "
                        "the global 'total'"));
}

TEST_CASE("the verifier sees a call take another overload") {
  Planted P("a.cpp", R"(void use(int &);
void use(const int &);
void f(int x) {
#pragma omp parallel firstprivate(x)
  { if (x) { use(x); } }
})");
  CHECK_THAT(P.insert("use(x)", "const int x = 0; ").verdict(),
             faultAt(5, "'use' would name 'use' of type 'void (const int &)' "
                        "in place of 'use' of type 'void (int &)'"));
}

TEST_CASE("the verifier sees a variant's name looked up at the call") {
  Planted P("a.cpp", R"(int fast(int);
namespace lib {
int fast(int);
#pragma omp declare variant(fast) match(construct = {parallel})
int base(int);
void f(int *a) {
#pragma omp parallel
  *a = base(1);
}
})");
  CHECK(P.replace("base(1)", "lib::fast(1)").verdict().empty());
  CHECK_THAT(P.replace("base(1)", "::fast(1)").verdict(),
             faultAt(8, "the call of a variant would name 'fast' of type 'int "
                        "(int)' in place of 'lib::fast'"));
}

TEST_CASE("the verifier sees a self-referential macro expanded twice") {
  Planted P("a.c", R"(int n;
#define n (n + 1)
#define ADD(x) _Pragma("omp atomic") x += n
void f(int *a) {
  ADD(*a);
})");
  CHECK(P.verdict(/*KeepsTokens=*/true).empty());
  CHECK_THAT(P.replace("ADD(*a)", "_Pragma(\"omp atomic\") *a += (n + 1)")
                 .verdict(/*KeepsTokens=*/true),
             faultAt(5, "this text would expand to '(' in place of 'n'"));
}

TEST_CASE("the verifier sees moved text meet another macro") {
  Planted P("a.c", R"(#define STEP 1
#define NOTHING
void f(int *a) {
#pragma omp parallel
  {
    a[0] += STEP;
    a[1] = NOTHING 1;
  }
})");
  SECTION("of a new definition") {
    CHECK_THAT(P.insert("a[0]", "\n#undef STEP\n#define STEP 2\n").verdict(),
               faultAt(6, "this text would expand to '2' in place of '1'"));
  }
  SECTION("that was empty") {
    CHECK_THAT(
        P.insert("a[1]", "\n#undef NOTHING\n#define NOTHING -\n").verdict(),
        faultAt(7, "this text would expand to '-' in place of nothing"));
  }
}

TEST_CASE("the verifier sees an error in the generated code") {
  Planted P("a.c", R"(void f(int *a) {
#pragma omp parallel
  { a[0] = 1; }
})");
  CHECK_THAT(P.insert("a[0]", "dp_missing = 0; ").verdict(),
             faultAt(2, "the generated code has an error: use of undeclared "
                        "identifier 'dp_missing'"));
}
