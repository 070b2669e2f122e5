#include "lib/ir/instruction.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>
#include <vector>

#include "lib/ir/module.h"

namespace hlo {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAreArray;

class GraphTest : public ::testing::Test {
 protected:
  Instruction* Node(const std::vector<Instruction*>& operands = {}) {
    return body_->Add({Opcode::kCustomCall, Shape::Scalar(ElementType::kF32), operands});
  }

  Module module_{"test"};
  Computation* body_ = module_.NewComputation("body");
};

TEST_F(GraphTest, ListsAUserOnceHoweverOftenItUsesAValue) {
  Instruction* x = Node();
  Instruction* twice = Node({x, x});
  EXPECT_THAT(x->users(), ElementsAre(twice));
  twice->SetOperand(0, Node());
  EXPECT_THAT(x->users(), ElementsAre(twice));
  twice->SetOperand(1, Node());
  EXPECT_THAT(x->users(), IsEmpty());
}

TEST_F(GraphTest, TheLastUserFillsTheGap) {
  Instruction* x = Node();
  const std::vector<Instruction*> users = {Node({x}), Node({x}), Node({x}), Node({x})};
  body_->Remove(users[0]);
  EXPECT_THAT(x->users(), ElementsAre(users[3], users[1], users[2]));
}

TEST_F(GraphTest, AReplacementKeepsItsOwnUse) {
  Instruction* x = Node();
  Instruction* user = Node({x});
  Instruction* replacement = Node({x});
  x->ReplaceUsesWith(replacement);
  EXPECT_THAT(x->users(), ElementsAre(replacement));
  EXPECT_THAT(user->operands(), ElementsAre(replacement));
}

TEST_F(GraphTest, ControlEdgesAreASetAndGoWithTheirInstruction) {
  Instruction* first = Node();
  Instruction* second = Node();
  second->AddControlPredecessor(first);
  second->AddControlPredecessor(first);
  EXPECT_THAT(first->control_successors(), ElementsAre(second));
  body_->Remove(second);
  EXPECT_FALSE(first->has_control_edges());
}

TEST_F(GraphTest, UsersMatchOperandsAfterRandomEdits) {
  std::mt19937 random(1);
  const std::vector<Instruction*> values = {Node(), Node(), Node(), Node(), Node()};
  const auto any_value = [&] { return values[random() % values.size()]; };
  const auto some_values = [&] {
    std::vector<Instruction*> list(1 + random() % 6);
    std::generate(list.begin(), list.end(), any_value);
    return list;
  };
  std::vector<Instruction*> users(9);
  std::generate(users.begin(), users.end(), [&] { return Node(some_values()); });

  for (int step = 0; step < 2000; ++step) {
    Instruction*& user = users[random() % users.size()];
    Instruction* value = any_value();
    switch (random() % 5) {
      case 0:
        user->SetOperand(random() % user->operand_count(), value);
        break;
      case 1:
        user->ReplaceOperand(any_value(), value);
        break;
      case 2:
        user->SetOperands(some_values());
        break;
      case 3:
        any_value()->ReplaceUsesWith(value);
        break;
      default:
        body_->Remove(std::exchange(user, Node(some_values())));
    }
    for (const Instruction* used : values) {
      std::set<Instruction*> expected;
      for (Instruction* candidate : users) {
        const InstructionSpan operands = candidate->operands();
        if (std::count(operands.begin(), operands.end(), used) != 0) expected.insert(candidate);
      }
      ASSERT_THAT(used->users(), UnorderedElementsAreArray(expected)) << "step " << step;
    }
  }
}

TEST(Attributes, EqualMeaningsAreEqualHandles) {
  const Attributes one_way = Attributes().With(attr::kK, 3).With(attr::kDimensions, {1, 0});
  EXPECT_EQ(one_way, Attributes().With(attr::kDimensions, {1, 0}).With(attr::kK, 3));
  EXPECT_NE(one_way, one_way.With(attr::kDimensions, {0, 1}));
  EXPECT_EQ(one_way, one_way.With(attr::kFeatureGroupCount, 1));
  EXPECT_NE(one_way, one_way.With(attr::kChannelId, 0));
}

TEST(Opcodes, EachIsFoundByItsName) {
  ASSERT_EQ(kOpcodeCount - 1, 133);
  for (size_t i = 0; i + 1 < kOpcodeCount; ++i) {
    EXPECT_EQ(FindOpcode(kOpcodeTable[i].name), static_cast<Opcode>(i)) << kOpcodeTable[i].name;
  }
  EXPECT_EQ(FindOpcode("ad"), std::nullopt);
}

}  // namespace
}  // namespace hlo
