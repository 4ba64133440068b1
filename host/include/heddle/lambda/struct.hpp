#pragma once

#include <cstddef>
#include <iterator>

#include <heddle/lambda/var.hpp>

/// Lets lambda kernels use a struct as an element, a scalar or a local, with its C++ layout. Write
/// it outside any namespace, with all of the struct's members, of which there may be 64:
///
///     struct Particle { heddle::Vec<float, 3> position; float mass; };
///     HEDDLE_STRUCT(Particle, position, mass);
#define HEDDLE_STRUCT(Struct, ...)                                                           \
  template <>                                                                                \
  struct heddle::detail::Describe<Struct> {                                                  \
    using HeddleWhole = Struct;                                                              \
    static constexpr TracedMember members[] = {                                              \
        HEDDLE_DETAIL_EACH(HEDDLE_DETAIL_DESCRIBE_MEMBER, __VA_ARGS__)};                     \
    static constexpr TracedType type{.kind = TracedType::Kind::structure,                    \
                                     .size = sizeof(HeddleWhole),                            \
                                     .count = std::size(members),                            \
                                     .members = members,                                     \
                                     .name = #Struct};                                       \
    static void every_member_must_be_listed(const HeddleWhole& heddle_whole) {               \
      [[maybe_unused]] const auto& [HEDDLE_DETAIL_EACH_LISTED(__VA_ARGS__)] = heddle_whole;  \
    }                                                                                        \
  };                                                                                         \
  template <>                                                                                \
  class heddle::Var<Struct> : public heddle::detail::Aggregate<Struct> {                     \
    using HeddleWhole = ::heddle::detail::Describe<Struct>::HeddleWhole;                     \
                                                                                             \
   public:                                                                                   \
    using Aggregate::Aggregate;                                                              \
    Var() = default;                                                                         \
    Var(const Var& heddle_other) : Aggregate(static_cast<const Aggregate&>(heddle_other)) {} \
    Var& operator=(const Var& heddle_other) {                                                \
      Aggregate::operator=(heddle_other);                                                    \
      return *this;                                                                          \
    }                                                                                        \
    HEDDLE_DETAIL_EACH(HEDDLE_DETAIL_DECLARE_MEMBER, __VA_ARGS__)                            \
  }

// The rest is how it works.

#define HEDDLE_DETAIL_DESCRIBE_MEMBER(member) \
  {#member, offsetof(HeddleWhole, member), type_of<decltype(HeddleWhole::member)>},

#define HEDDLE_DETAIL_DECLARE_MEMBER(member)                            \
  ::heddle::Var<decltype(HeddleWhole::member)> member{                  \
      ::heddle::detail::member_of<decltype(HeddleWhole::member)>(*this, \
                                                                 offsetof(HeddleWhole, member))};

#define HEDDLE_DETAIL_EACH_LISTED(first, ...) \
  heddle_##first HEDDLE_DETAIL_EACH(HEDDLE_DETAIL_LIST_MEMBER, __VA_ARGS__)
#define HEDDLE_DETAIL_LIST_MEMBER(member) , heddle_##member

// Each scan of the text expands one more call.
#define HEDDLE_DETAIL_EACH(macro, ...) \
  __VA_OPT__(HEDDLE_DETAIL_SCAN_64(HEDDLE_DETAIL_EACH_STEP(macro, __VA_ARGS__)))
#define HEDDLE_DETAIL_EACH_STEP(macro, first, ...) \
  macro(first) __VA_OPT__(HEDDLE_DETAIL_EACH_AGAIN HEDDLE_DETAIL_NO_ARGUMENTS(macro, __VA_ARGS__))
#define HEDDLE_DETAIL_EACH_AGAIN() HEDDLE_DETAIL_EACH_STEP
#define HEDDLE_DETAIL_NO_ARGUMENTS ()
#define HEDDLE_DETAIL_SCAN_64(...) \
  HEDDLE_DETAIL_SCAN_16(           \
      HEDDLE_DETAIL_SCAN_16(HEDDLE_DETAIL_SCAN_16(HEDDLE_DETAIL_SCAN_16(__VA_ARGS__))))
#define HEDDLE_DETAIL_SCAN_16(...) \
  HEDDLE_DETAIL_SCAN_4(            \
      HEDDLE_DETAIL_SCAN_4(HEDDLE_DETAIL_SCAN_4(HEDDLE_DETAIL_SCAN_4(__VA_ARGS__))))
#define HEDDLE_DETAIL_SCAN_4(...) \
  HEDDLE_DETAIL_SCAN(HEDDLE_DETAIL_SCAN(HEDDLE_DETAIL_SCAN(HEDDLE_DETAIL_SCAN(__VA_ARGS__))))
#define HEDDLE_DETAIL_SCAN(...) __VA_ARGS__
