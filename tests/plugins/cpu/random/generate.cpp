#include "generate.hpp"

#include "statements.hpp"

namespace heddle::random {
namespace {

using Extent = std::array<std::uint32_t, 3>;

class Generator {
 public:
  Generator(std::uint64_t seed, const Limits& limits) : dice_(seed), limits_(limits) {}

  Program run() {
    // The compiler treats kernels very differently by how their invocations work together.
    cooperates_ = dice_.chance(65);
    globals_.subgroups = cooperates_ && dice_.chance(50);
    globals_.sees_group = cooperates_ || dice_.chance(30);
    choose_launch();
    // Many of the compiler's choices are for a whole kernel, so in a large one some feature or
    // other always rules them out.
    const bool large = dice_.chance(limits_.percent_large);
    program_.functions.resize(1 + dice_.below(large ? 4 : 2));
    program_.variables = {{Type::u32}, {Type::u32}};
    globals_.names = {{.variable = id_variable, .writable = false},
                      {.variable = hash_variable, .writable = false}};
    add_buffers();

    // `main` sets the globals up first, and functions may then use them.
    const std::size_t main = program_.functions.size() - 1;
    Statements writer(dice_, program_, limits_, callees_,
                      large ? dice_.pick({8, 15, 25, 35}) : dice_.pick({2, 4, 6}));
    globals_.function = main;
    Block body = {assignment(id_variable, number_invocations()),
                  assignment(hash_variable, constant(1))};
    add_globals(writer, body);
    for (std::size_t i = 0; i < main; ++i) add_function(i);

    Scope scope = globals_;
    scope.converged = !shared_.empty() || dice_.chance(50);
    scope.may_return = true;
    scope.arrays.insert(scope.arrays.end(), shared_.begin(), shared_.end());
    if (dice_.chance(35)) add_private_array(writer, body, scope, main);
    writer.fill(body, scope, 30);
    writer.observe(body, scope);
    observe_arrays(writer, body, scope);
    writer.store_hash(body);
    program_.functions[main].body = std::move(body);
    return std::move(program_);
  }

 private:
  [[nodiscard]] std::uint32_t invocations() const {
    return program_.group_size() * program_.group_count();
  }

  void choose_launch() {
    Extent& size = program_.workgroup_size;
    switch (dice_.below(5)) {
      case 0: size = {dice_.pick({1U, 2U, 3U, 7U, 17U, 31U, 33U, 65U, 100U, 130U}), 1, 1}; break;
      case 1:
      case 2: size = {dice_.pick({4U, 8U, 16U, 32U, 32U, 64U, 64U, 96U, 128U, 256U}), 1, 1}; break;
      case 3:
        size = dice_.pick<Extent>({{8, 8, 1},
                                   {8, 8, 1},
                                   {16, 4, 1},
                                   {4, 16, 1},
                                   {16, 16, 1},
                                   {32, 2, 1},
                                   {4, 4, 4},
                                   {2, 2, 8},
                                   {1, 32, 1},
                                   {64, 2, 1}});
        break;
      default: size = {1 + dice_.below(12), 1 + dice_.below(6), 1 + dice_.below(3)};
    }
    program_.groups = {1 + dice_.below(3), 1 + dice_.below(2), dice_.chance(15) ? 2U : 1U};
    if (!cooperates_ && dice_.chance(60)) {
      // Enough to fill several vectors along x.
      program_.groups[0] = 1 + dice_.below(std::max(3U, 200 / program_.group_size()));
    }
    if (dice_.chance(1)) {
      size = dice_.pick<Extent>({{1024, 1, 1}, {32, 32, 1}, {1000, 1, 1}});
      program_.groups = {1, 1, 1};
    }
    program_.subgroup_size = dice_.pick({4, 8, 16, 32, 32, 32, 64});
    program_.subgroup_size = limits_.subgroup_size.value_or(program_.subgroup_size);
    while (!limits_.subgroups_span_rows && size[0] % program_.subgroup_size != 0) ++size[0];
    // A small number, a count of elements, one that makes an index wrap, and any.
    program_.push_constants = {dice_.below(9), dice_.below(invocations() + 1),
                               0U - dice_.below(invocations() + 1),
                               static_cast<std::uint32_t>(dice_.bits())};
  }

