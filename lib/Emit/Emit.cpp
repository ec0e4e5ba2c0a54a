//===- Emit.cpp - From plans to edits -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Small edits come first. Then each construct, from the inside out, takes its
// edited text and replaces it.
//
//===----------------------------------------------------------------------===//

#include "depragma/Emit/Emit.h"
#include "Gpu/Companion.h"
#include "Guards.h"
#include "Host/Host.h"
#include "Prologue.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Frontend/MacroState.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace depragma {

/// Whether `*name` would be wrong or hard to read in place of the name `Where`.
static bool needsParentheses(const SourceFile &Source, const Rewrite &R) {
  const RawToken *Name = Source.tokens(R.Where).begin();
  bool InMacro = R.What.Site != UseSite::Code || R.What.Location.isMacroID();
  return InMacro ||
         llvm::is_contained(
             {tok::star, tok::slash, tok::amp, tok::plusplus, tok::minusminus},
             std::prev(Name)->Kind) ||
         llvm::is_contained({tok::l_square, tok::l_paren, tok::period,
                             tok::arrow, tok::plusplus, tok::minusminus,
                             tok::hash, tok::raw_identifier},
                            std::next(Name)->Kind);
}

static void dereference(const Context &Cx, const Rewrite &R) {
  const SourceFile &Source = Cx.File.Source;
  const Text Name = Cx.IR.Renamed.contains(R.What.Decl) ? Cx.name(R.What.Decl)
                                                        : Source.text(R.Where);
  if (Source[{R.Where.End, R.Where.End + 1}] == ".")
    Cx.Out.replace({R.Where.Begin, R.Where.End + 1}, Name + "->");
  else
    Cx.Out.replace(R.Where, needsParentheses(Source, R) ? "(*" + Name + ")"
                                                        : "*" + Name);
}

static void useDeviceThis(const Context &Cx, const Rewrite &R) {
  const SourceFile &Source = Cx.File.Source;
  if (Source[R.Where] == "this")
    return Cx.Out.replace(R.Where, Cx.Write("dp_this"));
  Cx.Out.replace(R.Where, Cx.Write("dp_this->") + Source.text(R.Where));
  // The type of `dp_this` is not known to be the class itself.
  const auto *Overloads = dyn_cast<OverloadExpr>(R.What.Ref);
  if (!Overloads || !Overloads->hasExplicitTemplateArgs() ||
      Overloads->hasTemplateKeyword())
    return;
  const Range Name = Cx.File.Log.find(Overloads->getNameLoc())->Where;
  Cx.Out.replace(Name, (Name == R.Where ? Cx.Write("dp_this->") : Text()) +
                           "template " + Source.text(Name));
}

static void useDeclaredGlobal(const Context &Cx, const Rewrite &R) {
  const Text Kind =
      host::declaredKind(R.Becomes == Rewrite::To::UnorderedGlobal);
  Cx.Out.replace(
      R.Where,
      isa<MemberExpr>(R.What.Ref)
          ? Cx.Write("((void)DP_DECLARED($kind, $name), DP_GLOBAL($use))", Kind,
                     Cx.lvalue(cast<ValueDecl>(R.What.Decl), nullptr),
                     Cx.argument({R.What.Ref, R.Where}))
          : Cx.Write("DP_DECLARED_GLOBAL($kind, $name)", Kind,
                     Cx.text(R.Where)));
}

