#include "glsl_writer.hpp"

#include <utility>

#include <fmt/core.h>

#include "glsl_functions.hpp"
#include "glsl_types.hpp"
#include "placement.hpp"

namespace heddle::detail {
namespace {

/// Every Vulkan device has this many bytes of push constants. More go in a uniform block.
constexpr std::size_t push_constant_limit = 128;

/// Few devices take push constants of less than 32 bits.
ScalarType widened(ScalarType type) {
  if (size_of(type) >= 4) return type;
  return type == ScalarType::float16 ? ScalarType::float32 : ScalarType::int32;
}

class GlslWriter {
 public:
  explicit GlslWriter(std::span<const TraceStep> steps)
      : steps_(steps), placements_(place_steps(steps)), texts_(steps.size()) {}

  std::string write(Dim3 block) {
    for (std::size_t i = 0; i < steps_.size(); ++i) write_step(i);
    const bool pushed = argument_bytes_ <= push_constant_limit;
    if (!pushed) extensions_.insert("GL_EXT_scalar_block_layout");
    if (types_.has_sized_numbers()) extensions_.insert("GL_EXT_shader_explicit_arithmetic_types");
    std::string source = "#version 450\n";
    for (const std::string_view extension : extensions_) {
      source += fmt::format("#extension {} : require\n", extension);
    }
    source += fmt::format("layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;\n",
                          block.x, block.y, block.z);
    source += types_.declarations() + buffers_;
    source += fmt::format("layout({}, std430) uniform Arguments {{\n{}}};\n",
                          pushed ? "push_constant" : fmt::format("binding = {}", buffer_count_),
                          arguments_);
    return source + functions_.definitions() + "\nvoid main() {\n" + body_ + "}\n";
  }

 private:
  template <class... Argument>
  void line(fmt::format_string<Argument...> format, Argument&&... arguments) {
    body_.append(2 * depth_, ' ');
    body_.append(fmt::format(format, std::forward<Argument>(arguments)...)).append("\n");
  }

  [[nodiscard]] const std::string& operand(const TraceStep& step, std::size_t number) const {
    return texts_[step.operands()[number]];
  }
  [[nodiscard]] std::string_view bare(const TraceStep& step, std::size_t number) const {
    return without_brackets(operand(step, number));
  }

  void write_step(std::size_t index) {
    using Form = StepPlacement::Form;
    const TraceStep& step = steps_[index];
    const Form form = placements_[index].form;
    // Parameters go by position, so unused ones are declared too.
    if (step.op == TraceOp::buffer) {
      texts_[index] = declare_buffer(*step.type, placements_[index].changes);
    } else if (step.op == TraceOp::argument) {
      texts_[index] = declare_argument(*step.type);
    } else if (form == Form::alias) {
      texts_[index] = operand(step, 0);
    } else if (form == Form::inline_text) {
      texts_[index] = expression(step);
    } else if (form == Form::statement && step.type == nullptr) {
      write_statement(index);
    } else if (form == Form::statement) {
      const std::string& name = texts_[index] = fmt::format("v{}", ++variable_count_);
      if (step.op == TraceOp::zeros) {
        line("{} {};", types_.name_of(*step.type), name);
        write_zeros(name, *step.type);
      } else {
        line("{} {} = {};", types_.name_of(*step.type), name, without_brackets(expression(step)));
      }
    }
  }

  std::string declare_buffer(const TracedType& element, bool written) {
    GlslTypes::require_storable(element);
    const std::size_t number = buffer_count_++;
    buffers_ += fmt::format("layout(binding = {0}, std430) {1}buffer B{0} {{ {2} b{0}[]; }};\n",
                            number, written ? "" : "readonly ", types_.name_of(element));
    return fmt::format("b{}", number);
  }

  std::string declare_argument(const TracedType& type) {
    const std::string name = fmt::format("a{}", argument_count_++);
    if (type.kind != TracedType::Kind::number) {
      GlslTypes::require_storable(type);
      // Padding that the struct declares may raise its alignment to a word's.
      const std::size_t alignment = std::max<std::size_t>(GlslTypes::alignment_of(type), 4);
      argument_bytes_ = round_up_to(argument_bytes_, alignment) + type.size;
      arguments_ += fmt::format("  {} {};\n", types_.name_of(type), name);
      return name;
    }
    const ScalarType held = widened(type.scalar);
    argument_bytes_ = round_up_to(argument_bytes_, size_of(held)) + size_of(held);
    arguments_ += fmt::format("  {} {};\n", types_.name_of(held), name);
    return held == type.scalar ? name : fmt::format("{}({})", types_.name_of(type), name);
  }