  /// By workgroup or by row of the whole grid.
  Expression number_invocations() {
    const auto flatten = [](BuiltIn first, const Extent& extent) {
      Expression index = built_in(first);
      Value step = 1;
      for (std::size_t axis = 1; axis < 3; ++axis) {
        step *= extent.at(axis - 1);
        if (extent.at(axis) == 1) continue;
        const auto along = built_in(static_cast<BuiltIn>(static_cast<std::size_t>(first) + axis));
        index = binary(Op::add, binary(Op::multiply, along, constant(step)), index);
      }
      return index;
    };
    const auto [x, y, z] = program_.workgroup_size;
    const Extent& groups = program_.groups;
    if (!globals_.sees_group || dice_.chance(60)) {
      return flatten(BuiltIn::global_x, {x * groups[0], y * groups[1], z * groups[2]});
    }
    return binary(
        Op::add,
        binary(Op::multiply, flatten(BuiltIn::group_x, groups), constant(program_.group_size())),
        built_in(BuiltIn::local_index));
  }

  std::uint32_t random_width() { return dice_.pick({1, 1, 1, 1, 2, 4}); }

  std::size_t add_array(Array array) {
    if (array.is_buffer()) {
      array.contents.resize(std::size_t{array.length} * array.width);
      for (Value& value : array.contents) value = random_value(dice_, array.type);
    }
    program_.arrays.push_back(std::move(array));
    return program_.arrays.size() - 1;
  }

  void add_buffers() {
    add_array({Space::output, Type::u32, invocations()});
    add_array({Space::output, Type::u32, 1 + dice_.below(5)});
    add_array({Space::output, Type::u32, 61});
    for (unsigned count = 2 + dice_.below(2); count > 0; --count) {
      const std::uint32_t length = 1 + dice_.below(invocations() * dice_.pick({1, 2, 5}) + 40);
      globals_.arrays.push_back(
          {add_array({Space::input, random_type(dice_), length, random_width()}), Mode::read});
    }
    for (unsigned count = 1 + dice_.below(2); count > 0; --count) add_output();
    if (dice_.chance(50)) {
      const Type type = dice_.pick({Type::u32, Type::u32, Type::i32, Type::u64, Type::i64});
      globals_.arrays.push_back({add_array({Space::output, type, 1 + dice_.below(40)}),
                                 Mode::accumulate,
                                 dice_.pick({Op::add, Op::add, Op::add, Op::bit_and, Op::bit_or,
                                             Op::bit_xor, Op::min, Op::max})});
    }
  }

  void add_output() {
    const std::uint32_t total = invocations();
    Access access{.mode = Mode::own, .count = dice_.pick({1U, 1U, 2U, 3U, 4U})};
    Expression owner = read(program_, id_variable);
    if (dice_.chance(15)) owner = binary(Op::subtract, constant(total - 1), owner);
    // A prime above every count of invocations, so this only permutes them.
    if (dice_.chance(15)) {
      owner = binary(Op::modulo, binary(Op::multiply, owner, constant(7919)), constant(total));
    }
    const bool adjacent = access.count > 1 && dice_.chance(60);
    access.base = adjacent ? binary(Op::multiply, owner, constant(access.count)) : owner;
    access.step = adjacent ? 1 : total;
    std::uint32_t length = total * access.count;
    access.overhangs = dice_.chance(50) && limits_.read_after_dropped_write;
    if (access.overhangs) {
      length -= dice_.below(length / 4 + 1);
      if (dice_.chance(40)) {
        access.base = binary(Op::subtract, access.base, built_in(BuiltIn::push_0));
      }
    }
    access.array = add_array({Space::output, random_type(dice_), length, random_width()});
    globals_.arrays.push_back(access);
  }

