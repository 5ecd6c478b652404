package dev.slipway.model.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.fuzz.Fuzz;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetSetting;
import dev.slipway.model.kinds.application.GitUrls;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SpecFormsFuzzTest {
  @Test
  void aSettingIsFoundWhereItWasWritten() {
    Fuzz.of("image.tag", "hosts[0].paths[2][1]", "labels.a\\.io/b\\[0\\]")
        .with("[999]", "\\.")
        .refusing(IllegalArgumentException.class, "^is not a path|deeper than the limit")
        .check(1000, key -> assertSurvives(AddonSetSetting.of(key, TextNode.valueOf("x"))));
    Fuzz.of("{a,1,true}", "-9223372036854775808", "a\\,b", "null")
        .check(
            1000, value -> assertSurvives(AddonSetSetting.of("a[1].b", TextNode.valueOf(value))));
  }

  @Test
  void aValueNeverLeavesItsStringInAQuery() {
    Fuzz.of("web-1|web-2", "a\"} or vector(1) #", "${name}\\")
        .check(
            300,
            value -> {
              String query =
                  QueryTemplate.expand(
                      "up{pod=\"${pods}\",a='${pods}',b=`${pods}`}", Map.of("pods", value));
              String asJson =
                  QueryTemplate.expand(
                      "\"${pods}\"", Map.of("pods", value.replaceAll("[\\p{Cntrl}&&[^\n]]", "")));

              assertThat(QueryTemplate.selectors(query)).containsExactly(query);
              assertThat(Json.read(asJson, String.class))
                  .isEqualTo(value.replaceAll("[\\p{Cntrl}&&[^\n]]", ""));
            });
  }

  @Test
  void aQueryThatPassesHasEveryVariableFilledIn() {
    Fuzz.of("sum(rate(http_total{pod=~\"${pods}\",code='5..'}[${window}]))", "up{a=`${pods}`}")
        .with("${", "${pods}", "`")
        .check(
            1000,
            template -> {
              Field field = Field.root();
              QueryTemplate.checkMeasure(template, field);
              if (field.faults().isEmpty()) {
                String query =
                    QueryTemplate.expand(template, Map.of("pods", "web", "window", "5m"));
                assertThat(QueryTemplate.variables(query)).isEmpty();
                assertThat(QueryTemplate.selectors(query)).allMatch(query::contains);
              }
            });
  }

  @Test
  void aRepositoryIsNamedByHostAndPath() {
    Fuzz.of(
            "https://git.example.com/acme/shop.git/",
            "git@example.com:acme/shop.git",
            "ssh://git@[::1]:22/a")
        .with("//", ".git")
        .check(
            500,
            url -> {
              GitUrls.check(url, Field.root());
              GitUrls.repository(url).ifPresent(name -> assertThat(name).contains("/"));
            });
    assertThat(GitUrls.repository("https://example.com//a" + "/".repeat(500_000) + "b.git//"))
        .hasValueSatisfying(name -> assertThat(name).startsWith("example.com/a/").endsWith("/b"));
  }

  private static void assertSurvives(AddonSetSetting setting) {
    ObjectNode values = Json.object();
    setting.writeTo(values);
    assertThat(setting.in(values)).isEqualTo(setting.value());
  }
}
