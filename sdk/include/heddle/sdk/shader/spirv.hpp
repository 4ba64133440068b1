// Walks a SPIR-V module that is in native byte order:
//
//   for (const Instruction instruction : Instructions(shader.spirv)) {
//     if (instruction.opcode() == spv::OpName) names[instruction[0]] = instruction.string(1);
//   }
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include <spirv/unified1/spirv.hpp>

#include <heddle/sdk/error.hpp>

namespace heddle::sdk::shader {

/// The words before the first instruction, and where the version and the bound on ids lie in them.
inline constexpr std::size_t header_words = 5;
inline constexpr std::size_t version_word = 1;
inline constexpr std::size_t id_bound_word = 3;

/// A view of one instruction. Its operands are all the words after the first, so they include any
/// result type and result id.
class Instruction {
 public:
  /// An instruction with no words, whose opcode is `OpNop`.
  Instruction() = default;
  /// `words` are one whole instruction, and must outlive the view.
  explicit Instruction(std::span<const std::uint32_t> words) : words_(words) {}

  /// From the low half of the first word.
  [[nodiscard]] spv::Op opcode() const {
    return static_cast<spv::Op>(words_.empty() ? 0 : words_[0] & spv::OpCodeMask);
  }

  /// All of them, the first too.
  [[nodiscard]] std::span<const std::uint32_t> words() const { return words_; }

  /// The operands from `first` on, or none if there are not that many.
  [[nodiscard]] std::span<const std::uint32_t> operands(std::size_t first = 0) const {
    return first < words_.size() ? words_.subspan(first + 1) : std::span<const std::uint32_t>();
  }

  /// Throws `Error` if there is no such operand.
  [[nodiscard]] std::uint32_t operator[](std::size_t operand) const {
    if (operand + 1 >= words_.size()) {
      throw Error(HEDDLE_STATUS_COMPILE_FAILED, "invalid SPIR-V: an instruction lacks an operand");
    }
    return words_[operand + 1];
  }

  /// The string literal that starts at this operand.
  [[nodiscard]] std::string_view string(std::size_t operand) const {
    const auto rest = operands(operand);
    const std::string_view text(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
    return text.substr(0, text.find('\0'));
  }

  /// The index of the operand that follows the string literal at this one.
  [[nodiscard]] std::size_t after_string(std::size_t operand) const {
    return operand + string(operand).size() / sizeof(std::uint32_t) + 1;
  }

 private:
  std::span<const std::uint32_t> words_;
};

/// The instructions of a whole module. Reaching one that overruns the module throws `Error`.
class Instructions {
 public:
  /// A forward iterator, which gives each instruction by value.
  class Iterator {
   public:
    using value_type = Instruction;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(std::span<const std::uint32_t> rest) : rest_(rest) {}

    Instruction operator*() const {
      const std::size_t count = rest_[0] >> spv::WordCountShift;
      if (count == 0 || count > rest_.size()) {
        throw Error(HEDDLE_STATUS_COMPILE_FAILED,
                    count == 0 ? "invalid SPIR-V: an instruction has a length of 0"
                               : "truncated SPIR-V: the module ends inside an instruction");
      }
      return Instruction(rest_.first(count));
    }

    Iterator& operator++() {
      rest_ = rest_.subspan((**this).words().size());
      return *this;
    }

    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }

    bool operator==(const Iterator& other) const { return rest_.size() == other.rest_.size(); }

   private:
    std::span<const std::uint32_t> rest_;
  };

  /// `module` starts with its header, and must outlive the range and what it gives.
  explicit Instructions(std::span<const std::uint32_t> module)
      : body_(module.size() < header_words ? module.first(0) : module.subspan(header_words)) {}

  [[nodiscard]] Iterator begin() const { return Iterator(body_); }
  [[nodiscard]] Iterator end() const { return {}; }

 private:
  std::span<const std::uint32_t> body_;
};

/// Each of these adds an instruction to the end of a module.
inline void append(std::vector<std::uint32_t>& module, spv::Op opcode,
                   std::span<const std::uint32_t> operands) {
  if (operands.size() >= spv::OpCodeMask) {
    throw Error(HEDDLE_STATUS_LIMIT_EXCEEDED, "a SPIR-V instruction would exceed 65535 words");
  }
  module.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift |
                   static_cast<std::uint32_t>(opcode));
  module.insert(module.end(), operands.begin(), operands.end());
}

inline void append(std::vector<std::uint32_t>& module, spv::Op opcode,
                   std::initializer_list<std::uint32_t> operands) {
  append(module, opcode, std::span(operands.begin(), operands.size()));
}

inline void append(std::vector<std::uint32_t>& module, Instruction instruction) {
  module.insert(module.end(), instruction.words().begin(), instruction.words().end());
}

}  // namespace heddle::sdk::shader