  void add_private_array(Statements& writer, Block& body, Scope& scope,
                         std::optional<std::size_t> function) {
    const Access access{
        add_array({Space::invocation, random_type(dice_),
                   dice_.pick({1U, 2U, 3U, 4U, 4U, 8U, 13U, 40U}), random_width(), function}),
        Mode::whole};
    writer.initialise(body, scope, access);
    scope.arrays.push_back(access);
  }

  void add_globals(Statements& writer, Block& body) {
    for (unsigned count = dice_.below(3); count > 0; --count) {
      const Type type = random_type(dice_);
      program_.variables.push_back({type});
      body.push_back(assignment(program_.variables.size() - 1,
                                Expressions(dice_, program_, globals_, false).any(type, 1)));
      globals_.names.push_back({program_.variables.size() - 1});
    }
    if (dice_.chance(20)) add_private_array(writer, body, globals_, std::nullopt);
    for (unsigned count = cooperates_ ? dice_.pick({0, 1, 1, 1, 2}) : 0; count > 0; --count) {
      // The largest workgroups get narrow arrays, to stay within any device's shared memory.
      const bool roomy = program_.group_size() <= 128;
      shared_.push_back(writer.divide(add_array(
          {Space::shared, random_type(dice_),
           program_.group_size() * (roomy ? 1 + dice_.below(3) : 1), roomy ? random_width() : 1})));
      writer.initialise(body, globals_, shared_.back());
    }
  }

  void add_function(std::size_t index) {
    Statements writer(dice_, program_, limits_, callees_, 3 + dice_.below(8));
    Function& function = program_.functions[index];
    Scope scope = globals_;
    scope.function = index;
    scope.depth = 1;
    scope.may_return = true;
    const bool converged = !shared_.empty() && dice_.chance(50);
    scope.converged = converged;
    if (converged) scope.arrays.insert(scope.arrays.end(), shared_.begin(), shared_.end());
    for (unsigned count = dice_.below(4); count > 0; --count) {
      function.parameters.push_back(writer.new_variable(scope, random_type(dice_)));
      scope.names.push_back(
          {function.parameters.back(), converged && function.parameters.size() == 1});
    }
    if (dice_.chance(30)) {
      function.in_out = writer.new_variable(scope, random_type(dice_));
      scope.names.push_back({*function.in_out});
    }
    if (dice_.chance(75)) function.result = constant(0, random_type(dice_));
    if (dice_.chance(15)) add_private_array(writer, function.body, scope, index);
    writer.fill(function.body, scope, 6);
    writer.observe(function.body, scope, globals_.names.size());
    if (function.result) {
      function.result = Expressions(dice_, program_, scope, false).any(function.result->type);
    }
    callees_.push_back(writer.summary());
    callees_.back().converged = converged;
  }

  /// Some stores to arrays that are not buffers would otherwise never be read.
  void observe_arrays(Statements& writer, Block& body, Scope scope) {
    const std::size_t first = scope.names.size();
    for (const Access& access : scope.arrays) {
      const Array& array = program_.arrays[access.array];
      if (array.is_buffer()) continue;
      const Expression load{Op::load, array.type, access.array,
                            Expressions(dice_, program_, scope, false).place(access)};
      scope.names.push_back({writer.new_variable(scope, array.type)});
      body.push_back(assignment(scope.names.back().variable, load));
    }
    writer.observe(body, scope, first);
  }

  Dice dice_;
  const Limits& limits_;
  Program program_;
  bool cooperates_ = false;
  Scope globals_;
  std::vector<Access> shared_;
  std::vector<Callee> callees_;
};

}  // namespace

Program generate(std::uint64_t seed, const Limits& limits) { return Generator(seed, limits).run(); }

}  // namespace heddle::random
