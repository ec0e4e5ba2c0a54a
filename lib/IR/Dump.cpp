//===- Dump.cpp - A module as text ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A line is one operation, variable, loop or piece of the user's text. It is
// indented under what it runs in. Lines that begin with `;` are comments.
//
//===----------------------------------------------------------------------===//

#include "depragma/IR/Module.h"
#include "llvm/Support/TypeName.h"

using namespace clang;

namespace depragma::ir {

namespace {

class Dumper {
public:
  explicit Dumper(const ParsedFile &File) : File(File) {}

  std::string run(const Module &M) {
    const FunctionDecl *Function = nullptr;
    for (const Node *N : M.Nodes) {
      if (N->Parent)
        continue;
      Depth = 0;
      if (N->OuterFunction &&
          std::exchange(Function, N->OuterFunction) != N->OuterFunction)
        line("Function " + Function->getNameAsString());
      Depth = N->OuterFunction ? 1 : 0;
      node(*N);
    }
    return Out.empty() ? Out : Out.substr(1) + "\n";
  }

private:
  /// Begins a line. The three functions after this one add to it.
  Dumper &line(const Twine &Head) {
    Out += "\n" + std::string(2 * Depth, ' ') + Head.str();
    return *this;
  }
  Dumper &flag(const Twine &Name, bool IsSet = true) {
    Out += IsSet ? " " + Name.str() : "";
    return *this;
  }
  Dumper &field(StringRef Name, const Expression &E) {
    return E ? flag(Name + "=(" + File.Log.spell(E) + ")") : *this;
  }
  Dumper &fields(StringRef Name, ArrayRef<Expression> All) {
    for (const Expression &Each : All)
      Each ? field(Name, Each) : flag(Name + "=*");
    return *this;
  }

  unsigned lineOf(unsigned Offset) const {
    return File.SM.getPresumedLineNumber(File.location(Offset));
  }

  void node(const Node &N) {
    const unsigned Outer = Depth;
    line("; " + Twine(lineOf(N.DirectiveText.Begin)) + ":")
        .flag(N.Spelling.empty() ? "a loop with no directive" : N.Spelling);
    if (!N.Remark.empty())
      line("; " + N.Remark);
    if (!N.Optimization.empty())
      line("; " + N.Optimization);
    barrier(N.Entry);
    for (const Operation &Each : N.Operations) {
      std::visit([&](const auto &Typed) { print(Typed); }, Each);
      ++Depth;
    }
    if (N.Operations.empty() && N.Body) {
      line("Block");
      ++Depth;
    }
    variables(N);
    barrier(N.AfterCopies);
    body(N);
    Depth = Outer;
    if (N.DrainsTasks)
      line("DrainTasks");
    barrier(N.Exit);
  }

  void variables(const Node &N) {
    for (const Capture &Each : N.Captures)
      line("Capture " + Each.Variable->getName())
          .flag(spelling(Each.How))
          .flag("arrives=" + spelling(Each.Arrives),
                Each.Arrives != Transfer::Unchanged);
    for (const PrivateCopy &Copy :
         llvm::concat<const PrivateCopy>(N.Privates, N.Partials)) {
      line((Copy.Reduces ? "Reduce " : "Private ") + Copy.Variable->getName());
      if (Copy.Reduces)
        flag(Copy.Reduces->Declared.empty()
                 ? StringRef(Copy.Reduces->Builtin)
                 : Copy.Reduces->Declared.front()->Identifier)
            .flag("among=" + spelling(Copy.Among));
      flag("first", Copy.First)
          .flag("last", Copy.Last)
          .flag("linear", Copy.Linear.has_value())
          .flag("by_value", Copy.ByValue)
          .flag("in_place", Copy.InPlace);
    }
    for (const ValueDecl *Variable : N.Broadcast)
      line("Broadcast " + Variable->getName());
  }

  void body(const Node &N) {
    for (const Loop &L :
         N.Loops ? ArrayRef(N.Loops->Loops) : ArrayRef<Loop>()) {
      line("Loop " + L.Counter->getName())
          .flag("depends_on_outer", L.DependsOnOuter);
      ++Depth;
    }
    if (!N.Body)
      return;
    const Range Where = N.Loops ? N.Loops->Loops.back().Body : N.Body.Where;
    line("UserText " + Twine(lineOf(Where.Begin)) + "-" +
         Twine(lineOf(Where.End)));
    ++Depth;
    for (const Node *Child : N.Children)
      node(*Child);
  }

  void barrier(const std::optional<Barrier> &B) {
    if (B)
      print(*B);
  }

  Dumper &dependences(ArrayRef<Dependence> All) {
    for (const Dependence &Each : All) {
      flag(spelling(Each.Kind) + "=all_memory", Each.OnAllMemory);
      for (const ListItem &Item : Each.Items)
        field(spelling(Each.Kind), Item.Base);
    }
    return *this;
  }

