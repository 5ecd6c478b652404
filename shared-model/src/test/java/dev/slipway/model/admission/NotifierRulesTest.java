package dev.slipway.model.admission;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NotifierRulesTest {
  private static final String HEAD =
      "apiVersion: slipway.dev/v1alpha1\nkind: Notifier\nmetadata: {name: chat}\n";
  private static final String NOTIFIER =
      HEAD
          + """
          spec:
            kinds: [Application, Cluster]
            selector: {matchLabels: {team: shop}}
            events: [Failed, Recovered]
            stuckAfter: 15m
            webhook: {secretRef: {name: hook}, format: slack}
            commitStatus: {provider: github, secretRef: {name: token}}
          """;

  @Test
  void needsAReceiver() {
    assertThat(ValidationTest.validate(NOTIFIER).violations()).isEmpty();
    assertThat(ValidationTest.validate(HEAD + "spec: {stuckAfter: 1m}").violations())
        .map(Violation::describe)
        .singleElement()
        .asString()
        .contains("needs webhook, commitStatus or both");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Cluster      | Clutser     | kinds[1]
          Application  | Machine     | must include Application
          Failed       | Synced      | Recovered follows
          Failed       | Broken      | events[0]
          15m          | 0s          | must be longer than 0s
          team: shop   | team: a b   | matchLabels
          github       | bitbucket   | provider
          name: hook   | name: Hook! | webhook.secretRef.name
          name: token  | name: T!    | commitStatus.secretRef.name
          """)
  void aMistakeIsRefusedWithItsCause(String right, String wrong, String cause) {
    assertThat(ValidationTest.validate(NOTIFIER.replace(right, wrong)).violations())
        .map(Violation::describe)
        .singleElement()
        .asString()
        .contains(cause);
  }
}
