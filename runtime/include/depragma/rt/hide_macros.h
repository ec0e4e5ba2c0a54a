/* hide_macros.h - Keeps the user's macros out of the runtime's headers
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* A translated header may include the runtime's after any macro, and under any
 * `#pragma pack`. So each word in them that does not start with dp_ or DP_ is
 * undefined here, until restore_macros.h. A test checks that none is missing.
 * Neither file has an include guard, since the pairs may nest. */

#ifndef DP_EACH_WORD
/* clang-format off */
#define DP_EACH_C_WORD(X) X(Others) X(Range) X(begin) X(depragma) X(end) X(index) X(last) \
  X(length_of) X(size)
#ifdef __cplusplus
#define DP_EACH_WORD(X) DP_EACH_C_WORD(X) \
  X(Alignment) X(Body) X(Bound) X(Call) X(Code) X(Count) X(Earlier) \
  X(Element) X(Else) X(Expected) X(First) X(Holds) X(How) X(Lambda) X(Later) \
  X(Left) X(Length) X(Level) X(Lower) X(Mine) X(Next) X(Old) X(Operand) \
  X(Operator) X(Otherwise) X(Own) X(Reducer) X(Reducers) X(Relation) X(Rest) \
  X(Reversed) X(Right) X(Source) X(Start) X(Test) X(Then) X(Type) X(Types) \
  X(Value) X(Values) X(add) X(all_ones) X(apply) X(argument) X(argument_t) \
  X(atomic) X(bit_and) X(bit_or) X(bit_xor) X(build) X(built_in) X(bytes) \
  X(bytes_tag) X(call) X(cheap_to_copy) X(choose) X(code) X(combine) \
  X(combine_at) X(compared) X(compared_with) X(copies_as_bytes) X(copy_of) X(data) \
  X(declare) X(declared) X(declared_in_place) X(destroy) X(detail) \
  X(element) X(elements) X(fetch_op) \
  X(first) X(first_of) X(gang_reduce) X(gang_reduce_copy) X(get) X(given) \
  X(has_remainder) X(held) X(highest) X(if_closure) X(implicit_map) \
  X(in_place) X(initial) X(innermost) X(integers) X(is) X(is_built_in) \
  X(is_class) X(is_data_pointer) X(is_for) X(is_for_base) X(is_const) X(is_function) X(is_in_place) X(is_integer) \
  X(is_iterator) X(is_pointer) X(is_scalar) X(is_unsigned) X(keep) \
  X(keep_bytes) X(kept) X(kept_bytes) X(key_of) X(keyed) X(lambda_key) \
  X(last_of) X(lifetime) X(local) X(logical_and) X(logical_or) X(lowest) \
  X(map_if) X(map_if_pointer) X(map_or_pointee) X(map_unless_pointer) X(mapped) X(max) \
  X(merge) X(min) X(mixed) X(mul) X(name) X(name_key) X(no) X(no_const) \
  X(no_reference) X(no_restrict) X(no_volatile) X(number) X(object_t) X(of) \
  X(omp) X(only_if) X(operation) X(original) X(own) X(past) X(peeler) \
  X(place) X(plain) X(pointer_or_mapped) X(pointer_or_mapped_t) \
  X(private_array) X(private_t) X(promoted) X(range) X(rank) X(reduce) \
  X(reduce_copy) X(reducer_for) X(reference) X(region) X(relation) X(result) \
  X(run) X(run_call) X(run_now) X(runtime_combines) X(scalar) \
  X(scalar_argument) X(section_map) X(shared_copy) X(simd) X(snapshot) \
  X(start) X(task) X(task_type) X(truth) X(type) X(type_key) X(unqualified) \
  X(Kind) X(Name) X(Place) X(Pointer) X(declared_kind) X(done) \
  X(may_be_adapted) X(may_be_closure) X(may_hold_pointers) X(variable_at) \
  X(captures) X(ignore) X(is_constant_evaluated) X(note_captured) \
  X(From) X(To) X(gap) X(value) X(wanted) X(wins) X(wrapping) X(yes)