static void rewriteUse(const Context &Cx, const Rewrite &R) {
  const auto *Variable = cast_if_present<ValueDecl>(R.What.Decl);
  if (R.Becomes == Rewrite::To::Original) {
    Cx.Out.replace(R.Where, Cx.original(*R.Owner, Variable));
  } else if (R.Becomes == Rewrite::To::DeviceGlobal) {
    Cx.Out.replace(R.Where,
                   "DP_GLOBAL(" + Cx.argument({R.What.Ref, R.Where}) + ")");
  } else if (R.Becomes == Rewrite::To::DeclaredGlobal ||
             R.Becomes == Rewrite::To::UnorderedGlobal) {
    useDeclaredGlobal(Cx, R);
  } else if (R.Becomes == Rewrite::To::DeviceThis) {
    useDeviceThis(Cx, R);
  } else if (R.Becomes == Rewrite::To::Assigned) {
    Cx.Out.replace(R.Where,
                   Cx.Write("DP_ASSIGNED($name, $latest, dp_mine.begin)",
                            Cx.name(Variable), Cx.nameFor(Variable, "latest")));
  } else if (R.Becomes == Rewrite::To::Rebound) {
    Cx.Out.replace(R.Where, Cx.name(Variable));
  } else if (R.Becomes == Rewrite::To::DeclaredType) {
    Cx.Out.replace(R.Where, Cx.declaredType(Variable, nullptr));
  } else if (R.Becomes == Rewrite::To::TypeOf) {
    Cx.Out.replace(R.Where, "__typeof__");
  } else if (R.Becomes == Rewrite::To::Alignment) {
    Cx.Out.replace(
        R.Where,
        "((dp_size)" +
            llvm::toString(*constantValue(R.What.Alignment, Cx.File.AST), 10) +
            ")");
  } else if (R.Becomes == Rewrite::To::Prototype) {
    Cx.Out.replace(R.Where, "depragma::plain<" +
                                Cx.declaredType(Variable, nullptr) + ">{}");
  } else {
    dereference(Cx, R);
  }
}

static void addCaptures(const Context &Cx) {
  llvm::SmallDenseSet<unsigned> Mentioned;
  for (const AddedCapture &New : Cx.IR.AddedCaptures) {
    const Text Name =
        New.Variable ? "&" + Text(Cx.name(New.Variable)) : Cx.Write("dp_this");
    Cx.Out.insert(New.Offset, New.FollowsDefault ? ", " + Name : Name + ", ");
    if (New.Body && Mentioned.insert(*New.Body).second)
      Cx.Out.insert(*New.Body, " (void)this;");
  }
}

static void dropRegister(const Context &Cx, Range Keyword) {
  const TokenLog::Entry *At = &Cx.File.Log.entries(Keyword).back();
  // In old C, `register i;` declares an int.
  bool IsTheType =
      At[1].Tok.is(tok::identifier) &&
      At[2].Tok.isOneOf(tok::semi, tok::comma, tok::equal, tok::r_paren) &&
      At[-1].Tok.isOneOf(tok::semi, tok::comma, tok::l_brace, tok::r_brace,
                         tok::l_paren, tok::r_paren);
  if (IsTheType)
    Cx.Out.replace(Keyword, "int");
  else
    Cx.Out.remove(Keyword);
}

static void makeSmallEdits(const Context &Cx) {
  for (const Rewrite &R : Cx.IR.Rewrites)
    rewriteUse(Cx, R);
  addCaptures(Cx);
  for (unsigned Offset : Cx.IR.OpeningBraces)
    Cx.Out.insert(Offset, "{");
  for (unsigned Offset : Cx.IR.ThreadLocalAt)
    Cx.Out.insert(Offset, "DP_THREAD_LOCAL ");
  for (Range Keyword : Cx.IR.Registers)
    dropRegister(Cx, Keyword);
  for (const Node &N : Cx.IR.nodes())
    if ((N.Body && N.Body.Root != N.Site) || N.is<ir::Threadprivate>() ||
        (N.is<ir::DeclareReduction>() && !N.Outline.Function.empty() &&
         Cx.IR.isChosen(N.DirectiveText.Begin)))
      Cx.Out.remove(N.DirectiveText);
  for (const Node &N : Cx.IR.nodes()) {
    host::replaceFunctionNames(Cx, N);
    for (Range Hint : N.Body.Hints)
      Cx.Out.remove(Hint);
  }
  host::lowerBoundCalls(Cx);
  host::lowerUnnamedData(Cx);
  guardConfigurations(Cx);
}

namespace {

/// Generated code for before and after a C function.
struct Surroundings {
  std::vector<Text> Before, After;
};

class ConstructLowering {
public:
  ConstructLowering(const Context &Cx,
                    std::map<const Node *, Outcome> &Outcomes)
      : Cx(Cx), Outcomes(Outcomes) {}

  void run() {
    for (const Node *N : llvm::reverse(Cx.IR.Nodes))
      lower(*N);
    for (auto &[Offsets, Code] : Functions) {
      std::reverse(Code.Before.begin(), Code.Before.end());
      Cx.Out.insertBefore(Offsets.first, join(Code.Before, "\n\n"));
      for (const Text &Definition : llvm::reverse(Code.After))
        Cx.Out.insertAfter(Offsets.second, Definition);
    }
  }

private:
  Surroundings &around(const Node &N) {
    return Functions[{N.Outline.Function.Begin, N.Outline.Function.End}];
  }

