// inputs/cases.json: small kernels, each for a kind of fault that other frameworks have had. A case
// gives the words after `heddle run`, the backends that it is for, and either the numbers that it
// `prints` (within `tolerance`) or its `exit` status and what its message `mentions`.
#include <fstream>
#include <sstream>

#include <nlohmann/json.hpp>

#include "tools/command.hpp"

namespace heddle::test {
namespace {

using Json = nlohmann::ordered_json;

struct Case {
  Json facts;
  Target target;

  friend void PrintTo(const Case& each, std::ostream* out) {
    *out << each.facts["name"].get<std::string>() << "_on_" << each.target.name;
  }
};

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const Json& facts : Json::parse(std::ifstream(input("cases.json")))) {
    for (const Target& target : targets()) {
      if (std::ranges::count(facts["devices"].get<Arguments>(), target.backend) > 0) {
        all.push_back({facts, target});
      }
    }
  }
  return all;
}

class Cases : public Command, public testing::WithParamInterface<Case> {
 protected:
  Cases() : Command(GetParam().target) { working_folder = INPUTS; }
};

INSTANTIATE_TEST_SUITE_P(Input, Cases, testing::ValuesIn(cases()),
                         testing::PrintToStringParamName());

TEST_P(Cases, GivesItsKnownOutcome) {
  const Json& facts = GetParam().facts;
  const Arguments line =
      Arguments{"run", "--device", target.selector} + facts["args"].get<Arguments>();
  if (facts.contains("exit")) return expect_failure(line, facts["exit"], facts["mentions"]);

  std::istringstream output(succeed(line));
  SCOPED_TRACE(output.str());
  std::string word;
  for (const auto& [name, values] : facts["prints"].items()) {
    ASSERT_TRUE(output >> word && word == name && output >> word && word == "=");
    for (const Json& expected : values) {
      double value = 0;
      ASSERT_TRUE(output >> value);
      EXPECT_NEAR(value, expected.get<double>(), facts.value("tolerance", 0.0)) << name;
    }
  }
  if (std::ranges::count(line, "--repeat") > 0) {
    ASSERT_TRUE(std::getline(output >> std::ws, word));
    EXPECT_NE(word.find(": median "), word.npos);
  }
  EXPECT_FALSE(output >> word);
}

}  // namespace
}  // namespace heddle::test
