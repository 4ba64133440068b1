#include <gmock/gmock.h>

#include "evaluate.hpp"
#include "generate.hpp"
#include "print.hpp"
#include "shrink.hpp"
#include "trial.hpp"

namespace heddle::random {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Expression self() { return built_in(BuiltIn::local_index); }

Statement store(std::size_t array, Expression index, Expression value) {
  return {.kind = Kind::store,
          .subject = array,
          .operands = {std::move(index), constant(0), std::move(value)}};
}

Statement when(Expression condition, Block body) {
  return {
      .kind = Kind::branch, .operands = {std::move(condition)}, .bodies = {std::move(body), {}}};
}

/// Runs one workgroup of four, with a buffer as array 0 and shared memory as array 1.
std::vector<Value> run(Block body) {
  return evaluate({.workgroup_size = {4, 1, 1},
                   .groups = {1, 1, 1},
                   .subgroup_size = 4,
                   .variables = {{Type::u32}},
                   .arrays = {{.space = Space::output,
                               .type = Type::u32,
                               .length = 4,
                               .contents = {9, 9, 9, 9}},
                              {Space::shared, Type::u32, 4}},
                   .functions = {{.body = std::move(body)}}})
      .buffers[0];
}

TEST(Evaluator, DoesNotWaitForInvocationsThatReturned) {
  const Expression neighbour{
      Op::load, Type::u32, 1, {binary(Op::bit_xor, self(), constant(1)), constant(0)}};
  EXPECT_THAT(run({store(1, self(), self()),
                   when(binary(Op::equal, self(), constant(2)), {{.kind = Kind::return_from}}),
                   {.kind = Kind::barrier},
                   store(0, self(), neighbour)}),
              ElementsAre(1, 0, 9, 2));
}

TEST(Evaluator, GivesClustersAndQuadsOnlyTheirActiveLanes) {
  const auto result = [](SubgroupOp op, Value argument) {
    return run({when(binary(Op::not_equal, self(), constant(1)),
                     {{.kind = Kind::subgroup,
                       .target = 0,
                       .subgroup_op = op,
                       .operands = {binary(Op::add, self(), constant(10)), constant(argument)}},
                      store(0, self(), {Op::variable, Type::u32, 0})})});
  };
  EXPECT_THAT(result(SubgroupOp::clustered, 2), ElementsAre(10, 9, 25, 25));
  EXPECT_THAT(result(SubgroupOp::quad_swap, 3), ElementsAre(13, 9, 0, 10));
  EXPECT_THAT(result(SubgroupOp::quad_broadcast, 2), ElementsAre(12, 9, 12, 12));
}

TEST(Evaluator, RefusesProgramsWithNoSingleResult) {
  const auto refuses = [](const Block& body, const char* reason) {
    EXPECT_THAT([&] { run(body); }, ThrowsMessage<Undefined>(HasSubstr(reason)));
  };
  const Expression first{Op::load, Type::u32, 1, {constant(0), constant(0)}};
  refuses({store(0, constant(0), self())}, "race");
  refuses({store(1, self(), self()), store(0, self(), first)}, "race");
  refuses({store(0, self(), first)}, "nothing wrote");
  refuses({store(0, self(), {Op::variable, Type::u32, 0})}, "nothing set");
  refuses({store(1, constant(4), self())}, "outside");
  refuses({when(binary(Op::less, self(), constant(2)), {{.kind = Kind::barrier}})}, "divergent");
  refuses({{.kind = Kind::loop, .operands = {constant(1, Type::boolean)}, .bodies = {{}}}},
          "runaway");
}

TEST(Generator, WritesDefinedProgramsThatRunEveryStatementBothWays) {
  Evaluation total;
  const std::vector<std::uint64_t> seeds = chosen_seeds(200);
  for (const std::uint64_t seed : seeds) {
    const Program program = generate(seed);
    Evaluation one;
    ASSERT_NO_THROW(one = evaluate(program)) << "seed " << seed << '\n' << to_glsl(program);
    for (const auto& [kind, count] : one.converged) ++total.converged[kind];
    for (const auto& [kind, count] : one.diverged) ++total.diverged[kind];
    total.accesses_out_of_bounds += one.accesses_out_of_bounds != 0 ? 1 : 0;
  }
  for (int kind = 0; kind <= static_cast<int>(Kind::barrier); ++kind) {
    EXPECT_GE(total.converged[static_cast<Kind>(kind)], seeds.size() / 50) << kind;
    EXPECT_GE(total.diverged[static_cast<Kind>(kind)], seeds.size() / 50) << kind;
  }
  EXPECT_GE(total.accesses_out_of_bounds, seeds.size() / 2);
}

TEST(Shrinker, KeepsTheFaultAndLittleElse) {
  const auto has_switch = [](const Program& program, const Buffers& = {}) {
    return to_glsl(program).find("switch") != std::string::npos;
  };
  std::uint64_t seed = 0;
  while (!has_switch(generate(seed))) ++seed;
  const Program smallest = shrink(generate(seed), has_switch, 1000);
  EXPECT_TRUE(has_switch(smallest));
  EXPECT_LT(std::ranges::count(to_glsl(smallest), ';'), 15) << to_glsl(smallest);
}

}  // namespace
}  // namespace heddle::random
