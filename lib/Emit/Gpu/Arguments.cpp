//===- Arguments.cpp - How a launcher takes its variables -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   DP_VARIABLES(n, a)   -->   void f_cuda(dp::stream &, int n, float *a)
//
// The types of the parameters mostly say how each variable is to be taken.
// Otherwise the entry point takes them all itself:
//
//   int n = dp_call.value<int>(0);
//   float *a = dp_call.pointer<float>(1);
//
//===----------------------------------------------------------------------===//

#include "Launcher.h"

using namespace clang;

namespace depragma::cuda {

static StringRef useName(Passing How) {
  return How == Passing::Pointer       ? "DP_CUDA_POINTER"
         : How == Passing::Exposed     ? "DP_CUDA_EXPOSED"
         : How == Passing::Snapshot    ? "DP_CUDA_SNAPSHOT"
         : How == Passing::CopyIn      ? "DP_CUDA_LENT"
         : How == Passing::CopyInOut   ? "DP_CUDA_BORROWED"
         : How == Passing::HolderIn    ? "DP_CUDA_LENT_HOLDER"
         : How == Passing::HolderInOut ? "DP_CUDA_BORROWED_HOLDER"
         : How == Passing::Held        ? "DP_CUDA_HELD"
                                       : "DP_CUDA_MAPPED";
}

void LauncherPrinter::addParameter(Parameter Wanted, const Text &Value) {
  Takes.addLine(Write("$declaration = $value;", Wanted.Declaration, Value));
  Own.push_back(std::move(Wanted));
}

bool LauncherPrinter::infersParameters() const {
  return llvm::all_of(llvm::enumerate(Own), [&](const auto &Each) {
    return !Each.value().Inferred.empty() &&
           Each.value().Position == Own.front().Position + Each.index();
  });
}

void LauncherPrinter::addHostValue(Printer::Key What, const std::string &Name,
                                   Text Parameter) {
  Host.offer(What, Name);
  Values.push_back({What, Name, Name, std::move(Parameter)});
}

void LauncherPrinter::take(const Argument &Given) {
  for (auto [Size, Position] : Given.Extents) {
    std::string Name =
        M.Cx.nameFor(Given.Variable,
                     "extent" + std::to_string(Of.Values[Position].Dimension));
    addParameter({Name, "dp::size_t " + Name},
                 Write("dp_call.number($position)", std::to_string(Position)));
    addHostValue(Size, Name, "dp::size_t " + Name);
  }
  if (Given.How == Passing::Nothing)
    return;
  M.use(Given.Type);
  if (!Given.Variable)
    takeThis(Given);
  else if (Given.isByValue())
    takeValue(Given, cast<ValueDecl>(Given.Variable));
  else
    takeObject(Given, cast<ValueDecl>(Given.Variable));
}

Text LauncherPrinter::links(const Argument &Given) const {
  SmallVector<Text> Parts;
  for (const Link &Each : Given.Links)
    Parts.push_back(Write("{$offset, $use, $bytes, $inner}",
                          std::to_string(Each.Offset), useName(Each.Target),
                          std::to_string(Each.Bytes),
                          std::to_string(Each.Inner)));
  return Parts.empty() ? Text() : ", {" + Write.list(Parts, 60) + "}";
}

/// The type that asks `dp::call::start` for an object. Empty if it has none.
static std::string objectType(const Argument &Given, const std::string &Type) {
  if (!Given.Links.empty() || Given.Type->isArrayType() != Given.Decays ||
      Given.How == Passing::InPlace || Given.How == Passing::SharedPointer)
    return "";
  return Given.IsResult ? "dp::result<" + Type + ">"
         : Given.How == Passing::Mapped
             ? "dp::mapped<" + Type + ">"
             : "dp::object<" + Type + ", " + useName(Given.How).str() + ">";
}

static std::string declared(const std::string &Type, const std::string &Name) {
  return Type.empty() ? "" : Type + " " + Name;
}

void LauncherPrinter::takeThis(const Argument &Given) {
  std::string This = Write("dp_this").str();
  std::string Type = M.type(Given.Type);
  std::string Declaration = M.type(AST.getPointerType(Given.Type), This);
  addParameter({This, Declaration, declared(objectType(Given, Type), This),
                Given.Position},
               Write("dp_call.object<$type>($position, $use$links)", Type,
                     std::to_string(Given.Position), useName(Given.How),
                     links(Given)));
  Values.push_back({nullptr, This, This, Declaration});
}

void LauncherPrinter::takeValue(const Argument &Given,
                                const ValueDecl *Variable) {
  QualType T = Given.Type;
  std::string Position = std::to_string(Given.Position);
  std::string Name = M.standInName(Variable);
  std::string Type = M.type(T.getUnqualifiedType());
  bool IsShaped = T->isVariablyModifiedType();
  std::string Declaration = M.type(T.getUnqualifiedType(), Name);
  addHostValue(Variable, Name, M.type(T, Name));
  if (Given.How == Passing::Read) {
    std::string Pending = M.Cx.nameFor(Variable, "pending");
    std::string Taken = "dp::pending<" + Type + "> " + Pending;
    addParameter({Pending, Taken, Taken, Given.Position},
                 Write("dp_call.read<$type>($position)", Type, Position));
    Text Value = Write("dp_stream.read($pending)", Pending);
    Queued.addLine(Write("$declaration = $value;", Declaration,
                         IsShaped ? Host.shaped(T, Value) : Value));
    return;
  }
  Text Value;
  if (Given.How == Passing::Value && !IsShaped) {
    Value = Write("dp_call.value<$type>($position$links)", Type, Position,
                  links(Given));
  } else if (Given.How == Passing::Value) {
    Value = Write("dp_call.value<void *>($position)", Position);
  } else {
    std::string Pointee = IsShaped ? "void" : M.type(T->getPointeeType());
    Value = Given.How == Passing::Pointer
                ? Write("dp_call.pointer<$type>($position)", Pointee, Position)
                : Write("dp_call.pointee<$type>($position, $use)", Pointee,
                        Position, useName(Given.How));
  }
  bool IsInferred =
      !IsShaped && Given.Links.empty() &&
      Given.How == (T->isPointerType() || T->isNullPtrType() ? Passing::Pointer
                                                             : Passing::Value);
  addParameter(
      {Name, Declaration, IsInferred ? Declaration : "", Given.Position},
      IsShaped ? Host.shaped(T, Value) : Value);
}

void LauncherPrinter::takeObject(const Argument &Given,
                                 const ValueDecl *Variable) {
  QualType T = Given.Type;
  std::string Position = std::to_string(Given.Position);
  std::string Name = M.standInName(Variable);
  bool IsUnsized = Of.Values[Given.Position].Is == HostValue::Kind::Unsized;
  std::string Type =
      T->isVariablyModifiedType() || T->isIncompleteType() ? "void" : M.type(T);
  Text Value =
      Given.How == Passing::InPlace
          ? Write("dp_call.in_place<$type>($position, $size)", Type, Position,
                  IsUnsized ? "0" : "sizeof(" + Type + ")")
      : Given.How == Passing::SharedPointer
          ? Write("dp_call.shared_pointer<$type>($position)", Type, Position)
          : Write("dp_call.$function<$type>($position, $use$links)",
                  IsUnsized ? "elements" : "object", Type, Position,
                  Given.IsResult ? "DP_CUDA_RESULT" : useName(Given.How),
                  links(Given));
  QualType Pointer =
      Given.Decays ? AST.getArrayDecayedType(T) : AST.getPointerType(T);
  if (Given.Decays)
    Value = T->isVariablyModifiedType() ? Host.shaped(T, Value)
            : Type == "void"
                ? "static_cast<" + M.type(Pointer) + ">(" + Value + ")"
                : "*" + Value;
  std::string Taken = Given.Decays ? Name : M.Cx.nameFor(Variable, "address");
  addParameter({Taken, M.type(Pointer, Taken),
                IsUnsized || Type == "void"
                    ? ""
                    : declared(objectType(Given, Type), Taken),
                Given.Position},
               Value);
  Text Alias = Given.Decays ? Text()
                            : Write("$reference = *$pointer;",
                                    M.type(T, "&" + Name), Taken);
  Values.push_back({Variable, Taken, Name, M.type(Pointer, Taken), Alias});
}

} // namespace depragma::cuda
