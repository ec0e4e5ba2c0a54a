//===- DependenceTest.cpp - Verdicts on loops -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "../../runtime/include/depragma/rt/overlap.h"
#include "Catch.h"
#include "depragma/Emit/OverlapCheck.h"
#include "depragma/Facts/Facts.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/ADT/StringExtras.h"
#include <random>

using namespace clang;
using namespace depragma;
using Verdict = Dependences::Verdict;

namespace {

struct Outcome {
  Verdict Is = Verdict::Unknown;
  std::string Reason, Roles, Check;
};

/// Finds the first `for` loop.
struct LoopFinder : DynamicRecursiveASTVisitor {
  bool VisitFunctionDecl(FunctionDecl *D) override {
    if (D->doesThisDeclarationHaveABody())
      Function = D;
    return true;
  }
  bool VisitForStmt(ForStmt *S) override {
    Loop = S;
    return false;
  }

  const FunctionDecl *Function = nullptr;
  const ForStmt *Loop = nullptr;
};

} // namespace

static constexpr llvm::StringLiteral Prelude = R"(
#define N 100
#define M 50
#define AT(i, j) ((i) * N + (j))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
double A[N][N], B[N][N], x[N], y[N], total;
int idx[N], count;
struct Point { double x, y, v[4], *data; int n; } points[N], point;
#ifdef __cplusplus
extern "C" {
#endif
double sqrt(double), fmax(double, double), unknown(double);
double peek(int) __attribute__((pure));
__SIZE_TYPE__ strlen(const char *) __attribute__((pure));
#ifdef __cplusplus
}
#endif
static double square(double v) { double w = v * v; return w; }
static double remembered(double v) { static __thread double w; return w = v; }
static double tally(double v) { return total += v; }
)";

/// Takes the casts to `dp_index` of both languages out of a check.
static void removeCasts(std::string &Check) {
  for (const StringRef Cast : {"(dp_index)", "DP_CAST(dp_index, "})
    for (size_t At = 0; (At = Check.find(Cast)) != std::string::npos;) {
      Check.erase(At, Cast.size());
      for (int Open = Cast.ends_with(")") ? 0 : 1; Open > 0; ++At)
        if ((Open += (Check[At] == '(') - (Check[At] == ')')) == 0)
          Check.erase(At, 1);
    }
}

static Outcome analyseFile(const std::string &Text, const char *Path,
                           const char *Flag = "-O0") {
  std::string Source = Prelude.str() + Text;
  LoopFinder Finder;

  TranslateRequest Request;
  Request.Path = Path;
  Request.Flags = {"-w", Flag};
  Request.Enabled.OpenMP = true;
  Outcome Result;
  auto Analyse = [&](const ParsedFile &File) {
    Finder.TraverseAST(File.AST);
    Obstacles InTheWay;
    const ConstructTree Tree = findConstructs(File, InTheWay);
    Dependences D =
        FileFacts(Tree, File).dependences(Finder.Loop, Finder.Function, {});
    std::vector<std::string> Roles;
    for (const ScalarRole &Role : D.Scalars) {
      const char *Kind =
          Role.Is == ScalarRole::Kind::Private ? "private" : "last";
      Roles.push_back((Role.Operator.empty() ? Kind : Role.Operator) + ":" +
                      Role.Variable->getNameAsString());
    }
    auto Name = [](const ValueDecl *V) { return V->getNameAsString(); };
    Result = {D.Is, D.Reason, llvm::join(Roles, " "),
              llvm::join(printCheck(D.Check, Name), " && ")};
    removeCasts(Result.Check);
  };
  REQUIRE(parse(Request, Source, /*Repeat=*/false, llvm::errs(), Analyse));
  return Result;
}

/// Analyses a loop in a function's body, which must fare alike in C and C++.
static Outcome analyse(const std::string &Body) {
  std::string Function =
      "void f(double *a, double *b, double *c, double *__restrict r, "
      "double **rows, struct Point *p, int n, int m, int lda, unsigned u) { "
      "int i, j, k; double s = 0, t = 0;\n" +
      Body + "\n}";
  Outcome InC = analyseFile(Function, "test.c");
  Outcome InCxx = analyseFile(Function, "test.cpp");
  CHECK(InC.Reason == InCxx.Reason);
  CHECK(InC.Roles == InCxx.Roles);
  CHECK(InC.Check == InCxx.Check);
  return InC;
}