  Text movedOut(const Node &N, const Text &Code) const {
    Range From{N.DirectiveText.Begin, N.Body.Where.End};
    return underConditionsOf(Cx.File, From, N.Outline.Function, Code)
        .blame(From.Begin);
  }

  void lower(const Node &N) {
    unsigned Origin = N.DirectiveText.Begin;
    if (N.is<ir::Threadprivate>() || N.is<ir::Section>() || N.is<ir::Scan>() ||
        (N.Parent && Cx.Kernels.hasOnlyKernels(*N.Parent)))
      return;
    for (const Node *Child : N.Children)
      if (Child->is<ir::Scan>())
        host::lowerScan(Cx, *Child);
    Text Code, Outlined;
    if (N.is<ir::DeclareReduction>()) {
      Code = host::lowerDeclaredReductions(Cx, N);
      if (!N.Outline.Function.empty())
        around(N).Before.push_back(withMacrosOf(Cx.File, N.DirectiveText,
                                                N.Outline.Function.Begin, Code)
                                       .blame(Origin));
      else if (Cx.IR.isChosen(Origin))
        replaceDirective(Cx, N, Code);
      else
        Cx.Out.insertBefore(Origin, Code);
    } else if (!N.Body) {
      Code = host::lowerStandAlone(Cx, N);
      replaceDirective(Cx, N, Code);
    } else {
      Code = statement(N, Outlined)
                 .blame(N.is<ir::Atomic>() ? N.Body.Where.Begin : Origin);
      Cx.Out.replace(N.Body.Where, Code);
      host::wrapFused(Cx, N);
    }
    Outcomes[&N].Code = join({Code, Outlined}, "\n\n");
  }

  /// `Outlined` is set to the function that it calls, if it has one.
  Text statement(const Node &N, Text &Outlined) {
    if (Cx.Kernels.hasOnlyKernels(N))
      return host::lowerKernelsAlone(Cx, N);
    if (N.is<ir::Atomic>())
      return host::lowerAtomic(Cx, N);
    if (N.is<ir::Critical, ir::Ordered>())
      return Cx.block(N, host::lowerSynchronisation(Cx, N));
    if (N.is<ir::Taskgroup>())
      return Cx.block(N, host::lowerTaskgroup(Cx, N));
    if (N.is<ir::Map>() && !N.IsOutlined)
      return Cx.block(N, host::lowerDataRegion(Cx, N));
    if (!N.IsOutlined) {
      host::PrivateCode Private = host::privatise(Cx, N);
      Text Code = host::unlessKernel(Cx, N, host::teamCode(Cx, N, Private));
      bool JustTheLoop = N.runsAlone() && Private.Declarations.empty() &&
                         Private.Originals.empty() && N.Mentions.empty();
      return JustTheLoop ? Text(comment(N.Spelling)).addLine(Code)
                         : Cx.block(N, Code);
    }
    if (Cx.isCxx())
      return host::outlineLambda(Cx, N);
    host::OutlinedFunction Parts = host::outlineFunction(Cx, N);
    around(N).Before.push_back(movedOut(N, Parts.Declarations));
    around(N).After.push_back(movedOut(N, Parts.Definition));
    Outlined = std::move(Parts.Definition);
    return Parts.Launch;
  }

  const Context &Cx;
  std::map<const Node *, Outcome> &Outcomes;
  std::map<std::pair<unsigned, unsigned>, Surroundings> Functions;
};

} // namespace

KernelCode lower(const ParsedFile &File, const ir::Module &IR,
                 const gpu::Program &Kernels, bool SilencesWarnings,
                 Edits &Out) {
  Context Cx(File, IR, Kernels, Out);
  Cx.SilencesWarnings = SilencesWarnings;
  KernelCode Result = cuda::lowerKernels(Cx);
  const unsigned Start = guardPartialRewrite(Cx);
  const host::NestCode Nests = host::lowerNests(Cx);
  if (IR.NeedsRuntime || !Result.Declarations.empty())
    addPrologue(Cx, Start, Text(Result.Declarations).addLine(Nests.Prototypes));
  makeSmallEdits(Cx);
  ConstructLowering(Cx, Result.Outcomes).run();
  if (!Nests.Definitions.empty())
    appendToFile(Cx, Nests.Definitions);
  return Result;
}

} // namespace depragma
