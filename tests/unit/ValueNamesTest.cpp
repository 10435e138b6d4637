// Naming a definition from an outline, with both written here.

#include "engine/ValueNames.h"
#include "tests/support/Sandbox.h"
#include "tests/unit/Facts.h"

namespace cuspill::test {
namespace {

using Holds = OutlineVariable::Holds;
using Type = Definition::Type;

enum Variable : uint8_t { In, Tile, Sum, Other, Out };
const OutlineOperand inMemory{In, true};

//  1  void put(float &out) {
//  2    out = …;
//  3  }
// 10  void k(float *in) {
// 11    float tile[8], sum, other;
// 12    sum += tile[i] = in[i];
// 13    sum = in[0], other = in[1];
// 14    put(tile[0]);
// 20  }
Outline outline() {
  return {
      .variables =
          {{.name = "in",
            .location = atLine(10, 15),
            .holds = Holds::Pointer,
            .function = 1,
            .parameter = 1},
           {.name = "tile", .location = atLine(11, 9), .holds = Holds::Float, .function = 1},
           {.name = "sum", .location = atLine(11, 18), .holds = Holds::Float, .function = 1},
           {.name = "other", .location = atLine(11, 23), .holds = Holds::Float, .function = 1},
           {.name = "out",
            .location = atLine(1, 17),
            .holds = Holds::Float,
            .function = 0,
            .parameter = 1,
            .reference = true}},
      .functions = {{"put", atLine(1, 6), 3, 1, {{2, 2, {{{Out}, Operation::Other}}}}},
                    {"k",
                     atLine(10, 6),
                     20,
                     1,
                     {{12, 12, {{{Sum}, Operation::Add}, {{Tile}, Operation::Load}}, {inMemory}},
                      {13, 13, {{{Sum}, Operation::Load}, {{Other}, Operation::Load}}, {inMemory}},
                      {14, 14, {}, {}, {{.callee = 0, .arguments = {{Tile}}}}}}}}};
}

/// The name and the role of a value that line 19 uses.
std::pair<std::string, ValueRole> nameOf(Definition definition, Outline source = outline()) {
  definition.uses = {{atLine(19)}};
  KernelTrace trace;
  trace.definitions.push_back(std::move(definition));
  const OutlineIndex index(std::move(source), {"k.cu"});
  const NamedValue value = ValueNames(trace, index, atLine(10, 6)).of({{1}});
  EXPECT_TRUE(value.location.known());
  return {value.name, value.role};
}

using testing::Pair;

TEST(ValueNames, TheOperationChoosesAmongTheWritesOfALine) {
  EXPECT_THAT(nameOf({.origin = {atLine(12)}, .operation = Operation::Load}),
              Pair("tile", ValueRole::Variable));
  EXPECT_THAT(nameOf({.origin = {atLine(12)}, .operation = Operation::Add, .type = Type::Float}),
              Pair("sum", ValueRole::Variable));
  EXPECT_THAT(
      nameOf({.origin = {atLine(12)}, .operation = Operation::Multiply, .type = Type::Float}),
      Pair("sum", ValueRole::PartialResult));
}

TEST(ValueNames, AnAddressIsNotTheVariableThatIsLoadedThroughIt) {
  EXPECT_THAT(nameOf({.origin = {atLine(12)},
                      .operation = Operation::Add,
                      .type = Type::Integer,
                      .feedsAddress = true,
                      .pointer = true}),
              Pair("in", ValueRole::Address));
}

TEST(ValueNames, NeitherOfTwoVariablesThatFitIsChosen) {
  EXPECT_THAT(nameOf({.origin = {atLine(13)}, .operation = Operation::Load}),
              Pair("in", ValueRole::Loaded));
}

TEST(ValueNames, AReferenceLeadsToTheCallersVariable) {
  EXPECT_THAT(nameOf({.origin = {atLine(2), atLine(14)}, .type = Type::Float}),
              Pair("tile", ValueRole::Variable));
}

TEST(ValueNames, AnIntegerThatIsMovedToALineIsNoPartOfItsTile) {
  EXPECT_THAT(nameOf({.origin = {atLine(2), atLine(14)}, .wide = true, .moved = true}),
              Pair("", ValueRole::Temporary));
}

TEST(ValueNames, WithoutAnOutlineThereIsALineAndNoName) {
  EXPECT_THAT(nameOf({.origin = {atLine(12)}, .operation = Operation::Add}, {}),
              Pair("", ValueRole::Temporary));
}

} // namespace
} // namespace cuspill::test