static Outcome expect(Verdict Is, const std::string &Body,
                      const char *Reason = "") {
  INFO(Body);
  Outcome Result = analyse(Body);
  INFO(Result.Reason << "; " << Result.Check);
  CHECK(Result.Is == Is);
  CHECK_THAT(Result.Reason, hasSubstring(Reason));
  return Result;
}

static void independent(const std::string &Body) {
  expect(Verdict::Independent, Body);
}
static void unknown(const std::string &Body, const char *Reason = "") {
  expect(Verdict::Unknown, Body, Reason);
}
static void dependent(const std::string &Body, const char *Reason = "") {
  expect(Verdict::Dependent, Body, Reason);
}
static void checked(const std::string &Body, const char *Check) {
  CHECK(expect(Verdict::IndependentIfChecked, Body).Check == Check);
}
static void roles(const std::string &Body, const char *Roles) {
  CHECK(expect(Verdict::Independent, Body).Roles == Roles);
}

/// `Body` as that of a loop over `i`.
static std::string each(const std::string &Body) {
  return "for (int i = 0; i < n; i++) { " + Body + " }";
}

TEST_CASE("Dependence: only canonical loops are analysed") {
  independent("for (i = n - 1; i >= 0; i -= 2) x[i] = x[i + 1];");
  independent("for (i = 0; n != i; i = i + 1) x[i] = 0;");
  unknown("for (;;) x[0] = 0;", "counter");
  unknown("for (i = 0, j = 0; i < n; i++) x[i] = j;", "counter");
  unknown("for (i = 1; i < n; i *= 2) x[i] = 0;", "counter");
  unknown("for (c = a; c < b; c++) *c = 0;", "counter");
  unknown(each("i++;"), "counter");
  unknown(each("n--;"), "counter");
  unknown(each("int *q = &i; *q = 0;"), "counter");
  unknown("for (i = 0; i < idx[0]; i++) idx[i] = 0;", "'idx'");
  checked("for (i = 0; i < n; i += m) x[i] = 0;", "m >= 1");
}

TEST_CASE("Dependence: jumps and hidden effects are obstacles") {
  unknown(each("if (x[i]) break;"), "'break'");
  unknown(each("if (x[i]) return;"), "'return'");
  unknown(each("goto out;") + "out:;", "'goto'");
  unknown(each("in: x[i] = 0;"), "label");
  unknown(each("__asm__(\"\");"), "'asm'");
  unknown("volatile int v = 0;" + each("x[i] = v;"), "volatile");
  unknown(each("static int z; x[i] = z++;"), "'z'");
  unknown("static __thread int z;" + each("x[i] = z;"), "each thread");
  unknown(each("\n#ifdef DEBUG\n x[0]++;\n#endif\n x[i] = 0;"), "skips");
  independent(each("for (j = 0; j < m; j++) if (A[i][j]) break; x[i] = j;"));
  independent(
      each("switch (idx[i]) { case 0: x[i] = 1; break; default: continue; }"));
}

TEST_CASE("Dependence: calls") {
  independent(each("x[i] = sqrt(square(y[i]));"));
  unknown(each("x[i] = unknown(y[i]);"), "it calls 'unknown'");
  unknown(each("x[i] = tally(y[i]);"), "it calls 'tally'");
  unknown(each("s += peek(i);"), "it calls 'peek'");
  unknown(each("x[i] = strlen((char *)y);"), "may read 'x'");
  roles(each("m += strlen((char *)y);"), "+:m");
  unknown(each("x[i] = remembered(y[i]);"), "it calls 'remembered'");
}