  void write_zeros(const std::string& target, const TracedType& type) {
    if (type.kind == TracedType::Kind::array) {
      const std::string index = fmt::format("k{}", depth_);
      line("for (int {0} = 0; {0} < {1}; ++{0}) {{", index, type.count);
      ++depth_;
      write_zeros(fmt::format("{}[{}]", target, index), *type.element);
      --depth_;
      line("}}");
    } else if (type.kind == TracedType::Kind::structure) {
      for (const TracedMember& member : std::span(type.members, type.count)) {
        write_zeros(target + "." + GlslTypes::member_name(type, member.offset), *member.type);
      }
    } else {
      line("{} = {}(0);", target, types_.name_of(type));
    }
  }

  std::string expression(const TraceStep& step) {
    if (step.op == TraceOp::constant) return types_.literal(step.type->scalar, step.literal);
    if (step.op == TraceOp::invocation) {
      return fmt::format("gl_GlobalInvocationID.{}", "xyz"[step.literal]);
    }
    const TracedType& first = *steps_[step.operands().front()].type;
    switch (step.op) {
      case TraceOp::member:
        return operand(step, 0) + "." + GlslTypes::member_name(first, step.literal);
      case TraceOp::element: return fmt::format("{}[{}]", operand(step, 0), bare(step, 1));
      case TraceOp::length: return operand(step, 0) + ".length()";
      case TraceOp::copy:
        if (first.scalar == step.type->scalar) return operand(step, 0);
        [[fallthrough]];
      case TraceOp::construct: {
        std::string text = types_.name_of(*step.type);
        for (std::size_t i = 0; i < step.operand_count; ++i) {
          text.append(i == 0 ? "(" : ", ").append(bare(step, i));
        }
        return text + ")";
      }
      default: return operation(step);
    }
  }

  std::string operation(const TraceStep& step) {
    const ScalarType type = steps_[step.operands().back()].type->scalar;
    static_cast<void>(types_.name_of(*step.type));
    if (step.is_atomic() && size_of(type) == 8) extensions_.insert("GL_EXT_shader_atomic_int64");
    if (step.is_atomic() && type == ScalarType::float32) {
      extensions_.insert("GL_EXT_shader_atomic_float");
    }
    std::vector<std::string> operands;
    for (const std::uint32_t index : step.operands()) operands.push_back(texts_[index]);
    return functions_.expression(step.op, type, step.type->scalar, operands);
  }

  void add_to_format(std::uint64_t bytes) {
    for (; bytes != 0; bytes >>= 8) {
      const auto byte = static_cast<char>(bytes & 0xFF);
      if (byte == '"' || byte == '\\' || byte == '\n') printed_format_ += '\\';
      printed_format_ += byte == '\n' ? 'n' : byte;
    }
  }

  void write_statement(std::size_t index) {
    const TraceStep& step = steps_[index];
    switch (step.op) {
      case TraceOp::assign: return line("{} = {};", operand(step, 0), bare(step, 1));
      case TraceOp::print_format: return add_to_format(step.literal);
      case TraceOp::print_value: printed_values_.append(", ").append(bare(step, 0)); return;
      case TraceOp::print:
        extensions_.insert("GL_EXT_debug_printf");
        return line("debugPrintfEXT(\"{}\"{});", std::exchange(printed_format_, {}),
                    std::exchange(printed_values_, {}));
      case TraceOp::break_loop: return line("break;");
      case TraceOp::continue_loop: return line("continue;");
      case TraceOp::leave: return line("return;");
      case TraceOp::end_block: --depth_; return line("}}");
      case TraceOp::begin_else:
        if (steps_[index + 1].op == TraceOp::end_block) return;
        --depth_;
        line("}} else {{");
        break;
      case TraceOp::begin_if: line("if ({}) {{", bare(step, 0)); break;
      default:
        if (step.operand_count == 0) {
          line("for (;;) {{");
        } else {
          line("for (;; {} += {}) {{", operand(step, 0), bare(step, 1));
        }
    }
    ++depth_;
  }

  std::span<const TraceStep> steps_;
  std::vector<StepPlacement> placements_;
  /// What stands for each step in an expression.
  std::vector<std::string> texts_;
  GlslTypes types_;
  GlslFunctions functions_;
  std::set<std::string_view> extensions_;
  std::string buffers_;
  std::string arguments_;
  std::string body_;
  /// Of the call that prints, until its last step.
  std::string printed_format_;
  std::string printed_values_;
  std::size_t depth_ = 1;
  std::size_t buffer_count_ = 0;
  std::size_t argument_count_ = 0;
  std::size_t argument_bytes_ = 0;
  std::size_t variable_count_ = 0;
};

}  // namespace

std::string write_glsl(std::span<const TraceStep> steps, Dim3 block) {
  return GlslWriter(steps).write(block);
}

}  // namespace heddle::detail
