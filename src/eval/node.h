#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "eval/expression.h"

// The inside of Expression. Each maker folds a node that reads nothing into a constant, unless it fails.
namespace longshore::eval {

using NodePointer = std::shared_ptr<const Node>;
using Nodes = std::vector<NodePointer>;
using Function = std::function<Fault(const Value* args, Value& out, Arena& arena)>;

enum class Action : uint8_t {
  kConstant,
  kInput,
  kConvert,
  kStrictCall,   // NULL if any argument is
  kLenientCall,  // the function sees NULLs
  kRandom,       // a strict call that counts as reading the record, so that it is never folded

  // These may skip any argument but the first.
  kAnd,
  kOr,
  kCase,  // [when, then, ..., else]
  kCoalesce,
};

struct Node {
  Action action = Action::kConstant;
  Type type;
  std::string name;  // with the types and arguments, it decides the result
  Nodes args;
  Value constant = Value::Null();
  Source source = Source::kRecord;
  size_t index = 0;
  std::optional<Converter> converter;
  Function function;
  std::shared_ptr<const std::string> text;  // owns the constant's text
  bool is_clock = false;                    // the job's clock, perhaps moved by an interval
  bool is_coercion = false;                 // a kConvert that no CAST spells
  bool varies = false;                      // it holds a kRandom
  bool reads_record = false;
  bool reads_row = false;
  size_t weight = 1;  // the nodes that one evaluation may visit
};

Fault Evaluate(const Node& node, const Inputs& inputs, Arena& arena, Value& out);

// Gives every kRandom of this thread a new value. Until the next call, each keeps its own.
void DrawAfresh();

NodePointer MakeConstant(Value value, const Type& type, bool is_clock = false);
NodePointer MakeInput(const Input& input);
NodePointer MakeOperation(Action action, std::string name, const Type& type, Nodes args,
                          Function function = {});
NodePointer MakeConversion(const NodePointer& operand, const Type& type, CastKind kind,
                           const ValueRules& rules);

// The same operation on other arguments of the same types.
NodePointer WithArguments(const Node& node, Nodes args);

// The job's clock as a date or time type. A type with no zone gets the local time, to agree with
// CURRENT_DATE.
NodePointer MakeClock(const Type& type, const ValueRules& rules);

}  // namespace longshore::eval