TEST_CASE("Dependence: private scalars") {
  roles(each("t = x[i]; y[i] = t;"), "private:t");
  roles(each("t = x[i];") + "total = t;", "last:t");
  roles(each("if (idx[i]) t = 1; else t = 2;") + "total = t;", "last:t");
  roles("for (i = 0; i < n; i++) x[i] = 0; count = i;", "last:i");
  std::string Nest = "for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = "
                     "0; k < n; k++) A[i][j] += k;";
  roles(Nest + Nest, "private:i private:j private:k");
  unknown(Nest + "count = k;", "'k'");
  unknown(each("if (idx[i]) t = 1;") + "total = t;", "'t'");
  unknown(each("if (idx[i]) continue; t = 1;") + "total = t;", "'t'");
  unknown("while (m--) { total = t; " + each("if (idx[i]) t = 1;") + "}");
  unknown(each("if (idx[i]) t = 1; x[i] = t;"), "'t'");
  unknown(each("for (j = 0; j < m; j++) t = 1; x[i] = t;"), "'t'");
  unknown(each("switch (idx[i]) { case 0: t = 1; case 1: x[i] = t; }"), "'t'");
  unknown(each("c = &t; t = i; x[i] = *c;"), "'t'");
}

TEST_CASE("Dependence: reductions") {
  roles(each("s += x[i]; k = idx[i] * k; if (idx[i]) m++;"), "+:s *:k +:m");
  roles(each("s = s + x[i] - y[i]; m ^= idx[i];"), "+:s ^:m");
  roles(each("t = MAX(x[i], t); m = MAX(m, idx[i]);"), "max:t max:m");
  roles(each("if (x[i] < s) s = x[i];"), "min:s");
  checked(each("s = fmax(s, x[i]);"), "!__builtin_isnan(s)");
  unknown(each("t = MAX(t, x[i]);"), "treat a NaN differently");
  unknown(each("if (x[i] <= s) s = x[i];"), "-0.0");
  unknown(each("t *= x[i];"), "partial product");
  unknown(each("m = m && idx[i];"), "operands that the loop skips");
  unknown(each("m = idx[i] && m;"), "into 1");
  roles(each("total += x[i];"), "+:total");
  dependent(each("s = x[i] - s;"), "the value of 's'");
  dependent(each("s += x[i]; y[i] = s;"), "'s'");
  dependent(each("s += x[i]; s *= 2;"), "'s'");
  dependent(each("y[i] = s += x[i];"), "'s'");
  dependent(each("m += x[i];"), "'m'");
  unknown(each("if (x[i] > s) { s = x[i]; m = i; }"), "'s'");
}

TEST_CASE("Dependence: subscripts") {
  independent(each("x[2 * i] = x[2 * i + 1];"));
  independent(each("x[2 * i] = x[4 * i + 1];"));
  independent(each("x[i] = x[i + n];"));
  independent(each("*(a + i) = a[i] + 1;"));
  independent(each("y[i] = x[idx[i]];"));
  checked(each("double *row = A[m]; row[i] = A[m + 1][i + 1];"),
          "(sizeof A[0] / sizeof A[0][0]) >= n");
  unknown(each("double *row = A[i]; row[idx[i]] = 0;"), "'A'");
  unknown(each("A[i][0] = A[i][-1];"), "'A'");
  unknown(each("double *v = points[i].v; v[-1] = points[i + 1].y;"));
  independent(each("points[i].x = points[i + 1].y;"));
  independent(each("p->v[i] = p->x;"));
  independent(each("double w[2]; w[0] = i; w[1] = w[0]; x[i] = w[1];"));
  independent(each("struct Point q = points[i]; q.x = 0; points[i] = q;"));
  independent("double v[n][m];" +
              each("for (j = 1; j < m; j++) v[i][j] = v[i][j - 1];"));
  independent("k = m; for (i = k + 1; i < n; i++) for (j = k + 1; j < n; j++) "
              "A[i][j] -= A[i][k] * A[k][j];");
  unknown(each("x[idx[i]] = i;"), "'x'");
  unknown(each("x[i] = x[i + m];"), "'x'");
  unknown(each("x[i / 2] = i;"), "'x'");
  unknown(each("k = i; if (idx[i]) k = 0; x[k] = i;"), "'x'");
  unknown(each("k = i; while (idx[k]) { x[k] = i; k++; }"), "'x'");
  checked(each("double *q = &A[0][0]; q[N + i] = A[1][i + 1];"),
          "(N) >= 0 && (sizeof A[0] / sizeof A[0][0]) >= n + (N)");
}