  void print(const Barrier &B) {
    line("Barrier")
        .flag("gangs", B.AmongGangs)
        .flag("cancellable", B.CancelsTo);
  }
  void print(const Fork &F) {
    line("Fork")
        .field("threads", F.Threads)
        .field("if", F.If)
        .flag("automatic", F.IsAutomatic)
        .flag("one_thread", F.OneThread)
        .flag("guarded", F.Guard.has_value())
        .flag("cancellable", F.IsCancellable);
    if (F.Affinity)
      flag(spelling(*F.Affinity));
  }
  void print(const Workshare &W) {
    line("Workshare");
    if (W.Teams)
      flag("teams=static")
          .field("chunk", W.Teams->Chunk)
          .field("dimension", W.Teams->Dimension);
    if (W.Threads)
      flag("threads=" + spelling(W.Threads->Kind))
          .field("chunk", W.Threads->Chunk)
          .flag("computed", W.Threads->IsComputed)
          .flag("ordered", W.Threads->HasOrderedBlocks)
          .flag("monotonic", W.Threads->IsMonotonic);
    if (W.Tasks)
      flag("tasks")
          .field(spelling(W.Tasks->Kind), W.Tasks->Size)
          .flag("strict", W.Tasks->IsStrict);
    fields("tile", W.Tile).flag("doacross", W.Doacross.has_value());
  }
  void print(const Simd &S) {
    line("Simd").flag("one_lane", !S.Vectorises);
    for (const SimdHint &Hint : S.Hints)
      Hint.Value ? field(spelling(Hint.Kind), Hint.Value)
                 : flag(spelling(Hint.Kind));
  }
  void print(const Task &T) {
    line("Task")
        .flag("undeferred", T.IsUndeferred)
        .field("if", T.DeferIf)
        .field("final", T.Final)
        .flag("no_group", T.NoGroup)
        .flag("detached", T.Event)
        .dependences(T.Dependences);
  }
  void print(const Map &M) {
    line("Map")
        .flag(spelling(M.Does))
        .flag("device=" + spelling(M.On.Is))
        .field("number", M.On.Number)
        .field("if", M.On.If)
        .dependences(M.Awaited);
    if (M.On.Queue)
      fields("queue", *M.On.Queue);
    for (const QueueWait &Each : M.Waits)
      fields(Each.IsDeviceNumber ? "devnum" : "wait", Each.Queue);
    ++Depth;
    for (const DataItem &Item : M.Data) {
      if (Item.Flags & MapLayout) {
        flag("layout=(" +
             cast<clang::StringLiteral>(Item.Owner)->getString().str() + ")");
        continue;
      }
      line("Data").flag(Item.Item       ? File.Log.spell(Item.Item->Base)
                        : Item.Variable ? Item.Variable->getNameAsString()
                                        : "this");
      for (auto [Flag, Name] : MapFlagNames)
        flag(Name, Item.Flags & Flag);
    }
    --Depth;
  }
  void print(const Launch &L) {
    line("Launch")
        .flag("offloads", L.Offloads)
        .flag("default=" + spelling(L.Unasked));
    if (const auto *Teams = std::get_if<TeamShape>(&L.Shape))
      field("teams", Teams->Count)
          .field("if", Teams->If)
          .field("thread_limit", Teams->ThreadLimit)
          .flag("full", Teams->IsFull)
          .flag("turns", Teams->TakesTurns);
    else
      fields("gangs", std::get<GangShape>(L.Shape).Counts);
  }
  void print(const Atomic &A) {
    line("Atomic").flag(spelling(A.Order)).flag("locked", A.TakesLock);
  }
  void print(const Cancel &C) {
    line("Cancel")
        .flag(spelling(C.Kind))
        .flag("point", C.IsPoint)
        .field("if", C.If);
  }
  void print(const Critical &C) {
    line("Critical").flag(C.Name, !C.Name.empty());
  }
  void print(const DeviceControl &D) {
    line("DeviceControl").flag(spelling(D.Does));
  }
  void print(const Flush &F) { line("Flush").flag(spelling(F.Order)); }
  void print(const Masked &M) { line("Masked").field("filter", M.Filter); }
  void print(const Scan &S) { line("Scan").flag(spelling(S.Kind)); }
  void print(const Taskwait &T) {
    line("Taskwait").flag("deferred", T.IsDeferred).dependences(T.Dependences);
  }
  /// Any other operation is shown by its name alone.
  template <class Type> void print(const Type &) {
    line(llvm::getTypeName<Type>().rsplit("::").second);
  }

  const ParsedFile &File;
  std::string Out;
  size_t Depth = 0;
};

} // namespace

std::string dump(const Module &M, const ParsedFile &File) {
  return Dumper(File).run(M);
}

} // namespace depragma::ir
