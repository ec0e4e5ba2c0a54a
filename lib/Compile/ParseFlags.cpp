//===- ParseFlags.cpp - From a compile to Clang's parse -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/ParseFlags.h"
#include "depragma/Toolchain/Installation.h"
#include "clang/Basic/LangStandard.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace depragma {

/// The options for the user's macros and folders, by their main spelling.
static constexpr StringRef SearchOptions[] = {
    "-D",          "-U",       "-I",           "-isystem",           "-iquote",
    "-idirafter",  "-iprefix", "-iwithprefix", "-iwithprefixbefore", "-imacros",
    "--embed-dir="};

/// The other options that mean the same to Clang as to GCC.
static constexpr StringRef SharedOptions[] = {
    // The system's macros and headers.
    "-undef", "-isysroot", "--sysroot=", "-nostdinc", "-nostdinc++",
    "-nostdlibinc",
    "-stdlib=", "--gcc-toolchain=", "--gcc-install-dir=", "-pthread",
    // The machine.
    "--target=", "-m32", "-m64", "-mx32", "-mlong-double-64",
    "-mlong-double-128", "-mms-bitfields",
    // The language.
    "-ansi", "-ftrigraphs", "-ffreestanding", "-fhosted", "-fsigned-char",
    "-fno-signed-char", "-funsigned-char", "-fno-unsigned-char",
    "-fshort-enums", "-fno-short-enums", "-fshort-wchar", "-fno-short-wchar",
    "-fpack-struct", "-fpack-struct=", "-fgnu89-inline", "-fno-gnu89-inline",
    "-fasm", "-fno-asm", "-fgnu-keywords", "-fno-gnu-keywords", "-fno-builtin",
    "-fno-builtin-", "-fms-extensions", "-fno-ms-extensions", "-fdeclspec",
    "-fblocks", "-fdollars-in-identifiers", "-fno-dollars-in-identifiers",
    "-flax-vector-conversions=", "-fexceptions", "-fno-exceptions", "-frtti",
    "-fno-rtti", "-fchar8_t", "-fno-char8_t", "-fcoroutines",
    "-fsized-deallocation", "-fno-sized-deallocation", "-faligned-allocation",
    "-fno-aligned-allocation", "-fno-operator-names", "-fno-access-control",
    "-fno-threadsafe-statics", "-ftemplate-depth=", "-fconstexpr-depth=",
    "-fconstexpr-steps=", "-fbracket-depth=",
    // What the proofs for parallel loops may assume of arithmetic and pointers.
    "-fstrict-aliasing", "-fno-strict-aliasing", "-fwrapv", "-fno-wrapv",
    "-fstrict-overflow", "-fno-strict-overflow", "-ftrapv", "-frounding-math",
    "-fno-rounding-math", "-fsigned-zeros", "-fno-signed-zeros",
    "-ffp-contract=",
    // Code generation that shows in macros.
    "-ffast-math", "-fno-fast-math", "-ffinite-math-only",
    "-fno-finite-math-only", "-fmath-errno", "-fno-math-errno", "-fno-inline",
    "-fpic", "-fno-pic", "-fPIC", "-fno-PIC", "-fpie", "-fno-pie", "-fPIE",
    "-fno-PIE", "-fstack-protector", "-fstack-protector-strong",
    "-finstrument-functions", "-fstack-protector-all", "-fno-stack-protector"};

/// Errors to Clang that GCC 12 lets pass. The real compiler is their judge.
static constexpr StringRef LenientFlags[] = {
    "-Wno-implicit-int",
    "-Wno-implicit-function-declaration",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-Wno-incompatible-function-pointer-types",
    "-Wno-return-mismatch",
    "-Wno-return-type",
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-non-pod-varargs",
    "-Wno-address-of-temporary",
    "-Wno-invalid-constexpr",
    "-Wno-elaborated-enum-base",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-unknown-warning-option",
    "-Qunused-arguments"};

static bool isWarningControl(const CompileArgument &A) {
  const StringRef Flag = A.Spelling.front();
  return Flag == "-w" || Flag == "-Werror" || Flag == "-Wno-error" ||
         (A.Role == ArgumentRole::Own && Flag.starts_with("-W"));
}

