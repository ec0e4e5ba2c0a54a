//===- Maps.cpp - Data clauses as lists of maps ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   copyin(a[0:n]) copy(s)
//   -->   DP_MAP_BEGIN(&dp_on, DP_SECTION(DP_TO, a, 0, n),
//             DP_OBJECT(DP_TO | DP_FROM, s));
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Basic/Print.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::host {

using Form = DataItem::Form;

Text kindOf(unsigned Flags) {
  std::vector<Text> Words;
  for (auto [Flag, Name] : MapFlagNames)
    if (Flags & Flag)
      Words.emplace_back("DP_" + Name.upper());
  return Words.empty() ? "DP_ALLOC" : join(Words, " | ");
}

Text declaredKind(bool IsUnordered) {
  return IsUnordered ? "DP_TO | DP_UNORDERED" : "DP_TO";
}

namespace {

class MapWriter {
public:
  MapWriter(const Context &Cx, const Node &N) : Cx(Cx), Write(Cx.Write), N(N) {}

  /// The arrays of dimensions that the maps so far refer to.
  Text Shapes;

  Text map(const DataItem &Data) {
    Text Kind = kindOf(Data.Flags);
    if (isResult(Data))
      Kind = Kind.str() == kindOf(MapTo | MapFrom | MapImplicit).str()
                 ? "DP_REDUCTION"
                 : Kind + " | DP_RESULT";
    for (auto [Flag, Name] : MapTraitNames)
      if (Data.Flags & Flag)
        Kind += " | DP_" + Name.upper() + "(" + base(Data) + ")";
    if (Data.Flags & MapDeclares)
      Kind += Write(" | DP_DECLARED($kind, $variable)",
                    declaredKind(Data.Flags & MapUnordered), bareName(Data));
    switch (Data.Is) {
    case Form::This:
      return Write("DP_SECTION($kind, this, 0, 1)", Kind);
    case Form::OwnMember:
      return Write("DP_MEMBER($kind, this, $member)", Kind, base(Data));
    case Form::SharedCopy:
      return Write("DP_OBJECT($kind, $copy)", Kind,
                   Cx.nameFor(Data.Variable, "shared"));
    case Form::ByType:
      return byType("implicit_map", base(Data), Kind);
    case Form::UnlessPointer:
      return byType("map_unless_pointer", base(Data), Kind);
    case Form::PointeeOrWritten:
      return byType("map_or_pointee", base(Data), Kind);
    case Form::Reattached:
      return section(*Data.From, Data, Kind, base(Data), {"0", "0"});
    case Form::Pointee:
      return Write("DP_POINTEE($kind, $pointer)", Kind, base(Data));
    case Form::DeclaredArray:
      return Write("DP_SECTION($kind, $pointer, 0, $length)", Kind, base(Data),
                   declaredLength(Data.Variable));
    case Form::OwnerObject:
      return Write("DP_SECTION($kind, $pointer, 0, 1)", Kind, owner(Data));
    case Form::BasePointer:
      return Write("DP_MEMBER($kind, $owner, $pointer)", Kind, owner(Data),
                   base(Data));
    case Form::Referent:
      return Write("DP_OBJECT(DP_REFERENT | $kind, $object.$member)", Kind,
                   parenthesised(object(Data)), Data.Member->getName());
    case Form::Word:
      return Write("DP_WORD($kind, $object, $bytes, $offset)", Kind,
                   object(Data), std::to_string(Data.Place.ObjectBytes),
                   std::to_string(Data.Place.Offset));
    case Form::String:
      return Write(
          "DP_OBJECT($kind, $literal)", Kind,
          stringLiteral(cast<clang::StringLiteral>(Data.Owner)->getBytes()));
    case Form::Written:
      return written(Data, Kind);
    }
    llvm_unreachable("unknown form of data");
  }

private:
  /// Whether the launcher of each instantiation takes the item as a result.
  bool isResult(const DataItem &Data) const {
    if (!Cx.Kernels.isKernel(N) || !Data.Variable || Data.Owner)
      return false;
    auto IsResult = [&](const gpu::Argument &Each) {
      return Each.Written == Data.Variable && Each.IsResult;
    };
    return llvm::all_of(
        Cx.Kernels.find(N)->Instances, [&](const gpu::Region &R) {
          return R.Refused || llvm::any_of(R.Arguments, IsResult);
        });
  }

  Text base(const DataItem &Data) const {
    return Data.Item
               ? Cx.clauseOutside(Data.From ? *Data.From : N, Data.Item->Base)
               : Text(Cx.lvalue(Data.Variable, N.Parent));
  }

  /// Before C++17, a template argument `&(name)` is not an address.
  std::string bareName(const DataItem &Data) const {
    const std::string Name = base(Data).str();
    return Name.starts_with('(') ? Name.substr(1, Name.size() - 2) : Name;
  }

  Text object(const DataItem &Data) const {
    return Data.Item || Data.Variable ? base(Data) : "*this";
  }

  Text byType(StringRef Function, const Text &Object, const Text &Rest) const {
    return Write("depragma::$function($object, $name, $rest)", Function, Object,
                 stringLiteral(Object.str()), Rest);
  }

  /// A pointer to the struct that the item is a member of.
  Text owner(const DataItem &Data) const {
    if (Data.OwnerTokens == 0)
      return "this";
    Expression Prefix = Data.Item->Base;
    Prefix.After = Prefix.Tokens[Data.OwnerTokens].getLocation();
    Prefix.Tokens.resize(Data.OwnerTokens);
    Text Owner = Cx.clauseOutside(Data.From ? *Data.From : N, Prefix);
    return Data.OwnerIsPointer ? Owner : "&" + Owner;
  }

  Text declaredLength(const ValueDecl *Parameter) const {
    const ArrayType *Array = declaredArray(Parameter);
    if (const auto *Varying = dyn_cast<VariableArrayType>(Array))
      return Cx.outside(N, Varying->getSizeExpr());
    return Cx.Types.arraySize(Array, WrittenType::of(Parameter).Source);
  }

  struct Bounds {
    Text Lower, Length;
  };

  /// `Array` spells what the subscript applies to.
  Bounds bounds(const DataItem &Data, const Subscript &S,
                const Text &Array) const {
    Bounds Result{S.Lower ? Cx.clauseOutside(N, S.Lower) : "0",
                  S.Length ? Cx.clauseOutside(N, S.Length) : "1"};
    if (!S.IsSection || S.Length)
      return Result;
    bool Declared =
        &S == Data.Item->Subscripts.data() && declaredArray(Data.Variable);
    Result.Length = Declared ? declaredLength(Data.Variable)
                             : Write("DP_EXTENT($array)", Array);
    if (S.Lower)
      Result.Length =
          Write("DP_CAST(dp_index, $length) - DP_CAST(dp_index, $lower)",
                Result.Length, Result.Lower);
    if (S.Stride)
      Result.Length = Write("(($length) - 1) / $stride + 1", Result.Length,
                            parenthesised(Cx.clauseOutside(N, S.Stride)));
    return Result;
  }

  Text section(const Node &Owner, const DataItem &Data, const Text &Kind,
               const Text &Base, const Bounds &Part) const {
    Text Range = Part.Lower + ", " + Part.Length;
    if (Data.Attaches && !Owner[Data.Item->Base]->getType()->isPointerType())
      return byType("section_map", Base, Kind + ", " + Range);
    return Write("$macro($kind, $base, $range)",
                 Data.Attaches ? "DP_ATTACHED" : "DP_SECTION", Kind, Base,
                 Range);
  }

  Text written(const DataItem &Data, const Text &Kind) {
    Text Base = base(Data);
    ArrayRef<Subscript> Subscripts =
        Data.Item ? ArrayRef(Data.Item->Subscripts) : ArrayRef<Subscript>();
    bool IsMember = Data.Owner &&
                    N.get<ir::Map>()->Does != ir::Map::Action::Update &&
                    !(Data.Flags & MapSnapshot);
    if ((Data.Flags & MapMoves) && !typeOf(Data.Variable)->isPointerType())
      return byType("map_if_pointer", Base, Kind);
    if (Data.Flags & (MapAttach | MapDetach | MapMoves))
      return Write("DP_POINTER($kind, $pointer)", Kind, Base);
    if (Subscripts.empty())
      return IsMember ? Write("DP_MEMBER($kind, $owner, $member)", Kind,
                              owner(Data), Base)
                      : Write("DP_OBJECT($kind, $object)", Kind, Base);
    const bool IsShaped = Subscripts.size() > 1 || Subscripts[0].Stride;
    const bool IsInOwner =
        IsMember && N[Data.Item->Base]->getType()->isArrayType();
    if (IsShaped && IsInOwner)
      return Write("DP_MEMBER_SHAPED($kind, $owner, $array, $shape)", Kind,
                   owner(Data), Base, addShape(Data, Base));
    if (IsShaped)
      return Write(Data.Attaches ? "DP_SHAPED_ATTACHED($kind, $base, $shape)"
                                 : "DP_SHAPED($kind, $base, $shape)",
                   Kind, Base, addShape(Data, Base));
    auto [Lower, Length] = bounds(Data, Subscripts[0], Base);
    if (IsInOwner)
      return Write("DP_MEMBER_SECTION($kind, $owner, $array, $lower, $length)",
                   Kind, owner(Data), Base, Lower, Length);
    return section(N, Data, Kind, Base, {Lower, Length});
  }

  std::string addShape(const DataItem &Data, Text Array) {
    std::vector<Text> Dimensions;
    QualType T = N[Data.Item->Base]->getType();
    for (const Subscript &S : Data.Item->Subscripts) {
      auto [Lower, Length] = bounds(Data, S, Array);
      Array += "[0]";
      bool Indirect = T->isPointerType() && !Dimensions.empty();
      if (S.Stride)
        Dimensions.push_back(
            Write(Indirect ? "DP_AXIS($element, $lower, $length, $stride, 1)"
                           : "DP_STRIDED($element, $lower, $length, $stride)",
                  Array, Lower, Length, Cx.clauseOutside(N, S.Stride)));
      else
        Dimensions.push_back(Write("$macro($element, $lower, $length)",
                                   Indirect ? "DP_INDIRECT" : "DP_DIMENSION",
                                   Array, Lower, Length));
      T = T->isPointerType() || T->isArrayType()
              ? WrittenType{T, {}}.element().Type
              : T;
    }
    std::string Name = Cx.Free.get("dp_shape_" + Twine(++ShapeCount));
    Shapes.addLine(Write("const dp_dimension $name[] = {$dimensions};", Name,
                         Write.list(Dimensions, 40)));
    return Name;
  }

  const Context &Cx;
  const Writer &Write;
  const Node &N;
  unsigned ShapeCount = 0;
};

} // namespace

static Text applyGrowingList(const Context &Cx, const Node &N,
                             ArrayRef<DataItem> Data, StringRef Function,
                             const Text &Device) {
  Text Entries;
  for (const DataItem &Item : Data) {
    MapWriter Maps(Cx, N);
    Text Map = Maps.map(Item);
    Text Add = Cx.Write(R"(
      $shapes
      const dp_map dp_one = $map;
      dp_map_list_add(&dp_maps, &dp_one);)",
                        Maps.Shapes, Map);
    Entries.addLine(
        !Item.Iterators.empty()
            ? iterate(Cx, Item.From ? *Item.From : N, Item.Iterators, Add)
            : Cx.Write(R"(
      {
        $add
      })",
                       Add));
  }
  return Cx.Write(R"(
    dp_map_list dp_maps = {DP_NULL, 0, 0};
    $entries
    $function(&$device, dp_maps.dp_entries, dp_maps.dp_used);
    dp_map_list_free(&dp_maps);)",
                  Entries, Function, Device);
}

