package dev.slipway.chaos.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EvidenceParsingTest {
  @Test
  void aSecretIsFoundInBase64WhateverComesBeforeIt() {
    String secret = "marked0123456789abcdef";
    for (String before : List.of("", "a", "ab", "password: ")) {
      String encoded = Base64.getEncoder().encodeToString((before + secret + "\n").getBytes(UTF_8));
      assertThat(LeakSearch.spellings(secret)).anyMatch(encoded::contains);
    }
  }

  @Test
  void aCallCountsOnceAlsoIfItsAnswerWasNeverLogged() {
    String line =
        """
        {"auditID": "%s", "verb": "delete", "requestURI": "%s", "requestReceivedTimestamp": "2026-01-01T00:00:00Z"%s}
        """;

    List<ApiCall> calls =
        ApiCall.parse(
            Stream.of(
                line.formatted("answered", "/a", ""),
                line.formatted("unanswered", "/b", ""),
                line.formatted("dry", "/c?dryRun=All", ""),
                line.formatted("answered", "/a", ", \"responseStatus\": {\"code\": 404}"),
                "{\"auditID\": \"cut sh"));

    assertThat(calls)
        .extracting(ApiCall::code, ApiCall::mayHaveLanded)
        .containsExactly(tuple(404, false), tuple(0, true));
  }
}
