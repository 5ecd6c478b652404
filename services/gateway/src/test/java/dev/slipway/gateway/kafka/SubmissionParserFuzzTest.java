package dev.slipway.gateway.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.fuzz.Fuzz;
import dev.slipway.model.InputLimits;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class SubmissionParserFuzzTest {
  private static final String EVENT =
      "{\"specversion\":\"1.0\",\"id\":\"1\",\"source\":\"ci\",\"type\":\"dev.slipway.spec.apply.v1\",";

  @Test
  void aRecordIsASubmissionOrMalformedAndQuotesNothing() {
    Fuzz.of(
            EVENT + "\"sequence\":\"007\",\"data\":{\"kind\":\"hunter2\"}}",
            EVENT + "\"data_base64\":\"a2luZDogQQ==\"}",
            EVENT + "\"data\":\"kind: hunter2\"}",
            "kind: List\nitems: [{kind: A, hunter2: 1, hunter22: 2}]")
        .with("null", "!hunter2!", "*hunter2")
        .refusing(MalformedRecord.class, "(?s)^(?!.*hunter).{1,200}$")
        .check(
            500,
            value -> assertThat(read(value, InputLimits.DEFAULT).id()).hasSizeBetween(1, 1024));
  }

  @Test
  void eachLimitIsNamedAlsoInsideAnEventsData() {
    InputLimits small = new InputLimits(50, 400, 3, 4, 40);
    Map.of(
            "a".repeat(401),
            "limit of 400 bytes",
            "--- a\n".repeat(4),
            "limit of 3 documents",
            "a: [[[[1]]]]",
            "deeper than the limit of 4",
            "a: [" + "1,".repeat(40) + "]",
            "limit of 40 keys and values",
            "a: &a " + "x".repeat(30) + "\nb: [*a, *a]",
            "aliases expand past the limit of 50 bytes")
        .forEach(
            (text, limit) -> {
              String event = EVENT + "\"data\":\"" + text.replace("\n", "\\n") + "\"}";
              assertThatThrownBy(() -> read(text, small)).hasMessageContaining(limit);
              assertThat(read(event, small).unreadable().detail()).contains(limit);
            });
  }

  private static Submission read(String value, InputLimits limits) {
    return SubmissionParser.read(
        new ConsumerRecord<>("slipway.spec", 0, 0, "", value.getBytes(UTF_8)), limits);
  }
}