#else
#define DP_EACH_WORD(X) DP_EACH_C_WORD(X)
#endif
/* clang-format on */
#define DP_MACRO_PRAGMA(text) _Pragma(#text)
#define DP_PUSH_MACRO(word) DP_MACRO_PRAGMA(push_macro(#word))
#define DP_POP_MACRO(word) DP_MACRO_PRAGMA(pop_macro(#word))
#endif

#pragma pack(push)
#pragma pack()

DP_EACH_WORD(DP_PUSH_MACRO)
#undef Others
#undef Range
#undef begin
#undef depragma
#undef end
#undef index
#undef last
#undef length_of
#undef size
#ifdef __cplusplus
#undef Alignment
#undef Body
#undef Bound
#undef Call
#undef Code
#undef Count
#undef Earlier
#undef Element
#undef Else
#undef Expected
#undef First
#undef From
#undef Holds
#undef How
#undef Kind
#undef Lambda
#undef Later
#undef Left
#undef Length
#undef Level
#undef Lower
#undef Mine
#undef Name
#undef Next
#undef Old
#undef Operand
#undef Operator
#undef Otherwise
#undef Own
#undef Place
#undef Pointer
#undef Reducer
#undef Reducers
#undef Relation
#undef Rest
#undef Reversed
#undef Right
#undef Source
#undef Start
#undef Test
#undef Then
#undef To
#undef Type
#undef Types
#undef Value
#undef Values
#undef add
#undef all_ones
#undef apply
#undef argument
#undef argument_t
#undef atomic
#undef bit_and
#undef bit_or
#undef bit_xor
#undef build
#undef built_in
#undef bytes
#undef bytes_tag
#undef call
#undef captures
#undef cheap_to_copy
#undef choose
#undef code
#undef combine
#undef combine_at
#undef compared
#undef compared_with
#undef copies_as_bytes
#undef copy_of
#undef data
#undef declare
#undef declared
#undef declared_in_place
#undef declared_kind
#undef destroy
#undef detail
#undef done
#undef element
#undef elements
#undef fetch_op
#undef first
#undef first_of
#undef gang_reduce
#undef gang_reduce_copy
#undef gap
#undef get
#undef given
#undef has_remainder
#undef held
#undef highest
#undef if_closure
#undef ignore
#undef implicit_map
#undef in_place
#undef initial
#undef innermost
#undef integers
#undef is
#undef is_built_in
#undef is_class
#undef is_const
#undef is_constant_evaluated
#undef is_data_pointer
#undef is_for
#undef is_for_base
#undef is_function
#undef is_in_place
#undef is_integer
#undef is_iterator
#undef is_pointer
#undef is_scalar
#undef is_unsigned
#undef keep
#undef keep_bytes
#undef kept
#undef kept_bytes
#undef key_of
#undef keyed
#undef lambda_key
#undef last_of
#undef lifetime
#undef local
#undef logical_and
#undef logical_or
#undef lowest
#undef map_if
#undef map_if_pointer
#undef map_or_pointee
#undef map_unless_pointer
#undef mapped
#undef max
#undef may_be_adapted
#undef may_be_closure
#undef may_hold_pointers
#undef merge
#undef min
#undef mixed
#undef mul
#undef name
#undef name_key
#undef no
#undef no_const
#undef no_reference
#undef no_restrict
#undef no_volatile
#undef note_captured
#undef number
#undef object_t
#undef of
#undef omp
#undef only_if
#undef operation
#undef original
#undef own
#undef past
#undef peeler
#undef place
#undef plain
#undef pointer_or_mapped
#undef pointer_or_mapped_t
#undef private_array
#undef private_t
#undef promoted
#undef range
#undef rank
#undef reduce
#undef reduce_copy
#undef reducer_for
#undef reference
#undef region
#undef relation
#undef result
#undef run
#undef run_call
#undef run_now
#undef runtime_combines
#undef scalar
#undef scalar_argument
#undef section_map
#undef shared_copy
#undef simd
#undef snapshot
#undef start
#undef task
#undef task_type
#undef truth
#undef type
#undef type_key
#undef unqualified
#undef value
#undef variable_at
#undef wanted
#undef wins
#undef wrapping
#undef yes
#endif