/// GCC ignores the other language's standard, and Clang refuses it.
static bool isStandardOf(StringRef Name, bool IsCXX) {
  const auto *Standard = clang::LangStandard::getLangStandardForName(Name);
  return Standard ? Standard->isCPlusPlus() == IsCXX
                  : Name.contains("++") == IsCXX;
}

static bool isKnownProcessor(const CompileArgument &A) {
  if (!Triple(sys::getDefaultTargetTriple()).isX86())
    return true;
  return A.Name == "-march=" && (A.value() == "native" ||
                                 X86::parseArchX86(A.value()) != X86::CK_None);
}

/// Adds what Clang should be given for `A`, which may be nothing.
static void addFlag(const CompileArgument &A, bool IsCXX, Words &Flags) {
  if (is_contained(SearchOptions, A.Name) ||
      is_contained(SharedOptions, A.Name) || A.IsTargetFeature ||
      isWarningControl(A) || A.Name == "-O0" ||
      (A.Name == "-std=" && isStandardOf(A.value(), IsCXX)) ||
      ((A.Name == "-march=" || A.Name == "-mcpu=") && isKnownProcessor(A))) {
    append_range(Flags, A.Spelling);
  } else if (A.Name == "-include") {
    // The driver would look for a precompiled header, made by another compiler.
    append_values(Flags, "-Xclang", "-include", "-Xclang", A.value().str());
  } else if (A.Name == "-Ofast") {
    append_values(Flags, "-O3", "-ffast-math");
  } else if (A.Name == "-O" || A.Name == "-O4") {
    Flags.emplace_back(A.value() == "s" || A.value() == "z" ? "-Os" : "-O2");
  } else if (A.Name == "-fsanitize=") {
    for (const std::string &Sanitizer : A.Values)
      if (Sanitizer == "address" || Sanitizer == "thread")
        Flags.push_back("-fsanitize=" + Sanitizer);
  } else if (A.Name == "-fno-sanitize=") {
    for (const std::string &Sanitizer : A.Values)
      if (Sanitizer == "address" || Sanitizer == "thread" || Sanitizer == "all")
        Flags.push_back("-fno-sanitize=" + Sanitizer);
  }
}

/// Makes the parse read the same C and C++ libraries as the real compiler.
static void addSystemFolders(ArrayRef<std::string> Folders, Words &Flags) {
  if (Folders.empty())
    return;
  Flags.emplace_back("-nostdinc");
  for (const std::string &Folder : Folders)
    append_values(Flags, "-isystem",
                  isBuiltinFolder(Folder) ? clangResourceFolder() + "/include"
                                          : Folder);
}

std::string precompiledSource(StringRef Path) {
  return Path.rsplit('.').first.str();
}

/// The arguments of `Command`, with those that it forwards to the preprocessor
/// last and in their plain form.
static std::vector<CompileArgument>
withForwardedFlags(const CompileCommand &Command) {
  std::vector<CompileArgument> Arguments;
  Words Forwarded;
  for (const CompileArgument &A : Command.Arguments) {
    if (A.Name == "-include-pch")
      append_values(Forwarded, "-include", precompiledSource(A.value()));
    else if (A.Name == "-Wp," || A.Name == "-Xpreprocessor" ||
             A.Name == "-Xclang")
      append_range(Forwarded, A.Values);
    else
      Arguments.push_back(A);
  }
  append_range(Arguments, parseCompileCommand(Forwarded).Arguments);
  return Arguments;
}

Words flagsForParse(const CompileCommand &Command, Families Enabled,
                    const CompilerDefaults &Defaults) {
  Words Flags = {"-resource-dir", clangResourceFolder(), "-x",
                 Defaults.IsCXX ? "c++" : "c"};
  if (!Defaults.Standard.empty())
    Flags.push_back("-std=" + Defaults.Standard);
  append_range(Flags, runtimeReadFlags(Enabled));
  Flags.emplace_back(TranslatingFlag);

  for (const CompileArgument &A : withForwardedFlags(Command))
    addFlag(A, Defaults.IsCXX, Flags);

  Flags.emplace_back("-UDEPRAGMA_SIMD");
  for (const std::string &Folder : Defaults.UserFolders)
    Flags.push_back("-I" + Folder);
  addSystemFolders(Defaults.IncludeFolders, Flags);
  append_range(Flags, LenientFlags);
  return Flags;
}

