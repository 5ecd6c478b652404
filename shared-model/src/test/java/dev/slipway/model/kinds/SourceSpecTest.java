package dev.slipway.model.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.InputLimits;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.application.GitUrls;
import dev.slipway.model.yaml.Documents;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceSpecTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          git: {url: 'git@example.com:a.git'} | git.secretRef: is required for SSH
          git: {url: 'ssh://git:pw@example.com/a.git', secretRef: {name: a}} | and no password
          git: {url: 'ssh://git@-oProxyCommand=x/a.git', secretRef: {name: a}} | must name a user, a host
          git: {url: 'https://me:pw@example.com/a.git'} | must not hold a user name or password
          git: {url: 'file:///a', secretRef: {name: a}} | has no use with a file:// URL
          git: {url: 'file:///a', revision: 1.10} | git.revision: must be text
          git: {url: 'file:///a', chart: {releaseName: A}} | git.chart.releaseName: must be
          helm: {repository: 'ftp://example.com', chart: a} | helm.repository: must start with
          helm: {repository: 'oci://example.com', chart: ../a} | helm.chart: must be
          helm: {repository: 'oci://example.com', chart: a}, git: {url: 'file:///a'} | exactly one of
          """)
  void refusesWithTheFieldAndTheCause(String source, String message) {
    String text =
        "{apiVersion: slipway.dev/v1alpha1, kind: Application, metadata: {name: a}, spec: {clusterRef: b, source: {%s}}}";
    assertThat(
            Validation.of(
                    Documents.read(text.formatted(source)),
                    Channel.forUsers("default", InputLimits.DEFAULT))
                .violations())
        .extracting(Violation::describe)
        .singleElement()
        .asString()
        .contains(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://Example.com/acme/shop",
        "http://example.com:3000/acme/shop.git/",
        "ssh://git@example.com:2222/acme/shop.git",
        "git@example.com:acme/shop.git"
      })
  void everyAddressOfARepositoryNamesTheSameOne(String url) {
    assertThat(GitUrls.repository(url)).contains("example.com/acme/shop");
  }
}
