#include <gtest/gtest.h>

#include "http/http.hpp"
#include "query/fixtures.hpp"

namespace blendspace::http {
namespace {

using commands::Value;

Parameters of_target(const std::string& target) {
  Parameters given;
  add_from_target(target, given);
  return given;
}

Parameters of_body(const std::string& body) {
  Parameters given;
  add_from_json(body, served_command("predict"), given);
  return given;
}

std::string refusal_of(const std::string& command, const Parameters& given) {
  try {
    request_of(served_command(command), given);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no refusal";
}

}  // namespace

TEST(Parameters, KeepTheirOrderAndRepeats) {
  const Parameters expected{{"arg", {"dog", "a&b c", "dog"}}, {"top", {"3"}}};
  EXPECT_EQ(of_target("/v1/analogy?arg=dog&top=3&arg=a%26b+c&arg=dog"), expected);
  EXPECT_EQ(of_body(R"({"arg": ["dog", ["a&b c"], "dog"], "top": 3, "in": null})"), expected);
}

TEST(Parameters, AreRefusedIfMalformedOrTooMany) {
  EXPECT_THROW(of_target("/?arg=100%"), UsageError);
  for (const char* body : {"{", "[]", R"({"arg": {"a": 1}})", R"({"arg": [[[["a"]]]]})"})
    EXPECT_THROW(of_body(body), UsageError) << body;
  EXPECT_THROW(of_body(Value{{"arg", std::vector(most_values + 1, 1)}}.dump()), UsageError);
}

TEST(Host, MustBeAnAddressOrAnAllowedName) {
  const Listening settings{.allowed_hosts = {"Atlas"}};
  for (const char* host : {"127.0.0.1:80", "[::1]:80", "LocalHost", "atlas:8080"})
    EXPECT_TRUE(is_allowed_host(host, settings)) << host;
  for (const char* host : {"", "localhost.example", "atlas.example"})
    EXPECT_FALSE(is_allowed_host(host, settings)) << host;
}

TEST(Routes, ServeQuestionsButNoFiles) {
  EXPECT_THROW(served_command("export"), Refusal);
  EXPECT_THROW(served_command("infer"), Refusal);
  for (const auto& [command, name] : {std::pair("search", "queries"),
                                      {"similar", "batch"},
                                      {"info", "recipe"},
                                      {"info", "verify"}})
    EXPECT_NE(refusal_of(command, {{name, {"true"}}}).find("is not served"), std::string::npos)
        << name;
}

TEST(Routes, NameParametersAsTheClientDoes) {
  EXPECT_EQ(refusal_of("known", {{"top", {"x"}}}),
            "'top' takes a whole number of at least 1, not 'x'");
  EXPECT_EQ(refusal_of("known", {{"tpo", {"3"}}}), "known has no option 'tpo'; it takes top, ids");
  EXPECT_NE(refusal_of("axes", {{"documents", {"1001"}}}).find("limit of 1000"), std::string::npos);
}

TEST(Routes, GiveTheLibrarysAnswer) {
  const std::string path = testing::fixture("format-2/learned.h5");
  ServedModel served(path, true);
  const Value answer = Value::parse(
      answer_from(served, request_of(served_command("similar"), of_target("/?arg=item9x0&top=1"))));
  const Match expected = Model(path).similar({"item9x0"}).at(0);
  EXPECT_EQ(answer["results"],
            Value::array({{{"label", expected.label}, {"score", expected.score}}}));
  EXPECT_EQ(health_of(served)["status"], "ok");
}

TEST(OpenApi, HasTheTypesOfWhatIsServed) {
  const Value paths = Value::parse(openapi())["paths"];
  const Value search = paths["/v1/search"]["post"]["requestBody"]["content"]["application/json"]
                            ["schema"]["properties"];
  EXPECT_EQ(search["top"].dump(), R"({"type":"integer","minimum":1,"default":10})");
  EXPECT_EQ(search["not"]["type"], "array");
  EXPECT_EQ(search["ranking"]["enum"].size(), 4U);
  EXPECT_FALSE(search.contains("queries"));
  EXPECT_FALSE(paths.contains("/v1/export"));
}

}  // namespace blendspace::http