/// The rest of the last flag that begins with `Prefix`.
static std::optional<StringRef> lastValue(const CompileCommand &Command,
                                          StringRef Prefix) {
  for (const CompileArgument &A : reverse(Command.Arguments))
    if (StringRef Flag = A.Spelling.front(); Flag.consume_front(Prefix))
      return Flag;
  return std::nullopt;
}

static bool hasAny(const CompileCommand &Command,
                   ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef Prefix) {
    return lastValue(Command, Prefix).has_value();
  });
}

bool optimizesLoops(const CompileCommand &Command) {
  // These flags watch the user's own statements, or rule out what a vector
  // does.
  return lastValue(Command, "--depragma-optimize=") != "off" &&
         !is_contained({"", "0", "1", "g", "s", "z"},
                       lastValue(Command, "-O").value_or("0")) &&
         !hasAny(Command, {"-fsanitize=",
                           "--coverage",
                           "-fprofile-arcs",
                           "-fcoverage-mapping",
                           "-ftrapv",
                           "-fnon-call-exceptions",
                           "-fsignaling-nans",
                           "-ffloat-store",
                           "-fexcess-precision=",
                           "-ffp-model=",
                           "-ffp-exception-behavior=",
                           "-ffp-eval-method=",
                           "-mfpmath=",
                           "-mno-sse",
                           "-mno-avx",
                           "-mgeneral-regs-only",
                           "-msoft-float",
                           "-fno-tree-vectorize",
                           "-fno-vectorize",
                           "-fno-builtin",
                           "-ffreestanding",
                           "-fveclib=",
                           "-mveclibabi="});
}

Optimization optimizationFor(const CompileCommand &Command) {
  return {
      hasAny(Command,
             {"-Ofast", "-ffast-math", "-funsafe-math-optimizations",
              "-fassociative-math", "-freciprocal-math", "-ffinite-math-only",
              "-fno-signed-zeros", "-fno-honor-", "-fapprox-func"}),
      lastValue(Command, "-ffp-contract=").value_or("").take_front(4).str(),
      hasAny(Command, {"-flto", "-fwhole-program"}),
      count_if(Command.Arguments, std::mem_fn(&CompileArgument::isSource)) > 1};
}

bool hasUnavoidableWarning(const CompileCommand &Command) {
  return any_of(Command.Arguments, [](const CompileArgument &A) {
    StringRef Flag = A.Spelling.front();
    return (Flag.consume_front("-Werror=") || Flag.consume_front("-W")) &&
           (Flag.starts_with("shadow") || Flag == "everything" ||
            Flag == "declaration-after-statement");
  });
}

TranslateRequest makeRequest(const CompileCommand &Command,
                             const CompileArgument &Source,
                             std::shared_ptr<CompilerIdentity> Compiler) {
  TranslateRequest Request;
  Request.Enabled = Command.Enabled;
  Request.Flags = flagsForParse(Command, Command.Enabled,
                                defaultsOf(Compiler.get(), Source));
  Request.Compiler = std::move(Compiler);
  Request.ChangesTypes =
      any_of(Command.Arguments, [](const CompileArgument &A) {
        return is_contained({"-fsingle-precision-constant",
                             "-funsigned-bitfields", "-fno-signed-bitfields"},
                            A.Spelling.front());
      });
  Request.SilencesWarnings = hasUnavoidableWarning(Command);
  Request.SearchFlags = runtimeReadFlags(Command.Enabled);
  Request.SearchFlags.emplace_back(TranslatingFlag);
  for (const CompileArgument &A : withForwardedFlags(Command))
    if (is_contained(SearchOptions, A.Name) || A.Name == "-include")
      append_range(Request.SearchFlags, A.Spelling);
  return Request;
}

} // namespace depragma
