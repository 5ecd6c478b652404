package dev.slipway.gateway.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.fuzz.Fuzz;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.InputLimits;
import org.junit.jupiter.api.Test;

class GitPushFuzzTest {
  @Test
  void aDeliveryIsAPushAnotherEventOrRefused() {
    Fuzz.of(
            "{\"ref\":\"refs/heads/main\",\"after\":\"1\",\"repository\":{\"clone_url\":\"https://example.com/a/b.git\"}}",
            "payload=%7B%22ref%22%3A%22refs%2Ftags%2Fv1%22%2C%22after%22%3A1%7D")
        .refusing(Refusal.class, "neither JSON nor a form|the limit of")
        .check(
            500,
            body ->
                GitPush.read(body.getBytes(UTF_8), InputLimits.DEFAULT)
                    .ifPresent(push -> assertThat(push.ref()).startsWith("refs/")));
  }
}