TEST_CASE("Dependence: linearised subscripts") {
  auto Nest = [](const std::string &Body) {
    return each("for (j = 0; j < m; j++) { " + Body + " }");
  };
  independent(Nest("int at = i * m + j; a[at] += 1;"));
  independent(Nest("a[j * n + i] += 1;"));
  independent(Nest("a[(i + 1) * (m + 2) + j + 1] += 1;"));
  independent(Nest("double *row = a + i * m; row[j] += 1;"));
  independent(Nest("for (k = 0; k < lda; k++) a[(i * m + j) * lda + k] += 1;"));
  independent(Nest("for (k = 0; k < lda; k++) a[(j * n + i) * lda + k] += 1;"));
  checked(Nest("a[i * lda + j] += 1;"), "lda >= m");
  checked(each("a[i * lda] += 1;"), "lda >= 1");
  checked(each("for (j = 0; j < M; j++) a[AT(i, j)] = 0;"), "(N) >= (M)");
  unknown(Nest("a[i * m + j] = a[j * m + i + lda];"), "'a'");
  dependent(Nest("a[i + j] += 1;"), "'a'");
}

TEST_CASE("Dependence: narrow arithmetic may wrap around") {
  independent("for (unsigned i = 0; i < u; i++) a[i] = 0;");
  independent("for (unsigned long i = 1; i < u; i++) a[i - 1] = 0;");
  checked(each("a[(unsigned char)i] = i;"), "256 >= n");
  checked("for (unsigned i = 0; i < u; i++) a[i * 65536] = i;",
          "4295032831 >= 65536 * u");
  checked("for (unsigned char z = 0; z < n; z++) s += 1;", "255 >= n");
  checked("unsigned long z = u;" + each("a[(unsigned)(i * z)] = 0;"),
          "z >= 0 && 1e18 >= __builtin_fabs((double)n * z) && z >= n * z - "
          "4294967295 && z >= 1");
  unknown("for (unsigned char z = 0; z != 300; z++) s += 1;", "wrap around");
  unknown("for (i = 0; i < 300; i++) a[(unsigned char)i] = i;");
  unknown("for (unsigned i = 0; i < 9; i++) for (unsigned j = 0; j < i - 9; "
          "j++) a[j] = i;");
}

TEST_CASE("Dependence: pointers that may overlap are checked") {
  checked(each("a[i] = b[i + 1];"), "DP_APART(a, 0, n - 1, b, 1, n)");
  checked(each("a[i] = total;"), "DP_APART(a, 0, n - 1, &total, 0, 0)");
  checked(each("total += a[i];"), "DP_APART(&total, 0, 0, a, 0, n - 1)");
  checked(
      each("a[i] = x[idx[0] % 2 ? i : 0];"),
      "DP_APART(a, 0, n - 1, idx, 0, 0) && DP_APART(a, 0, n - 1, &x, 0, 0)");
  checked(each("p->data[i] = 0;"),
          "n >= 1 && DP_APART(p[0].data, 0, n - 1, p, 0, 0)");
  checked("c = r + 1;" + each("r[i] = c[i];"),
          "DP_APART(r, 0, n - 1, c, 0, n - 1)");
  checked("for (i = 0; i < n / 2; i++) a[i] = b[i];",
          "DP_APART(a, 0, (n / 2) - 1, b, 0, (n / 2) - 1)");
  independent(each("r[i] = a[idx[i]];"));
  independent("double w[9];" + each("a[i] = w[i];"));
  unknown(each("x[i] = a[idx[i]];"), "'a' may overlap 'x'");
  unknown(each("rows[i][0] = 0;"), "'rows'");
  unknown(each("if (p) p->data[i] = 0;"));
}

TEST_CASE("Dependence: products and stencils") {
  const char *Apart = "DP_APART(c, 0, n * n - 1, a, 0, n * n - 1) && "
                      "DP_APART(c, 0, n * n - 1, b, 0, n * n - 1)";
  checked(each("for (j = 0; j < n; j++) { s = 0; for (k = 0; k < n; k++) s += "
               "a[i * n + k] * b[k * n + j]; c[i * n + j] = s; }"),
          Apart);
  checked(each("for (k = 0; k < n; k++) for (j = 0; j < n; j++) c[i * n + j] "
               "+= a[i * n + k] * b[k * n + j];"),
          Apart);
  checked("for (i = 1; i < n - 1; i++) for (j = 1; j < m - 1; j++) a[i * m + "
          "j] = b[(i - 1) * m + j] + b[(i + 1) * m + j] + b[i * m + j - 1] + "
          "b[i * m + j + 1];",
          "DP_APART(a, m + 1, n * m - m - 2, b, 1, n * m - 2)");
  independent(
      each("for (j = 1; j < m; j++) A[i][j] = B[i + 1][j] + B[i][j - 1];"));
}

