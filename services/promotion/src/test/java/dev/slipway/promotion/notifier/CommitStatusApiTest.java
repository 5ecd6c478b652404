package dev.slipway.promotion.notifier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.notifier.NotifierSpec.GitProvider;
import dev.slipway.promotion.notify.ReceiverSecret;
import dev.slipway.promotion.notify.UnusableSecret;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Builds requests, and sends none. */
class CommitStatusApiTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GITHUB | ''                     | https://github.com/Acme/Shop.git         | https://api.github.com/repos/acme/shop
          GITHUB | ''                     | ssh://git@ssh.github.com:443/acme/shop   | https://api.github.com/repos/acme/shop
          GITHUB | https://a.ghe.com      | a@a.ghe.com:acme/shop.git                | https://api.a.ghe.com/repos/acme/shop
          GITHUB | https://git.test/      | git@git.test:acme/shop.git               | https://git.test/api/v3/repos/acme/shop
          GITLAB | ''                     | git@gitlab.com:acme/web/shop.git         | https://gitlab.com/api/v4/projects/acme%2Fweb%2Fshop
          GITLAB | https://git.test/lab   | https://git.test/lab/acme/shop           | https://git.test/lab/api/v4/projects/acme%2Fshop
          GITLAB | https://git.test/lab   | git@git.test:lab/shop.git                | https://git.test/lab/api/v4/projects/lab%2Fshop
          GITEA  | https://git.test:3000  | ssh://git@git.test:2222/acme/shop.git    | https://git.test:3000/api/v1/repos/acme/shop
          """)
  void findsTheRepositoryOnTheSecretsServer(
      GitProvider provider, String server, String repository, String expected) {
    ReceiverSecret secret = new ReceiverSecret(Map.of("url", server, "token", "t"));
    CommitStatus status =
        new CommitStatus(
            provider,
            Kinds.APPLICATION.key("default", "shop"),
            repository,
            "abc",
            CommitStatus.State.SUCCESS,
            "",
            null);

    assertThat(CommitStatusApi.of(provider, secret).request(status, secret).uri())
        .hasToString(expected + "/statuses/abc");
  }

  @ParameterizedTest
  @CsvSource({
    "https://other.test/acme/shop",
    "https://git.test.other.test/acme/shop",
    "https://git.test/../user",
    "https://git.test/acme/shop/hooks",
    "https://git.test/acme/shop?x",
    "file:///srv/acme/shop"
  })
  void takesNoOtherHostOrPathFromAnApplication(String repository) {
    ReceiverSecret secret = new ReceiverSecret(Map.of("url", "https://git.test", "token", "t"));

    assertThat(CommitStatusApi.of(GitProvider.GITEA, secret).pathOf(repository)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "'', hidden, no key url",
    "https://git.test, '', no key token",
    "https://git.test, hidden words, token holds a space",
    "hidden, t, not an http or https URL",
    "http://git.test, hidden, clear text",
    "https://me:hidden@git.test, t, web address",
    "https://git.test/api/v1, hidden, web address"
  })
  void aWrongSecretIsNamedButNotQuoted(String url, String token, String fault) {
    ReceiverSecret secret = new ReceiverSecret(Map.of("url", url, "token", token));

    assertThatThrownBy(() -> CommitStatusApi.of(GitProvider.GITEA, secret))
        .isInstanceOf(UnusableSecret.class)
        .hasMessageContaining(fault)
        .hasMessageNotContaining("hidden");
  }
}
