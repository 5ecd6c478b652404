package dev.slipway.common.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.prometheus.QueryResult.Cause;
import dev.slipway.common.prometheus.QueryResult.Failed;
import dev.slipway.fuzz.Fuzz;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyParserTest {
  private static final String VECTOR =
      "{\"status\":\"success\",\"data\":{\"resultType\":\"vector\"";

  @Test
  void anyReplyIsSeriesWithSamplesOrAShortFailure() {
    Fuzz.of(
            VECTOR + ",\"result\":[{\"metric\":{\"a\":\"b\"},\"value\":[1.5,\"+Inf\"]}]}}",
            VECTOR
                + ",\"result\":[{\"values\":[[1,\"NaN\"],[2,\"1e-9\"]]}]},\"warnings\":[\"PromQL a\"]}",
            "{\"status\":\"success\",\"data\":{\"resultType\":\"scalar\",\"result\":[1,\"2\"]}}",
            "{\"errorType\":\"bad_data\",\"error\":\"parse error\"}")
        .with("null", "e999")
        .check(
            800,
            body -> {
              QueryResult answer = read(body);
              if (answer instanceof QueryResult.Data data) {
                assertThat(data.series()).noneMatch(series -> series.samples().isEmpty());
              } else {
                assertThat(((Failed) answer).message()).hasSizeBetween(1, 400);
              }
            });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ",\"result\":7",
        ",\"result\":[{\"value\":[\"now\",\"1\"]}]",
        ",\"result\":[{\"value\":[1,\"5d\"]}]"
      })
  void aBrokenResultIsNeitherEmptyNorANumber(String result) {
    assertThat(read(VECTOR + result + "}}"))
        .isInstanceOfSatisfying(
            Failed.class, failed -> assertThat(failed.cause()).isEqualTo(Cause.BAD_REPLY));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"warnings\":[\"a store is away\"]", "\"isPartial\":true"})
  void aResultThatLacksAStoreIsNoData(String mark) {
    assertThat(read(VECTOR + ",\"result\":[]}," + mark + "}"))
        .isInstanceOfSatisfying(
            Failed.class, failed -> assertThat(failed.cause()).isEqualTo(Cause.PARTIAL));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"warnings\":[\"PromQL info: a hint\"]", "\"isPartial\":false"})
  void aWholeResultCountsWhateverElseItSays(String mark) {
    assertThat(read(VECTOR + ",\"result\":[]}," + mark + "}"))
        .isEqualTo(new QueryResult.Data(List.of()));
  }

  @Test
  void aReplyOfTooManyValuesIsRefusedByName() {
    assertThat(read(VECTOR + ",\"result\":[" + "\"\",".repeat(1_000_000) + "0]}}"))
        .isEqualTo(
            new Failed(
                Cause.TOO_LARGE,
                "the reply is too much: more than the limit of 1000000 keys and values"));
  }

  private static QueryResult read(String body) {
    return ReplyParser.read("http://127.0.0.1", 200, body.getBytes(UTF_8));
  }
}