TEST_CASE("Dependence: proofs") {
  dependent(each("a[i + 1] = a[i];"),
            "iteration i reads the element of 'a' that iteration i - 1 writes");
  dependent(each("a[i] = a[i + 3];"), "an earlier one reads");
  dependent(each("a[0] += i;"), "every iteration writes");
  dependent(each("for (j = 0; j < i; j++) x[i] -= A[i][j] * x[j];"), "'x'");
  dependent(each("for (j = 1; j < m; j++) a[i * m + j] = a[(i - 1) * m + j];"),
            "i - 1");
  dependent("for (k = 0; k < N; k++) for (i = k + 1; i < N; i++) for (j = k + "
            "1; j < N; j++) A[i][j] -= A[i][k] * A[k][j];",
            "'A'");
  unknown(each("if (idx[i]) a[0] = i;"));
  unknown(each("if (i % 2) continue; a[i + 1] = a[i];"));
  unknown(each("a[i] = a[i + 1000];"));
  unknown(each("a[i] /= a[m];"));
}

TEST_CASE("Dependence: flags that change what arithmetic means") {
  auto With = [](const char *Flag, const std::string &Loop) {
    return analyseFile("void f(int n, double s) {" + Loop + "}", "test.c",
                       Flag);
  };
  std::string Strided = "for (int i = 0; i < n; i += 8) s += 1;";
  CHECK(With("-O0", Strided).Is == Verdict::Independent);
  CHECK(With("-fwrapv", Strided).Check == "2147483640 >= n");
  CHECK(With("-ftrapv", each("count += idx[i];")).Is == Verdict::Unknown);
  CHECK(With("-frounding-math", each("x[i] /= 3;")).Is == Verdict::Unknown);
  CHECK(With("-ffast-math", each("s = MAX(s, x[i]);")).Roles == "max:s");
  CHECK_THAT(analyseFile("int fesetround(int); void f(int n) { fesetround(0);" +
                             each("x[i] /= 3;") + "}",
                         "test.c")
                 .Reason,
             hasSubstring("floating-point environment"));
}

TEST_CASE("Dependence: inner directives") {
  roles(each("\n#pragma omp simd private(t)\n for (int j = 0; j < m; j++) { t "
             "= j; A[i][j] = t; }") +
            "total = t;",
        "");
  unknown(each("\n#pragma omp atomic\n x[0] += i;"), "'omp atomic'");
}

/// `Text` once for each number below `Count`, which takes the place of `@`.
static std::string repeated(int Count, StringRef Text) {
  std::string All;
  for (int Number = 0; Number < Count; ++Number)
    All += llvm::join(llvm::split(Text, '@'), std::to_string(Number));
  return All;
}

TEST_CASE("Dependence: a summary covers every access that it replaces") {
  independent(each(repeated(200, "x[200 * i + @] = 0;")));
  unknown(each(repeated(200, "x[199 * i + @] = 0;")), "may write the same");
  independent(each(repeated(200, "x[i + @ * n] = 0;")));
  independent(each("x[2 * i] = 0;" + repeated(200, "y[i] = x[2 * @ + 1];")));
  unknown(each("x[2 * i] = 0;" + repeated(200, "y[i] = x[2 * @ + 1];") +
               "y[i] = x[400];"),
          "may read");
  dependent(each(repeated(200, "x[i] += x[i + @];")));
  checked(each(repeated(200, "a[i] += b[i + @];")),
          "DP_APART(a, 0, n - 1, b, 0, n + 46) && "
          "DP_APART(a, 0, n - 1, b, 48, n + 198)");
  checked("for (unsigned i = 0; i < u; i++) {" +
              repeated(200, "x[200 * i + @] = 0;") + "}",
          "4294967495 >= 200 * u && 4294967296 >= 200 * u");
}

