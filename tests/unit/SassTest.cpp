// The reader of nvdisasm's listing, its control flow and its values, on listings written here.

#include "binary/SassOrigins.h"
#include "binary/SassValues.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {
namespace {

/// A row is a label, or an instruction and the marks of R0 to R7 after a '|'.
std::string listingOf(const Strings &rows) {
  std::string listing = "\t.section\t.text.k,\"ax\",@progbits\n"
                        "   // |     GPR     | PRED |\n"
                        "   // |  # 01234567 | # 0  |\n"
                        "k:  // |             |      |\n";
  unsigned offset = 0;
  for (const StringRef row : rows) {
    const auto [text, marks] = row.split('|');
    listing += row.ends_with(":") ? formatted("{0} // |    ::::::::\n", row)
                                  : formatted("  /*{0:x-4}*/ {1} ; // |  0 {2,-8} |      |\n",
                                              16 * offset++, text, marks);
  }
  return listing;
}

SassFunction functionOf(const Strings &rows) { return must(readSass(listingOf(rows))).at(0); }

std::vector<unsigned> depthsIn(const Strings &rows) {
  const SassFunction function = functionOf(rows);
  const SassFlow flow = flowOf(function);
  std::vector<unsigned> depths;
  for (unsigned at = 0; at < function.instructions.size(); ++at)
    depths.push_back(flow.depthOf(at));
  return depths;
}

/// For each spilled value, the instructions that define it. Every STL and LDL counts as a spill.
std::vector<std::set<unsigned>> spilledIn(const Strings &rows) {
  const SassFunction function = functionOf(rows);
  const SassFlow flow = flowOf(function);
  std::set<unsigned> offsets;
  for (const SassInstruction &instruction : function.instructions)
    offsets.insert(instruction.offset);
  const SassValues values(function, flow, offsets,
                          [](StringRef) -> const SassValues::Effect * { return nullptr; });
  std::vector<std::set<unsigned>> found;
  for (const auto &accesses : values.spilledValues()) {
    found.emplace_back();
    for (const SassValues::SlotAccess &access : accesses)
      for (const SassDefinition &definition : values.definitionsOf(access))
        found.back().insert(definition.instruction);
  }
  return found;
}

TEST(Sass, ReadsOpcodesTargetsAndRegisters) {
  const SassFunction function =
      functionOf({"IMAD.WIDE R2, R5, 0x4, R2| :xx v", ".L_x_0:", "@!P0 BRA `(.L_x_0)|"});
  EXPECT_EQ(function.symbol, "k");
  EXPECT_EQ(function.instructions.at(0).opcode, "IMAD.WIDE");
  EXPECT_THAT(function.instructions.at(0).writes, ElementsAre(2, 3));
  EXPECT_THAT(function.instructions.at(0).reads, ElementsAre(2, 3, 5));
  const SassInstruction &branch = function.instructions.at(1);
  EXPECT_TRUE(branch.predicated);
  EXPECT_EQ(branch.offset, 16U);
  EXPECT_THAT(branch.labels, ElementsAre(".L_x_0"));
  EXPECT_THAT(branch.targets, ElementsAre(".L_x_0"));
}

TEST(Sass, AListingWithoutLiveRangesOrCodeIsAnError) {
  EXPECT_THAT(errorOf(readSass(".section .text.k,\"ax\"\nk:\n /*0000*/ EXIT ;\n")),
              HasSubstr("no live ranges"));
  EXPECT_THAT(errorOf(readSass("nonsense")), HasSubstr("no code"));
}

TEST(SassFlow, NestedLoopsHaveTheirDepthsAndThePaddingIsNone) {
  EXPECT_THAT(depthsIn({"NOP|", ".L_x_0:", "NOP|", ".L_x_1:", "@P0 BRA `(.L_x_1)|",
                        "BRA.U UP0, `(.L_x_0)|", "EXIT|", ".L_x_2:", "BRA `(.L_x_2)|"}),
              ElementsAre(0, 1, 2, 1, 0, 0));
}

TEST(SassFlow, ABranchBackFromADivergentPathIsNoLoop) {
  EXPECT_THAT(depthsIn({"BSSY B0, `(.L_x_0)|", "BRA.DIV UR4, `(.L_x_1)|", ".L_x_0:", "EXIT|",
                        ".L_x_1:", "BRA `(.L_x_0)|"}),
              Each(0U));
}

TEST(SassFlow, FindsALoopWithTwoEntriesAndOneThroughAJumpTable) {
  EXPECT_THAT(
      depthsIn({"@P0 BRA `(.L_x_1)|", ".L_x_0:", "NOP|", ".L_x_1:", "@P1 BRA `(.L_x_0)|", "EXIT|"}),
      ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(depthsIn({".L_x_0:", "BRX R2 -0x10 (*\"BRANCH_TARGETS .L_x_1,.L_x_0\"*)|", "EXIT|",
                        ".L_x_1:", "EXIT|"}),
              ElementsAre(1, 0, 0));
}

TEST(SassFlow, EachBranchHasItsOwnBudgetUntilTheyMeet) {
  const SassFlow flow = flowOf(functionOf(
      {"@P0 BRA `(.L_x_0)|", "USETMAXREG.DEALLOC.CTAPOOL 0x18|", "BRA `(.L_x_1)|",
       ".L_x_0:", "USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xf0|", "NOP|", ".L_x_1:", "EXIT|"}));
  EXPECT_THAT(flow.budgets, ElementsAre(0, 24, 24, 240, 240, 0));
}

TEST(SassValues, OneSlotHoldsTwoValuesInTurnAndCopiesAreLookedThrough) {
  EXPECT_THAT(spilledIn({"LDG.E R2, [R4]|  ^ v", "MOV R3, R2|  v^", "STL [R1+0x8], R3| v v",
                         "LDL R6, [R1+0x8]| v    ^", "FADD R2, R6, R6|  ^   v",
                         "STL [R1+0x8], R2| vv", "LDL R6, [R1+0x8]| v    ^", "EXIT|"}),
              ElementsAre(ElementsAre(0), ElementsAre(4)));
}

TEST(SassValues, AValueThatALoopUpdatesHasBothDefinitions) {
  EXPECT_THAT(
      spilledIn({"LDG.E R2, [R4]|  ^ v", "STL [R1], R2| vv", ".L_x_0:", "LDL R3, [R1]| v ^",
                 "FADD R3, R3, 1|   x", "STL [R1], R3| v v", "@P0 BRA `(.L_x_0)|", "EXIT|"}),
      ElementsAre(ElementsAre(0, 3)));
}

TEST(SassValues, AWideStoreSpillsEachOfItsRegisters) {
  EXPECT_THAT(spilledIn({"S2R R2, SR_TID.X|  ^", "LDG.E R3, [R4]|   ^v", "STL.64 [R1], R2| vvv",
                         "LDL R6, [R1+0x4]| v    ^", "EXIT|"}),
              ElementsAre(ElementsAre(0), ElementsAre(1)));
}

TEST(SassOrigins, AConstantDoesNotTakeOnWhatItsNeighbourComputes) {
  const SassFunction function = functionOf({"CS2R R2, SRZ|  ^^", "FADD R2, R2, R3|  xv"});
  const Definition sum{.operation = Operation::Add, .hasResult = true};
  EXPECT_TRUE(correctedDefinition(function.instructions.at(0), sum).value().moved);
  EXPECT_FALSE(correctedDefinition(function.instructions.at(1), sum).has_value());
}

} // namespace
} // namespace cuspill::test
