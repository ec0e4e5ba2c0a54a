//===- BranchGuards.cpp - Errors for branches that were not read ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/BranchGuards.h"
#include "depragma/Basic/FileVersion.h"

namespace depragma {

static std::string isParallel(Families Enabled) {
  return !Enabled.OpenACC  ? "defined(_OPENMP)"
         : !Enabled.OpenMP ? "defined(_OPENACC)"
                           : "(defined(_OPENMP) || defined(_OPENACC))";
}

std::string ifParallel(Families Enabled) {
  return !Enabled.OpenACC  ? "#ifdef _OPENMP"
         : !Enabled.OpenMP ? "#ifdef _OPENACC"
                           : "#if defined(_OPENMP) || defined(_OPENACC)";
}

std::string parallelGuard(Families Enabled, llvm::StringRef Condition) {
  return (Condition.empty()
              ? ifParallel(Enabled)
              : "#if " + isParallel(Enabled) + " && " + Condition.str()) +
         "\n" + ConfigurationError.str() + "\n#endif";
}

std::string untranslatedGuard(Families Enabled) {
  return parallelGuard(Enabled, ("!defined(" + TranslatingMacro + ")").str());
}

bool startsWithGuard(llvm::StringRef Code) {
  return Code.starts_with(ConfigurationError) ||
         (Code.starts_with("#if") &&
          Code.split('\n').second.starts_with(ConfigurationError));
}

bool isOnlyParallel(const SourceFile &Source, Range Where) {
  return llvm::any_of(
      Source.around(Where.Begin), [&](const Conditional *Group) {
        const HashLine &Test = *Group->Lines.front();
        const auto Has = [&](llvm::StringRef Word) {
          return llvm::is_contained(Test.Words, Word);
        };
        return Group->branch(0).contains(Where) && Test.testsOnlyFamilies() &&
               (Has("_OPENMP") || Has("_OPENACC")) &&
               llvm::none_of(llvm::ArrayRef{"ifndef", "!", "<", "<=", "!="},
                             Has);
      });
}

} // namespace depragma