TEST_CASE("Dependence: many accesses are compared by row, or not at all") {
  independent(each(repeated(200, "A[i][idx[@]] = 0;")));
  independent(each(repeated(200, "for (j = 0; j < m + @; j++) A[i][j] = 0;")));
  unknown(each(repeated(200, "A[i][idx[@]] = 0;") + "y[i] = A[i + 1][m];"),
          "may read");
  unknown(each(repeated(200, "x[i + idx[@]] = 0;")), "too many ways");
}

TEST_CASE("Dependence: the check grows in step with the pointers") {
  const std::string Check =
      analyseFile("void f(int n" + repeated(30, ", int *p@") + ") {" +
                      each(repeated(29, "p@[i] = p29[i + 1];")) + "}",
                  "test.c")
          .Check;
  CHECK_THAT(
      Check,
      hasSubstring(
          "DP_ALL_APART(DP_WRITES(4, p0, 0, n - 1), DP_READS(2, p29, 1, n), "));
  CHECK(StringRef(Check).count("DP_WRITES") == 29);
}

TEST_CASE("Dependence: C++") {
  auto InCxx = [](const std::string &Text) {
    return analyseFile(Text, "test.cpp");
  };
  CHECK(InCxx("struct S { double *a; int n; void f() {" + each("a[i] = 0;") +
              "} };")
            .Check ==
        "DP_APART(a, 0, n - 1, &n, 0, 0) && DP_APART(a, 0, n - 1, &a, 0, 0)");
  CHECK(InCxx("void f(int n) {" + each("double &e = x[i + 1]; e = x[i];") + "}")
            .Is == Verdict::Dependent);
  CHECK(InCxx("void f(int n, double &s) {" + each("s += x[i];") + "}").Check ==
        "DP_APART(&s, 0, 0, x, 0, n - 1)");
  CHECK(InCxx("void f(int n) {" + each("if (x[i]) throw 1;") + "}").Is ==
        Verdict::Unknown);
  CHECK(InCxx("template <class T> void f(T *a, int n) {" + each("a[i] = 0;") +
              "}")
            .Is == Verdict::Unknown);
  CHECK(InCxx("template <int n> void f() {" + each("x[i] = 0;") + "}").Is ==
        Verdict::Independent);
}

TEST_CASE("Dependence: DP_APART compares bytes") {
  double Array[8] = {};
  const char *Bytes = reinterpret_cast<const char *>(Array);
  CHECK(DP_APART(Array, 0, 3, Array + 4, 0, 3));
  CHECK(DP_APART(Array, 4, 7, Bytes, 0, 31));
  CHECK_FALSE(DP_APART(Array, 4, 7, Bytes, 0, 32));
  CHECK_FALSE(DP_APART(Array, 0, 3, Array + 4, -1, 3));
  CHECK_FALSE(DP_APART(Array, 2, 2, &Array, 0, 0));
}

TEST_CASE("Dependence: dp_all_apart agrees with the tests of pairs") {
  std::minstd_rand Random; // NOLINT(*-random-generator-seed, cert-msc*)
  int Passes = 0;
  for (int Round = 0; Round < 2000; ++Round) {
    std::vector<dp_byte_range> All(Random() % 20);
    for (dp_byte_range &Each : All) {
      const dp_count Begin = Random() % 400;
      Each = {Begin, Begin + 1 + (Random() % 12), int(Random() % 8),
              Random() % 3 == 0};
    }
    bool Expected = true;
    for (const dp_byte_range &A : All)
      for (const dp_byte_range &B : All)
        Expected &= !A.dp_is_written || A.dp_array == B.dp_array ||
                    dp_apart(A.dp_begin, A.dp_end, B.dp_begin, B.dp_end);
    REQUIRE((dp_all_apart(All.data(), All.size()) != 0) == Expected);
    Passes += Expected;
  }
  CHECK((Passes > 200 && Passes < 1800));
  dp_byte_range Wrapping[] = {{~dp_count(0), 8, 0, 0}, {4, 12, 1, 1}};
  CHECK_FALSE(dp_all_apart(Wrapping, 2));
}