static bool isPack(const DataItem &Item) {
  return Item.Variable && Item.Variable->isParameterPack();
}

Text applyMaps(const Context &Cx, const Node &N, ArrayRef<DataItem> Data,
               StringRef Action, const Text &Device) {
  if (Data.empty())
    return {};
  const std::string Function = "dp_map_" + Action.str();
  if (llvm::any_of(
          Data, [](const DataItem &Item) { return !Item.Iterators.empty(); }))
    return applyGrowingList(Cx, N, Data, Function, Device);
  MapWriter Maps(Cx, N);
  std::vector<Text> Entries;
  for (const DataItem &Item : Data)
    Entries.push_back(Maps.map(Item) + (isPack(Item) ? "..." : ""));
  if (llvm::none_of(Data, isPack)) {
    Entries.insert(Entries.begin(), "&" + Device);
    return Maps.Shapes.addLine(macroCall(
        Cx, N, Action == "for_kernels" ? "DP_MAP" : "DP_MAP_" + Action.upper(),
        Entries));
  }
  // A pack may be empty, which an array may not.
  return Cx.Write(R"(
    $shapes
    const dp_map dp_maps[] = {
      $maps,
      dp_map(),
    };
    $function(&$device, dp_maps, DP_LIST_LENGTH(dp_maps) - 1);)",
                  Maps.Shapes, join(Entries, ",\n"), Function, Device);
}

Text wholeVariableMap(const Context &Cx, const Node &N, const DataItem &Data) {
  return MapWriter(Cx, N).map(Data);
}

} // namespace depragma::host
