//===- Vocabulary.cpp - Names of directives and clauses -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Directive/Vocabulary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Frontend/OpenACC/ACC.h.inc"
#include "llvm/Frontend/OpenMP/DirectiveNameParser.h"
#include "llvm/Frontend/OpenMP/OMP.h"

using namespace llvm;

namespace depragma {

/// The version whose spellings and clause tables are asked for.
static constexpr unsigned OpenMPVersion = 52;
static constexpr unsigned NewestOpenMPVersion = 60;

static const ClauseForm OpenMPClauses[] = {
    {"acq_rel", ClauseKind::MemoryOrder},
    {"acquire", ClauseKind::MemoryOrder},
    {"aligned", ClauseKind::Aligned, Syntax::ListAndValue},
    {"capture", ClauseKind::Capture},
    {"collapse", ClauseKind::Collapse, Syntax::Value},
    {"compare", ClauseKind::Compare},
    {"copyin", ClauseKind::Copyin, Syntax::List},
    {"copyprivate", ClauseKind::Copyprivate, Syntax::List},
    {"default", ClauseKind::Default, Syntax::Keyword,
     "shared none private firstprivate"},
    {"fail", ClauseKind::Fail, Syntax::Keyword, "seq_cst acquire relaxed"},
    {"filter", ClauseKind::Filter, Syntax::Value},
    {"firstprivate", ClauseKind::Firstprivate, Syntax::List},
    {"hint", ClauseKind::Hint, Syntax::Value},
    {"if", ClauseKind::If, Syntax::Value, "", "parallel simd"},
    {"initializer", ClauseKind::Initializer, Syntax::Value},
    {"lastprivate", ClauseKind::Lastprivate, Syntax::List, "", "",
     "conditional"},
    {"linear", ClauseKind::Linear, Syntax::ListAndValue},
    {"nontemporal", ClauseKind::Nontemporal, Syntax::List},
    {"nowait", ClauseKind::Nowait},
    {"num_threads", ClauseKind::NumThreads, Syntax::Value, "", "", "strict"},
    {"order", ClauseKind::Order, Syntax::Keyword, "concurrent", "unconstrained",
     "reproducible"},
    {"ordered", ClauseKind::Ordered},
    {"private", ClauseKind::Private, Syntax::List},
    {"proc_bind", ClauseKind::ProcBind, Syntax::Keyword,
     "primary master close spread"},
    {"read", ClauseKind::Read},
    {"reduction", ClauseKind::Reduction, Syntax::Reduction, "", "default",
     "inscan task"},
    {"relaxed", ClauseKind::MemoryOrder},
    {"release", ClauseKind::MemoryOrder},
    {"safelen", ClauseKind::Safelen, Syntax::Value},
    {"schedule", ClauseKind::Schedule, Syntax::KeywordAndValue,
     "static dynamic guided auto runtime", "monotonic nonmonotonic simd"},
    {"seq_cst", ClauseKind::MemoryOrder},
    {"shared", ClauseKind::Shared, Syntax::List},
    {"simd", ClauseKind::Simd},
    {"simdlen", ClauseKind::Simdlen, Syntax::Value},
    {"threads", ClauseKind::Threads},
    {"update", ClauseKind::Update},
    {"weak", ClauseKind::Weak},
    {"write", ClauseKind::Write},
};

static std::optional<Leaf> openMPLeaf(omp::Directive D) {
  return StringSwitch<std::optional<Leaf>>(
             omp::getOpenMPDirectiveName(D, OpenMPVersion))
      .Case("atomic", Leaf::Atomic)
      .Case("barrier", Leaf::Barrier)
      .Case("critical", Leaf::Critical)
      .Case("declare reduction", Leaf::DeclareReduction)
      .Case("flush", Leaf::Flush)
      .Case("for", Leaf::For)
      .Cases({"masked", "master"}, Leaf::Masked)
      .Case("ordered", Leaf::Ordered)
      .Case("parallel", Leaf::Parallel)
      .Case("section", Leaf::Section)
      .Case("sections", Leaf::Sections)
      .Case("simd", Leaf::Simd)
      .Case("single", Leaf::Single)
      .Case("threadprivate", Leaf::Threadprivate)
      .Default(std::nullopt);
}

NameMatch matchDirectiveName(Family F, ArrayRef<StringRef> Words) {
  NameMatch Best;
  if (F == Family::OpenACC) {
    for (size_t Length = 1; Length <= std::min<size_t>(2, Words.size());
         ++Length) {
      std::string Name = join(Words.take_front(Length), " ");
      if (acc::getOpenACCDirectiveKind(Name) != acc::ACCD_unknown)
        Best = {Name, Length};
    }
    return Best;
  }
  static const omp::DirectiveNameParser Parser;
  const auto *State = Parser.initial();
  for (size_t I = 0; I < Words.size(); ++I) {
    State = Parser.consume(State, Words[I]);
    if (!State)
      break;
    if (State->Value != omp::OMPD_unknown)
      Best = {omp::getOpenMPDirectiveName(State->Value, OpenMPVersion).str(),
              I + 1};
  }
  return Best;
}

bool classify(Directive &D) {
  if (D.Language == Family::OpenACC)
    return false;
  omp::Directive Id = omp::getOpenMPDirectiveKind(D.Name);
  for (omp::Directive Part : omp::getLeafConstructsOrSelf(Id)) {
    std::optional<Leaf> L = openMPLeaf(Part);
    if (!L)
      return false;
    D.Leaves.push_back(*L);
  }
  omp::Association Applies = omp::getDirectiveAssociation(Id);
  if (omp::getDirectiveCategory(Id) == omp::Category::Declarative)
    D.AppliesTo = Association::Declarative;
  else if (Applies == omp::Association::LoopNest)
    D.AppliesTo = Association::Loop;
  // The table gives `ordered` its stand-alone form, which is for doacross.
  else if (Applies == omp::Association::Block || D.is(Leaf::Ordered))
    D.AppliesTo = Association::Block;
  else
    D.AppliesTo = Association::StandAlone;
  return true;
}

bool isClauseName(Family F, StringRef Name) {
  if (F == Family::OpenACC)
    return acc::getOpenACCClauseKind(Name) != acc::ACCC_unknown;
  return omp::getOpenMPClauseKind(Name) != omp::OMPC_unknown;
}

bool isAllowed(const Directive &D, StringRef ClauseName) {
  if (D.Language == Family::OpenACC)
    return acc::isAllowedClauseForDirective(
        acc::getOpenACCDirectiveKind(D.Name),
        acc::getOpenACCClauseKind(ClauseName), 1);
  omp::Directive Id = omp::getOpenMPDirectiveKind(D.Name);
  omp::Clause C = omp::getOpenMPClauseKind(ClauseName);
  return omp::isAllowedClauseForDirective(Id, C, OpenMPVersion) ||
         omp::isAllowedClauseForDirective(Id, C, NewestOpenMPVersion);
}

const ClauseForm *findClauseForm(Family F, StringRef Name) {
  if (F == Family::OpenMP)
    for (const ClauseForm &Form : OpenMPClauses)
      if (Form.Name == Name)
        return &Form;
  return nullptr;
}

static StringRef nearest(ArrayRef<StringRef> Candidates, StringRef Misspelt) {
  StringRef Best;
  unsigned Limit = Misspelt.size() / 3 + 2;
  for (StringRef Candidate : Candidates) {
    if (unsigned Distance = Candidate.edit_distance_insensitive(Misspelt);
        Distance < Limit && Candidate != Misspelt) {
      Best = Candidate;
      Limit = Distance;
    }
  }
  return Best;
}

StringRef nearestDirectiveWord(Family F, StringRef Misspelt) {
  std::vector<StringRef> Words;
  if (F == Family::OpenMP)
    for (size_t I = 0; I < omp::Directive_enumSize; ++I)
      Words.push_back(
          omp::getOpenMPDirectiveName(omp::Directive(I), OpenMPVersion)
              .split(' ')
              .first);
  else
    for (size_t I = 0; I < acc::Directive_enumSize; ++I)
      Words.push_back(
          acc::getOpenACCDirectiveName(acc::Directive(I)).split(' ').first);
  return nearest(Words, Misspelt);
}

StringRef nearestClause(const Directive &D, StringRef Misspelt) {
  bool IsOpenMP = D.Language == Family::OpenMP;
  std::vector<StringRef> Names;
  for (size_t I = 0;
       I < (IsOpenMP ? omp::Clause_enumSize : acc::Clause_enumSize); ++I) {
    StringRef Name =
        IsOpenMP ? omp::getOpenMPClauseName(omp::Clause(I), OpenMPVersion)
                 : acc::getOpenACCClauseName(acc::Clause(I));
    if (isAllowed(D, Name))
      Names.push_back(Name);
  }
  return nearest(Names, Misspelt);
}

} // namespace depragma
